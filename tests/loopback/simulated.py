"""A small simulated TCGA project with one sample of each awkward kind."""

import numpy as np
import pandas as pd

from loopback.gdc import Gdc

SAMPLES = pd.DataFrame(
    [
        ("TCGA-AA-0001-01A-11R-1107-07", "Primary Tumor", "Stage IA", "False", "male", "61"),
        ("TCGA-AA-0001-01A-11R-A278-07", "Primary Tumor", "Stage IA", "False", "male", "61"),
        ("TCGA-AA-0001-01B-02R-A277-07", "Primary Tumor", "Stage IA", "True", "male", "61"),
        ("TCGA-AA-0001-11A-01R-1107-07", "Solid Tissue Normal", "Stage IA", "False", "male", "61"),
        ("TCGA-AA-0002-01A-11R-1107-07", "Primary Tumor", "Stage IIIC1", "False", "female", "48"),
        ("TCGA-AA-0002-02A-11R-1107-07", "Recurrent Tumor", "Stage IIIC1", "False", "female", "48"),
        ("TCGA-AA-0003-01B-11R-1107-07", "Primary Tumor", "", "False", "", ""),
        ("TCGA-AA-0004-01A-11R-1107-07", "Primary Tumor", "Stage X", "False", "male", "70"),
    ],
    columns=["barcode", "sample_type", "stage", "is_ffpe", "sex", "age"],
).set_index("barcode")
SAMPLES["os_event"] = ["0"] * 4 + ["1", "1", "", "1"]
SAMPLES["os_days"] = ["1523"] * 4 + ["303", "303", "", ""]
IDS = [f"ENSG{number:011}.2" for number in range(30)] + ["ENSG00000000001.2_PAR_Y"]
GENES = pd.DataFrame(
    {"symbol": ["NA", *(f"G{n}" for n in range(30))], "gene_type": "protein_coding"}, index=IDS
)
COUNTS = pd.DataFrame(
    np.random.default_rng(0).integers(0, 30_000_000, (len(IDS), len(SAMPLES))),
    index=IDS,
    columns=list(SAMPLES.index),
)
RECURRENCE = "TCGA-AA-0002-02A-11R-1107-07"
EXPECTED = COUNTS.iloc[:-1].drop(columns=RECURRENCE).astype(float)


def project():
    return Gdc(COUNTS, SAMPLES, GENES, "TCGA-TEST")
