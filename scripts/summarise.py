from pathlib import Path

from harness import job

from genequorum.artifacts import read_json
from genequorum.cohort.cohort import Cohort
from genequorum.inference.permutation import PermutationTest
from genequorum.results.findings import load_findings
from genequorum.results.summarise import Context, summarise
from genequorum.study.data import CohortSettings, NormaliseSettings
from genequorum.study.recipe import Recipe

with job(snakemake):
    files, params, study = snakemake.input, snakemake.params, snakemake.params.study
    normalised = Path(files.normalised[0]).parent
    findings = load_findings(Recipe(**params.recipe), params.positive, normalised, files)
    external = {
        folder.name: (Cohort.load(folder), NormaliseSettings(**params.external[folder.name]))
        for folder in (Path(path).parent for path in files.external)
    }
    context = Context(
        recipe=snakemake.wildcards.recipe,
        comparison=snakemake.wildcards.comparison,
        study=study["name"],
        study_seed=study["seed"],
        seed=params.seed,
        question=CohortSettings(**study["question"]),
        cohort=Cohort.load(Path(files.cohort[0]).parent),
        normalised=normalised,
        external=external,
        tests={Path(path).parent.name: PermutationTest(**read_json(path)) for path in files.tests},
        permuted=[read_json(path) for path in files.permutations],
    )
    summarise(findings, context, Path(snakemake.output[0]))
