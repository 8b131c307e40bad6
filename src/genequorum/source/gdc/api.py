"""Ask the GDC API for a project's count files, cases and data release."""

import json
import sys
from typing import Any

from genequorum.errors import InputError
from genequorum.source.downloads import request
from genequorum.study.remote import Services

PAGE_SIZE = 250
COUNT_FILES = {
    "data_type": "Gene Expression Quantification",
    "analysis.workflow_type": "STAR - Counts",
    "access": "open",
}
SAMPLE_FIELDS = [
    "submitter_id",
    "sample_type",
    "tissue_type",
    "tumor_descriptor",
    "preservation_method",
    "portions.is_ffpe",
    "portions.analytes.aliquots.submitter_id",
]
FILE_FIELDS = ["file_id", "file_name", "md5sum", "cases.submitter_id"] + [
    f"cases.samples.{name}" for name in SAMPLE_FIELDS
]


def list_project(project: str, services: Services) -> dict[str, Any]:
    """The `release`, any `warnings`, and the hits of `files` and `cases` as the API words them."""
    status = json.loads(request(f"{services.gdc}/status", services, accept=json.loads))
    wanted = {"cases.project.project_id": project, **COUNT_FILES}
    warnings: list[str] = []
    files = _all_hits("file", wanted, {"fields": ",".join(FILE_FIELDS)}, services, warnings)
    if not files:
        raise InputError(
            f"The GDC has no open STAR count files for the project {project!r}. Check "
            "`source: gdc: project`, which looks like TCGA-LUAD."
        )
    detail = {"fields": "case_id,submitter_id", "expand": "diagnoses,demographic,follow_ups"}
    cases = _all_hits("case", {"project.project_id": project}, detail, services, warnings)
    release = status.get("data_release", "not stated")
    return {"release": release, "warnings": warnings, "files": files, "cases": cases}


def _all_hits(
    entity: str,
    wanted: dict[str, str],
    detail: dict[str, str],
    services: Services,
    warnings: list[str],
) -> list[dict[str, Any]]:
    conditions = [{"op": "in", "content": {"field": f, "value": [v]}} for f, v in wanted.items()]
    query = {
        "filters": {"op": "and", "content": conditions},
        "sort": f"{entity}_id:asc",
        "size": PAGE_SIZE,
        **detail,
    }
    url = f"{services.gdc}/{entity}s"
    hits: dict[str, dict[str, Any]] = {}
    while True:
        before = len(hits)
        reply = request(url, services, query={**query, "from": before}, accept=_page)
        page = _page(reply)
        # The GDC answers a field that it has dropped with a warning, and leaves the field out.
        for part, problem in (json.loads(reply).get("warnings") or {}).items():
            if (warning := f"The GDC warned of `{part}` for {entity}s: {problem}.") not in warnings:
                warnings.append(warning)
                print(warning, file=sys.stderr)
        hits |= {hit["id"]: hit for hit in page["hits"]}
        total = page["pagination"]["total"]
        if len(hits) >= total:
            return list(hits.values())
        if len(hits) == before:
            raise InputError(f"{url} lists only {before} of {total} {entity}s. Try again later.")


def _page(reply: bytes) -> dict[str, Any]:
    return json.loads(reply).get("data")
