"""Each patient's stage, sex and age, from the API or any generation of clinical table."""

import re
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import UNKNOWN, name_key, require_name
from genequorum.source.packing import DAMAGED, unreadable
from genequorum.source.tables import read_text_table

STAGE_FIELDS = [
    "ajcc_pathologic_stage",
    "figo_stage",
    "ensat_pathologic_stage",
    "masaoka_stage",
    "ann_arbor_clinical_stage",
    "ajcc_clinical_stage",
    "tumor_stage",
]
PATIENT_COLUMNS = ["cases.submitter_id", "case_submitter_id", "submitter_id"]
PRIMARY = "diagnosis_is_primary_disease"
STAGE = re.compile(r"(?:stage\s*)?(IV|III|II|I)(?:[ABC]\d?)?", re.IGNORECASE)


def stage_group(stage: str) -> str:
    """IA, ib and IIIC2 lose their substage. Stages 0, X and IS belong to none of the four."""
    parts = STAGE.fullmatch(stage.strip())
    return f"Stage {parts[1].upper()}" if parts else ""


def diagnoses_of_cases(cases: list[dict[str, Any]]) -> pd.DataFrame:
    """The API's cases in the shape of a clinical table: a row for each diagnosis."""
    rows = [
        {**(case.get("demographic") or {}), **diagnosis, "patient": case["submitter_id"]}
        for case in cases
        for diagnosis in case.get("diagnoses") or [{}]
    ]
    text = [{key: str(value) for key, value in row.items() if value is not None} for row in rows]
    return pd.DataFrame(text or {"patient": []})


def read_clinical(path: Path) -> pd.DataFrame:
    """clinical.tsv, or the archive that the portal wraps it in."""
    if not re.search(r"\.(tar|tar\.gz|tgz)$", path.name):
        return _diagnoses(read_text_table(path), path)
    with TemporaryDirectory() as folder:
        table = Path(folder, "clinical.tsv")
        try:
            with tarfile.open(path) as archive:
                for member in archive:
                    if Path(member.name).name == table.name and (
                        file := archive.extractfile(member)
                    ):
                        table.write_bytes(file.read())
        except DAMAGED as error:
            raise unreadable(path, error) from None
        if not table.exists():
            raise InputError(f"{path} holds no clinical.tsv. Download the cart's Clinical: TSV.")
        return _diagnoses(read_text_table(table), path)


def _diagnoses(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    patient = next((name for name in PATIENT_COLUMNS if name in table), None)
    if not patient:
        raise InputError(
            f"{path} is not a GDC clinical table: it has none of the columns "
            f"{', '.join(PATIENT_COLUMNS)}. In the portal's cart, download Clinical: TSV."
        )
    plain = table.rename(columns=lambda name: re.sub(r"^(diagnoses|demographic)\.", "", name))
    return plain.loc[:, ~plain.columns.duplicated()].assign(patient=table[patient])


def describe_patients(diagnoses: pd.DataFrame, field: str | None) -> tuple[pd.DataFrame, str]:
    """`stage`, `sex` and `age` for each patient, and the field that gave the stage."""
    diagnoses = diagnoses.fillna("")
    primary = diagnoses
    if PRIMARY in diagnoses:
        flag = diagnoses[PRIMARY].str.lower()
        flagged = diagnoses["patient"].isin(diagnoses["patient"][flag == "true"])
        primary = diagnoses[(flag == "true") | (~flagged & (flag != "false"))]
    if field:
        problem = f"`stage_field` is {field!r}, but the clinical data has no such field."
        choices = sorted(diagnoses, key=lambda name: "stage" not in name)
        field = require_name(field.removeprefix("diagnoses."), choices, problem)
    else:
        staged = {name: len(_agreed(primary, name)) for name in STAGE_FIELDS}
        field = next(name for name in STAGE_FIELDS if 2 * staged[name] >= max(staged.values()))
    sex = _agreed(diagnoses, "sex_at_birth").combine_first(_agreed(diagnoses, "gender"))
    columns = {
        "stage": _agreed(primary, field),
        "sex": sex,
        "age": _agreed(diagnoses, "age_at_index"),
    }
    return pd.DataFrame(columns).fillna(""), field


def _agreed(rows: pd.DataFrame, column: str) -> pd.Series:
    """Each patient's value, if their rows give exactly one."""
    if column not in rows:
        return pd.Series(dtype=object)
    known = rows.loc[
        ~rows[column].map(name_key).isin(UNKNOWN), ["patient", column]
    ].drop_duplicates()
    return known.drop_duplicates("patient", keep=False).set_index("patient")[column]
