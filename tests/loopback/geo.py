"""GEO's files, at the paths where GEO keeps them."""

import gzip

import pandas as pd

GENE_INFO = [
    *(
        "#tax_id",
        "GeneID",
        "Symbol",
        "LocusTag",
        "Synonyms",
        "dbXrefs",
        "chromosome",
        "map_location",
    ),
    *("description", "type_of_gene", "Symbol_from_nomenclature_authority"),
    *("Full_name_from_nomenclature_authority", "Nomenclature_status", "Other_designations"),
    *("Modification_date", "Feature_type"),
]
NCBI_FILE = "/ncbi/download/?type=rnaseq_counts&{}format=file&file={}"


def series_matrix(accession, platform, values, characteristics=(), titles=None):
    """`values` is probes x samples; `characteristics` holds a list of cells for each line."""
    ids = list(values.columns)

    def line(tag, cells):
        return "\t".join([tag, *(f'"{cell}"' for cell in cells)]) + "\n"

    text = line("!Series_title", ["Simulated"]) + line("!Series_geo_accession", [accession]) + "\n"
    text += line("!Sample_title", titles or ids) + line("!Sample_geo_accession", ids)
    text += "".join(line("!Sample_characteristics_ch1", cells) for cells in characteristics)
    text += line("!Sample_platform_id", [platform] * len(ids))
    text += "!series_matrix_table_begin\n" + line('"ID_REF"', ids)
    text += values.to_csv(sep="\t", header=False, na_rep="null")
    return (text + "!series_matrix_table_end\n").encode()


def folder(kind, accession):
    return f"/geo/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"


def add_series(server, accession, matrices):
    """`matrices` maps each platform to its unpacked matrix."""
    stems = {f"{accession}-{p}" if len(matrices) > 1 else accession: m for p, m in matrices.items()}
    files = {f"{stem}_series_matrix.txt.gz": gzip.compress(m, 1) for stem, m in stems.items()}
    server.add_folder(folder("series", accession) + "/matrix/", files)


def add_platform(server, platform, symbols, curated=True, column="Gene symbol"):
    rows = "".join(f"{probe}\t{symbol}\n" for probe, symbol in symbols.items())
    table = f"!platform_table_begin\nID\t{column}\n{rows}!platform_table_end\n"
    if curated:
        path = f"{folder('platforms', platform)}/annot/{platform}.annot.gz"
        server.files[path] = gzip.compress(f"^Annotation\n{table}".encode())
    else:
        path = f"/ncbi/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"
        server.files[path] = f"^PLATFORM = {platform}\n{table}".encode()


def add_counts(server, accession, counts):
    name = f"{accession}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    text = counts.to_csv(sep="\t", index_label="GeneID")
    server.files[NCBI_FILE.format(f"acc={accession}&", name)] = gzip.compress(text.encode())


def add_human_genes(server, rows):
    """Each row is an Entrez id, a symbol, a type and an Ensembl id."""
    genes = pd.DataFrame(rows, columns=["GeneID", "Symbol", "type_of_gene", "Ensembl"])
    links = ("MIM:1|HGNC:HGNC:5|Ensembl:" + genes.pop("Ensembl") + "|AllianceGenome:HGNC:5").fillna(
        "-"
    )
    table = genes.assign(dbXrefs=links, **{"#tax_id": 9606}).reindex(
        columns=GENE_INFO, fill_value="-"
    )
    content = gzip.compress(table.to_csv(sep="\t", index=False).encode(), 1)
    server.files["/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"] = content
