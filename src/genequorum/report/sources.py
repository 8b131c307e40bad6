"""What the report calls the study and its data."""

from pathlib import Path

from genequorum.report.names import listed
from genequorum.study.data import Source
from genequorum.study.schema import Study

MOST_NAMED = 3


def source_name(source: Source) -> str:
    """A file comes with its folder, as so many are called counts.tsv."""
    if source.gdc and source.gdc.project:
        return f"{source.gdc.project} from the Genomic Data Commons"
    if source.geo:
        return f"GEO series {listed(Path(own).name for own in source.geo.series)}"
    path = source.expression or (source.gdc and source.gdc.folder)
    assert path
    return "/".join(path.parts[1:][-2:])


def data_name(study: Study) -> str:
    if source := study.source:
        return source_name(source)
    names = [*study.cohorts]
    more = [f"{len(names) - MOST_NAMED + 1} other cohorts"] * (len(names) > MOST_NAMED)
    return listed(names[: MOST_NAMED - len(more)] + more)


def outcome_name(study: Study) -> str:
    question = study.question
    return f"survival ({question.time})" if question.time else f"“{question.outcome_columns[0]}”"


def study_title(study: Study) -> str:
    """The user's own, or else one that names the outcome and the data."""
    if study.name != Study.model_fields["name"].default:
        return study.name
    return f"Gene panels for {outcome_name(study)} in {data_name(study)}"
