"""The default order of classes. The later class of a pair is the positive one."""

import re
from collections.abc import Iterable

from natsort import natsort_key

from genequorum.names import name_key

NORMAL = r"normal(?! like)|healthy|adjacent|non ?(tumou?r|cancer|malignant|neoplastic)\w*"
RANKS = {
    rf"{NORMAL}|normo\w+|controls?|ctrl|ctl|^hc$": -4,
    r"untreated|untrt|vehicle|dmso|mock|sham|placebo|baseline|benign|wild ?type|wt|unaffected"
    r"|uninfected|^(no|not|never|without)|^(none|n|0|false|absent|non ?\w{4,})$": -3,
    r"(?<!triple )neg(ative)?|low|mild|early|latent|indolent|superficial|asymptomatic|alive"
    r"|before|pre$|pre ?(treat|op|therapy|dose)\w*": -2,
    r"medium|moderate|intermediate|mid": -1,
    r"post\w*|after": 1,
}
"""Whole words that place a class before or after those that have none; the first match counts."""
ALLELES = {"+/+": -3, "-/-": 1}


def default_order(classes: Iterable[str]) -> list[str]:
    """Controls, then what is absent, low or earlier, then the rest in natural order."""
    classes = list(classes)
    if all(re.fullmatch(r"[-+]?\d+(\.\d+)?", name_key(name)) for name in classes):
        return sorted(classes, key=lambda name: float(name_key(name)))
    words = {name: re.sub(r"[\W_]+", " ", name.casefold()).strip() for name in classes}

    def rank(name: str) -> int:
        own = words[name]
        found = [at for word, at in RANKS.items() if re.search(rf"\b(?:{word})\b", own)]
        found += [at for alleles, at in ALLELES.items() if alleles in name]
        # "Non-" is part of many diseases' names, so it counts only against the class it denies.
        denied = re.sub(r"\b(non|not|no|un|in) ?", "", own, count=1)
        found += [-3] if denied != own and denied in words.values() else []
        found += [-2] if own.startswith("pre") and "post" + own[3:] in words.values() else []
        return min(found, default=0)

    def natural(name: str) -> tuple:
        # A plus sorts after a minus, with +/- between them.
        return natsort_key(re.sub(r"\+/-|±", "}", name_key(name)).replace("+", "~"))

    return sorted(classes, key=lambda name: (rank(name), natural(name), name))
