"""The workflow's first jobs, in one process and without writing anything."""

from genequorum.cohort.read import read_cohort, read_training
from genequorum.normalise.join import normalise_all
from genequorum.source.downloads import NotCachedError
from genequorum.splits.build import with_groups
from genequorum.study.schema import Study
from genequorum.workflow.checks import check_r
from genequorum.workflow.machine import usable_cores
from genequorum.workflow.plan import make_plan
from genequorum.workflow.preview import show_plan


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
    entries = study.training()
    cohort = read_training(entries, study.services)
    # The engines agree, and this one does not wait for R.
    settings = {
        n: own.normalise.model_copy(update={"engine": "builtin"}) for n, own in entries.items()
    }
    normalised = normalise_all(cohort, settings)
    samples = with_groups(cohort.samples, normalised.matrix, cohort.patients_named)
    external = {
        name: read_cohort(own.source, own.cohort, study.services, external=True)
        for name, own in study.external().items()
    }
    plan = make_plan(study, cohort, samples, normalised.genes, external)
    show_plan(study, plan, cohort, samples, normalised.summary, cores or usable_cores())
