"""The workflow's first jobs, in one process and without writing anything."""

from genequorum.cohort.read import read_cohort
from genequorum.launch.checks import check_r
from genequorum.launch.machine import usable_cores
from genequorum.launch.plan import make_plan, show_plan
from genequorum.normalise.run import normalise
from genequorum.source.downloads import NotCachedError
from genequorum.splits.build import cohort_groups
from genequorum.study.schema import Study


def check_study(study: Study, cores: int | None) -> None:
    check_r(study)
    try:
        check_data(study, cores)
    except NotCachedError:
        print(
            "The settings are valid. The data is not downloaded yet, and `check` fetches nothing: "
            "run `genequorum fetch` on this study, then check again to see the cohort and the plan."
        )


def check_data(study: Study, cores: int | None) -> None:
    cohort = read_cohort(study.source, study.cohort, study.services)
    # The engines agree, and this one does not wait for R.
    normalised = normalise(cohort, study.normalise.model_copy(update={"engine": "builtin"}))
    groups = cohort_groups(normalised.matrix, cohort.samples)
    outside = {
        name: read_cohort(own.source, own.cohort, study.services).genes
        for name, own in study.validation.items()
    }
    plan = make_plan(study, cohort, normalised.genes, groups, outside)
    show_plan(plan, cohort, normalised.summary, cores or usable_cores())
