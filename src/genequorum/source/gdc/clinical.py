"""Each patient's stage, sex, age and survival, from the API or any generation of clinical table."""

import re
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import UNKNOWN, name_key, require_name
from genequorum.source.packing import DAMAGED, read_unpacked, unreadable
from genequorum.source.tables import read_text_table
from genequorum.study.remote import follow_up_beside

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
VISIT = "days_to_follow_up"
LAST_SEEN = ["days_to_last_follow_up", VISIT]
"""Projects keep the last contact in a diagnosis, among the follow-ups, or in both."""
STAGE = re.compile(r"(?:stage\s*)?(IV|III|II|I)(?:[A-D]\d?i{0,2})?", re.IGNORECASE)


def stage_group(stage: str) -> str:
    """IA, ib and IIIAii lose their substage. Stages 0, X and IS belong to none of the four."""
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
    visits = [
        (case["submitter_id"], visit.get(VISIT))
        for case in cases
        for visit in case.get("follow_ups") or []
    ]
    diagnoses = pd.DataFrame(text or {"patient": []})
    return _with_last_visit(diagnoses, pd.DataFrame(visits, columns=["patient", VISIT]))


def read_clinical(path: Path) -> pd.DataFrame:
    """clinical.tsv with any follow_up.tsv beside it, or the archive that holds them."""
    if not re.search(r"\.(tar|tar\.gz|tgz)$", path.name):
        return _with_follow_up(path, path)
    with TemporaryDirectory() as folder:
        try:
            with tarfile.open(path) as archive:
                for member in archive:
                    name = Path(member.name).name
                    if name in ("clinical.tsv", "follow_up.tsv") and (
                        file := archive.extractfile(member)
                    ):
                        Path(folder, name).write_bytes(file.read())
        except DAMAGED as error:
            raise unreadable(path, error) from None
        if not (table := Path(folder, "clinical.tsv")).exists():
            raise InputError(f"{path} holds no clinical.tsv. Download the cart's Clinical: TSV.")
        return _with_follow_up(table, path)


def _with_follow_up(table: Path, origin: Path) -> pd.DataFrame:
    diagnoses = _diagnoses(read_text_table(table), origin)
    for visits in follow_up_beside(table):
        # A project without follow-ups gets a file that holds only the header.
        if b"\n" in read_unpacked(visits).strip():
            diagnoses = _with_last_visit(diagnoses, _diagnoses(read_text_table(visits), visits))
    return diagnoses


def _with_last_visit(diagnoses: pd.DataFrame, visits: pd.DataFrame) -> pd.DataFrame:
    return diagnoses.assign(**{VISIT: diagnoses["patient"].map(_latest(visits, [VISIT]))})


def _latest(rows: pd.DataFrame, columns: list[str]) -> pd.Series:
    """Each patient's largest number of days in these columns, as text."""
    days = rows.reindex(columns=columns).apply(pd.to_numeric, errors="coerce").max(axis="columns")
    return days.groupby(rows["patient"]).max().dropna().map("{:.10g}".format).astype(object)


def patient_column(table: pd.DataFrame) -> str | None:
    """The 2020 layout has a case_submitter_id too, but leaves it empty."""
    filled = (name for name in PATIENT_COLUMNS if name in table and set(table[name]) - UNKNOWN)
    return next(filled, None)


def _diagnoses(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    patient = patient_column(table)
    if not patient:
        raise InputError(
            f"{path} is not a GDC clinical table: it has none of the columns "
            f"{', '.join(PATIENT_COLUMNS)}. In the portal's cart, download Clinical: TSV."
        )
    entity = re.compile(r"^(diagnoses|demographic|follow_ups)\.")
    plain = table.rename(columns=lambda name: entity.sub("", name))
    return plain.loc[:, ~plain.columns.duplicated()].assign(patient=table[patient])


def primary_rows(diagnoses: pd.DataFrame) -> pd.DataFrame:
    """Less the rows of earlier cancers and recurrences, which can have stages of their own."""
    if PRIMARY not in diagnoses:
        return diagnoses
    flag = diagnoses[PRIMARY].str.lower()
    flagged = diagnoses["patient"].isin(diagnoses["patient"][flag == "true"])
    return diagnoses[(flag == "true") | (~flagged & (flag != "false"))]


def describe_patients(diagnoses: pd.DataFrame, field: str | None) -> tuple[pd.DataFrame, str]:
    """Each patient's `stage sex age os_time os_event`, and the field that gave the stage."""
    diagnoses = diagnoses.astype(object).mask(diagnoses.isna(), "")
    primary = primary_rows(diagnoses)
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
        **_overall_survival(diagnoses),
    }
    return pd.DataFrame(columns).fillna(""), field


def _overall_survival(diagnoses: pd.DataFrame) -> dict[str, pd.Series]:
    """Days to death, or to the last contact with a living patient."""
    event = _agreed(diagnoses, "vital_status").map(name_key).map({"dead": "1", "alive": "0"})
    died = _latest(diagnoses, ["days_to_death"]).reindex(event.index)
    last_seen = _latest(diagnoses, LAST_SEEN).reindex(event.index)
    return {"os_time": died.where(event == "1", last_seen.where(event == "0")), "os_event": event}


def _agreed(rows: pd.DataFrame, column: str) -> pd.Series:
    """Each patient's value, if their rows give exactly one."""
    if column not in rows:
        return pd.Series(dtype=object)
    known = rows.loc[
        ~rows[column].map(name_key).isin(UNKNOWN), ["patient", column]
    ].drop_duplicates()
    return known.drop_duplicates("patient", keep=False).set_index("patient")[column]
