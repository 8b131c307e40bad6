"""The workflow's first jobs, in one process and without writing anything."""

from genequorum.cohort.read import read_cohort
from genequorum.launch.checks import check_r
from genequorum.launch.machine import usable_cores
from genequorum.launch.plan import make_plan, show_plan
from genequorum.normalise.run import normalise
from genequorum.splits.groups import find_groups
from genequorum.study.schema import Study


def check_study(study: Study, cores: int | None) -> None:
    check_r(study)
    cohort = read_cohort(study.source, study.cohort, study.services)
    # The engines agree, and this one does not wait for R.
    normalised = normalise(cohort, study.normalise.model_copy(update={"engine": "builtin"}))
    patients, classes = (cohort.samples[name].to_numpy(dtype=str) for name in ("patient", "class"))
    groups = find_groups(normalised.matrix, patients, classes)
    outside = {
        name: read_cohort(own.source, own.cohort, study.services).genes
        for name, own in study.validation.items()
    }
    plan = make_plan(study, cohort, normalised.genes, groups, outside)
    show_plan(plan, cohort, normalised.summary, cores or usable_cores())
