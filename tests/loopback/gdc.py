"""A GDC that serves any count table as STAR files, with clinical data."""

import hashlib
import io
import json
import tarfile
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

STAR_HEAD = (
    "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\t"
    "stranded_second\ttpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded\n"
) + "".join(
    f"N_{name}\t\t\t900\t800\t700\t\t\t\n"
    for name in ["unmapped", "multimapping", "noFeature", "ambiguous"]
)
CATEGORY = "Transcriptome Profiling"
RELEASE = "Data Release 46.0 - August 10, 2026"
PAGE_LIMIT = 100


def star_file(genes, counts):
    """`genes` is an Arrow table of ids, symbols and types."""
    counts = np.asarray(counts, np.int64)
    rate = np.round(counts / 7, 4)
    columns = [*genes.columns, counts, counts // 2, counts - counts // 2, rate, rate, rate]
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    csv.write_csv(pa.table(columns, names=list("abcdefghi")), out := io.BytesIO(), options)
    return STAR_HEAD.encode() + out.getvalue()


def named_uuid(*words):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, " ".join(words)))


class Gdc:
    """Mount with `server.apis["/gdc/"] = Gdc(...)`.

    `counts` is genes x aliquot barcodes. `samples` is indexed by barcode and has `sample_type`,
    and optionally `stage`, `is_ffpe`, `sex`, `age`, `os_event` and `os_days`. `genes` has
    `symbol` and `gene_type`.
    """

    def __init__(self, counts, samples, genes, project="TCGA-LUAD"):
        self.counts, self.project = counts, project
        genes = genes.loc[counts.index]
        self.genes = pa.table({"id": list(genes.index), **genes[["symbol", "gene_type"]]})
        samples = samples.loc[counts.columns].fillna("").astype(str)
        self.barcodes = {named_uuid("file", barcode): barcode for barcode in samples.index}
        self.files = {
            file_id: self.file_hit(file_id, barcode, samples.loc[barcode])
            for file_id, barcode in self.barcodes.items()
        }
        patients = samples.groupby(samples.index.str[:12])
        self.cases = [self.case_hit(patient, rows.max()) for patient, rows in patients]
        self.served = []

    def content(self, file_id):
        return star_file(self.genes, self.counts[self.barcodes[file_id]])

    def file_hit(self, file_id, barcode, row):
        content = self.content(file_id)
        sample = {
            "submitter_id": barcode[:16],
            "sample_type": row["sample_type"],
            "preservation_method": "FFPE" if row.get("is_ffpe") == "True" else "Unknown",
            "portions": [{"analytes": [{"aliquots": [{"submitter_id": barcode}]}]}],
        }
        return {
            "id": file_id,
            "file_id": file_id,
            "file_name": named_uuid("name", barcode) + ".rna_seq.augmented_star_gene_counts.tsv",
            "md5sum": hashlib.md5(content).hexdigest(),
            "file_size": len(content),
            "state": "released",
            "access": "open",
            "data_category": CATEGORY,
            "data_type": "Gene Expression Quantification",
            "analysis": {"analysis_id": file_id, "workflow_type": "STAR - Counts"},
            "cases": [{"submitter_id": barcode[:12], "samples": [sample]}],
        }

    def case_hit(self, patient, row):
        """An earlier cancer with its own stage comes first, as it does for some real patients."""
        earlier = {"diagnosis_is_primary_disease": False, "ajcc_pathologic_stage": "Stage IVB"}
        primary = {"diagnosis_is_primary_disease": True}
        if row.get("stage"):
            primary["ajcc_pathologic_stage"] = row["stage"]
        age = int(float(row["age"])) if row.get("age") else None
        demographic = {"sex_at_birth": row.get("sex") or None, "age_at_index": age}
        status = {"1": "Dead", "0": "Alive"}.get(row.get("os_event"), "Not Reported")
        days = int(float(row["os_days"])) if row.get("os_days") else None
        # As in today's API, the last contact is among the follow-ups, in no order.
        primary["days_to_last_follow_up"] = None
        visits = [] if days is None else [days - 30, days - 7 * (status == "Dead"), None, days - 90]
        death = {"days_to_death": days} if status == "Dead" else {}
        return {
            "id": named_uuid("case", patient),
            "submitter_id": patient,
            "diagnoses": [earlier, primary],
            "demographic": demographic | {"vital_status": status} | death,
            "follow_ups": [{"days_to_follow_up": day} for day in visits],
        }

    def __call__(self, path, parameters):
        endpoint, _, name = path.partition("/")
        if endpoint == "status":
            return {"status": "OK", "tag": "8.5.0", "version": 1, "data_release": RELEASE}
        if endpoint == "projects" and name:
            category = {"data_category": CATEGORY, "file_count": len(self.files)}
            return {"data": {"summary": {"data_categories": [category]}}}
        if endpoint == "projects":
            return self.page([{"id": self.project, "project_id": self.project, "name": ""}], {})
        if endpoint == "data":
            return self.data([name] if name else np.ravel(parameters["ids"]).tolist())
        hidden = {"follow_ups"} - set(str(parameters.get("expand")).split(","))
        cases = [{key: case[key] for key in case if key not in hidden} for case in self.cases]
        hits = {"files": list(self.files.values()), "cases": cases}.get(endpoint)
        ours = self.project in json.dumps(parameters.get("filters"))
        return None if hits is None else self.page(hits if ours else [], parameters)

    def page(self, hits, parameters):
        start, size = int(parameters.get("from", 0)), int(parameters.get("size", 10))
        if "from" in parameters:
            size = min(size, PAGE_LIMIT)
        page = sorted(hits, key=lambda hit: hit["id"])[start : start + size]
        pagination = {"count": len(page), "total": len(hits), "size": size, "from": start}
        return {"data": {"hits": page, "pagination": pagination}, "warnings": {}}

    def data(self, ids):
        """One id gives the bare file, and several an archive."""
        if not set(ids) <= set(self.files):
            return None
        self.served += ids
        return self.content(ids[0]) if len(ids) == 1 else self.archive(ids)

    def archive(self, ids):
        members = {f"{i}/{self.files[i]['file_name']}": self.content(i) for i in ids}
        members["MANIFEST.txt"] = b"id\tfilename\tmd5\tsize\tstate\n"
        with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz", compresslevel=1) as tar:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        return out.getvalue()


def luad(data, genes=None):
    """The public LUAD counts in the folder `data`, or those of the first few genes."""

    def table(name, **options):
        return pd.read_csv(data / "tcga_luad" / name, sep="\t", index_col=0, **options)

    text = {"dtype": str}
    counts = table("counts.tsv.gz", nrows=genes)
    return Gdc(counts, table("samples.tsv", **text), table("genes.tsv.gz", **text))
