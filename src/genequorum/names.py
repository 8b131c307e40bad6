"""Names as people type them: in any case, with stray spaces, sometimes misspelt."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Set

from genequorum.errors import InputError

BLANKS = frozenset({"", "?", "-", "--", "---", "'--", ".", "–", "—"})
BLANKS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!"}
NA_WORDS = frozenset({"na", "n/a", "n.a.", "<na>", "nan", "null", "missing"})
UNKNOWN = BLANKS | NA_WORDS | {"unknown", "notreported", "notavailable"}
UNKNOWN |= {"[unknown]", "[notavailable]", "[notapplicable]", "[notevaluated]", "[discrepancy]"}
"""Keys of "no value" in a sample table."""
NOT_DETECTED = (
    r"n[./]? ?d\.?|undet[a-z]*\.?|no[nt][ _-]?detect[a-z]*|no[ _-]?(c[tqp]|amp[a-z]*|call|peak)"
    r"|(< ?|below )?l?lo[dq]|bl?o?[dq]l?|oor ?<|< ?[\d.,]+|below (detection|range).*"
)
"""In lower case, what instruments write for a value too small to measure."""
ACCESSION = re.compile(r"(?:GSM|[SED]R[RX])\d{4,}")
"""Unlike `S1`, these name one sample the world over."""

PLAIN_NAMES = {
    "sample": "sample|sampleid|samplename|id|barcode|samplebarcode",
    "patient": "(patient|subject|donor|participant|individual)(id|no|number|barcode)?|caseid",
    "batch": "batch(id|no|number)?",
    "plate": "plate(id|no|number)?",
    "site": "site|siteid|centre|center|hospital|tissuesourcesite",
    "sex": "sex|gender|sexatbirth",
    "ffpe": "(is)?ffpe",
    "gene": "(ensembl|entrez)?(gene|probe|probeset|feature|transcript|target|protein)s?(ids?)?"
    "|idref|(ensembl|entrez|tracking)(id)?",
    "symbol": "(gene|hgnc|hugo|mgi)?symbols?|(external)?gene(short)?names?|featurename",
    "name": "(probe|target|assay)?name|assay",
    "position": "chr|chrom|chromosome(name)?|seqnames?|(chrom|gene)?(start|end|stop)(position|bp)?"
    "|strand|locus|pos|position",
    "annotation": "(gene|effective)?length|width|entrez.*|total|sum|.*description|accession.*"
    "|(code|probe)class|classname|category|pathway|panel|species|notes?|comments?|remarks?|flags?",
    "gene_type": "(gene)?(bio)?type",
}


def tidy(text: str) -> str:
    """One spelling for text that looks the same."""
    if text.isascii() and text.isprintable() and " " not in text:
        return text  # as nearly every id is
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return re.sub("[\x00-\x1f\u200b\ufeff]", "", text).strip()


def name_key(text: str) -> str:
    """A key that ignores case, spaces and the `.0` that exports add to whole numbers."""
    key = "".join(unicodedata.normalize("NFKC", text).casefold().split()).replace("−", "-")
    return re.sub(r"^(-?\d+)\.0+$", r"\1", key)


def label_key(labels: Iterable[str]) -> Callable[[str], str]:
    """`name_key` for one column's labels, except that case tells AA, Aa and aa apart."""
    written = {"".join(label.split()) for label in labels}
    pairs = {text for text in written if re.fullmatch(r"(([a-hj-z])/?\2)+", text.lower())}
    # AA and aa alone, among other labels, are more likely one label typed twice.
    alone = {name_key(text) for text in written - pairs} <= UNKNOWN
    mixed = any(text not in (text.lower(), text.upper()) for text in pairs)
    folded = Counter(text.lower() for text in pairs)
    cased = {key for key, count in folded.items() if count > 1 and (mixed or alone)}
    return lambda text: "".join(text.split()) if name_key(text) in cased else name_key(text)


def no_value(keys: Iterable[str], words: Set[str] = UNKNOWN) -> Set[str]:
    """The `words` that mean "no value" in a column. Beside + or 2+, a dash is a result."""
    scored = any(re.fullmatch(r"\d?\++", key) for key in keys)
    return words - {"-", "–"} if scored else words


def spellings(texts: Iterable[str], key: Callable[[str], str] = name_key) -> dict[str, str]:
    """The commonest spelling for each key, whatever the order of `texts`."""
    ranked = sorted(Counter(texts).items(), key=lambda item: (-item[1], item[0]), reverse=True)
    return {key(text): text for text, _ in ranked}


def letters(name: str) -> str:
    """A name's letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", name.casefold())


def is_plain(name: str, *roles: str) -> bool:
    """Whether a column's name plainly says that it has one of these roles."""
    return any(re.fullmatch(PLAIN_NAMES[role], letters(name)) for role in roles)


def is_row_number(name: str) -> bool:
    """Whether a column is called what R, pandas and people call their row numbers."""
    return bool(re.fullmatch(r"|index|row|nr|no\.?|#|x|unnamed: 0|\.{3}1|column 1", name.lower()))


def plain_column(columns: Iterable[str], role: str) -> str | None:
    return next((name for name in columns if is_plain(name, role)), None)


def look_up(name: str, names: Iterable[str]) -> str | None:
    """The entry of `names` that is `name`, exactly if possible."""
    names = list(names)
    if name in names:
        return name
    alike = [other for other in names if name_key(other) == name_key(name)]
    key = label_key(alike)
    return next((other for other in alike if key(other) == key(name)), None)


def require_name(name: str, names: Iterable[str], problem: str) -> str:
    """Like `look_up`, or stop with `problem`, the nearest spelling and the choices."""
    names = list(names)
    found = look_up(name, names)
    if found is not None:
        return found
    folded = {name_key(other): other for other in names}
    near = difflib.get_close_matches(name_key(name), folded, n=1)
    hint = f" Did you mean {folded[near[0]]!r}?" if near else ""
    raise InputError(f"{problem}{hint} Choose from: {listed(names, 20)}.")


def listed(names: Iterable[str], limit: int = 3) -> str:
    """The first few names, for a message."""
    names = list(names)
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(repr(str(name)[:80]) for name in names[:limit]) + more
