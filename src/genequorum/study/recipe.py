"""A recipe: the settings that take one comparison from samples to a panel and its scores."""

import contextlib
import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from genequorum.study.base import Settings, as_list, laid_over
from genequorum.study.genes import Genes, Signatures


def as_parameters(given: Any) -> Any:
    """Accept `[ga, de]` as well as `{ga: {mutation: 0.01}, de: }`."""
    given = as_list(given)
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        given = dict.fromkeys(given)
    if isinstance(given, dict):
        return {name if "." in name else name.lower(): own or {} for name, own in given.items()}
    return given


def as_literal(given: Any) -> Any:
    """Study files are read as text, and a parameter's type is only known from its spelling."""
    with contextlib.suppress(TypeError, ValueError):
        return json.loads(given)
    return given


Names = Annotated[list[str], BeforeValidator(as_list)]
Parameters = dict[str, Annotated[Any, BeforeValidator(as_literal)]]
Algorithms = Annotated[dict[str, Parameters], BeforeValidator(as_parameters), Field(min_length=1)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Share = Annotated[float, Field(gt=0, le=1)]
FoldCount = Annotated[int, Field(ge=2, le=100)]
Repeats = Annotated[int, Field(ge=1, le=100)]
Baseline = Literal["t_test", "up_minus_down", "lasso", "random_panel", "random_search"]

SELECTORS = ("abc", "aco", "wca", "sa", "hs", "tlbo", "de", "ga")
CLASSIFIERS = ("nb", "svm", "dt", "knn")
FITNESS = (*CLASSIFIERS, "contrast")
LINEAR_MODELS = {"survival": "cox", "value": "ridge"}  # these outcomes' own fitness and final model
OUR_MODELS = ("panel", "borda", "majority", "average", "clinical", "top_genes", *get_args(Baseline))


class Folds(Settings):
    """The outer folds, in which everything that reads labels is redone."""

    held_out: bool = True
    """Run the recipe inside the folds. Without this, it has apparent scores only."""
    count: FoldCount = 5
    """Folds in a repeat; fewer if a class has fewer patients."""
    repeats: Repeats = 3
    """How often the folds are drawn."""
    by: Literal["patient", "batch"] = "patient"
    """What stays together in one fold. With `batch`, each batch is treated as a cohort."""


class Search(Settings):
    """The searches: one for each selector, fitness classifier, split and round."""

    space: Literal["panel", "genome"] = "panel"
    """`panel`: at most `max_genes` of a screened pool. `genome`: any subset of all genes."""
    pool: Count = 100
    """Genes that pass the screen in the `panel` space. A larger `consensus.size` raises it."""
    max_genes: Count = 20
    """The most genes that one search keeps in the `panel` space."""
    selectors: Algorithms = {name: {} for name in SELECTORS}
    """Selectors by name, or a map from each name to its parameters."""
    fitness: Algorithms = {name: {} for name in FITNESS}
    """What scores a subset, given like `selectors`. The default for survival is `cox` and
    `contrast`, and for a value `ridge` and `contrast`."""
    evaluations: Count = 1000
    """Subsets that one search may try."""
    loss: Literal["brier", "balanced_error", "error"] = "brier"
    """The cross-validated loss of a subset. `brier` is smooth and class-balanced."""
    size_penalty: Annotated[float, Field(ge=0, lt=1)] = 0.01
    """The weight in the cost of the share of genes kept."""
    inner_folds: FoldCount = 5
    """Folds that score a subset."""
    rounds: Annotated[int, Field(ge=1, le=1000)] = 1
    """Searches for each selector and classifier, each on a new subsample."""
    fold_rounds: Annotated[int, Field(ge=1, le=1000)] | None = None
    """Rounds inside each outer fold. Default: `rounds`."""
    subsample: Share = 0.7
    """The share of each class that a search sees."""
    max_samples: Annotated[int, Field(ge=10)] = 500
    """The most samples that a search sees. The largest classes are cut first."""
    balanced: bool = False
    """Cut every class to the size of the smallest in each round."""

    @property
    def pool_size(self) -> int | None:
        return self.pool if self.space == "panel" else None

    def rounds_in(self, split: int) -> int:
        return (self.fold_rounds or self.rounds) if split else self.rounds


class Consensus(Settings):
    """How the searches vote."""

    size: Count | Literal["auto"] = 20
    """Genes in the panel. `auto`: the fewest within one standard error of the best."""
    thresholds: Annotated[list[Count], BeforeValidator(as_list)] = []
    """Score the genes with at least so many votes. The first set replaces `size` as the panel."""
    round_share: Share | None = None
    """A selector votes once, for genes in this share of its rounds. Default: each round votes."""
    most_frequent: dict[str, Count] = {}
    """A variant beside `round_share`: each selector keeps this many of its most frequent genes."""

    @property
    def allows_contrast(self) -> bool:
        """One gene has nothing to be set against, and a vote threshold leaves no room for that."""
        return self.size != 1 and not self.thresholds


class Final(Settings):
    """The classifiers that are fitted on the chosen genes."""

    model: Literal["ridge", "svm", "ensemble"] = "ridge"
    """The deployable model: ridge logistic regression, a tuned RBF SVM, or a tuned forest + SVM."""
    classifiers: Algorithms = {name: {} for name in CLASSIFIERS}
    """Classifiers that are scored on each selector's genes and on each consensus set."""
    resample: Literal["none", "smote"] = "none"
    """Balance the training classes with synthetic samples."""
    tuner: str = "gwo"
    """The selector that tunes and weights the ensemble."""
    tuner_evaluations: Count = 60
    """Settings that the tuner may try."""

    @property
    def balanced(self) -> bool:
        return self.model == "ridge" or self.resample == "smote"


class OperatingPoint(Settings):
    """The cut-off of a pair's calls, learnt in the training folds. Give one of the two."""

    sensitivity: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The share of the positive class that calls should find."""
    specificity: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The share of the other class that calls should clear."""

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if (self.sensitivity is None) == (self.specificity is None):
            raise ValueError("give exactly one of `sensitivity` and `specificity`")
        return self


class Apparent(Settings):
    """The apparent estimate, on genes chosen from all samples. It alone may leak further."""

    count: FoldCount | None = None
    """Folds in a repeat. Default: as the outer folds."""
    repeats: Repeats | None = None
    """How often the folds are drawn. Default: as the outer folds."""
    grouped: bool = True
    """Keep patients and copies in one fold."""
    balanced: bool = False
    """Score on one draw with equal classes."""
    resample_first: bool = False
    """Apply SMOTE before the folds are drawn, so that synthetic samples are tested too."""


class Baselines(Settings):
    """Simple methods on the same folds. The majority class and any covariates always run."""

    methods: Annotated[list[Baseline], BeforeValidator(as_list)] = [
        "t_test",
        "up_minus_down",
        "lasso",
        "random_panel",
        "random_search",
    ]
    """Which of them run."""
    correlation: Count | None = None
    """Also score this many of the genes that correlate beyond 0.8 with the most others."""
    signatures: Signatures = {}
    """Published signatures to score on the same folds, by name, or as a list of files."""

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        for name, own in self.signatures.items():
            if name in OUR_MODELS:
                raise ValueError(f"`{name}` is the name of a model. Give the signature another")
            if bool(own.genes) == bool(own.up or own.down):
                raise ValueError(f"give the signature `{name}` either `genes`, or `up` and `down`")
        return self


class Verdict(Settings):
    """The permutation tests."""

    permutations: Annotated[int, Field(ge=19, le=100_000)] = 999
    """Permutations of the fast test, raised where many comparisons need more."""
    pipeline_permutations: Annotated[int, Field(ge=0, le=10_000)] = 0
    """Extra jobs that each run the whole recipe on permuted labels."""


class Choosing(Settings):
    """The sections that choose and fit a panel. None has a default: a job must be given each."""

    search: Search
    consensus: Consensus
    final: Final


class Scoring(Choosing):
    """The sections that also score it."""

    apparent: Apparent
    baselines: Baselines
    impute: str
    operating_point: OperatingPoint | None = None


class Steps(Settings):
    folds: Folds = Folds()
    genes: Genes = Genes()
    search: Search = Search()
    consensus: Consensus = Consensus()
    final: Final = Final()
    apparent: Apparent = Apparent()
    baselines: Baselines = Baselines()
    verdict: Verdict = Verdict()


class Override(Steps):
    """Settings for some comparisons only. It takes the recipe's sections."""

    classes: Names
    """It applies to each comparison that holds all of these classes."""


class Recipe(Steps):
    """The defaults are the `panel` recipe."""

    aliquots: Literal["earliest", "all"] = "earliest"
    """For TCGA: the earliest non-FFPE aliquot of each patient and tissue, or all of them."""
    impute: Literal["median", "mode", "knn"] = "median"
    """How missing values are filled from the training fold. `knn` fills training samples from
    3 neighbours, and new ones with the median."""
    average: Literal["positive", "macro"] = "positive"
    """Whether sensitivity and the like refer to the positive class of a pair, or to both."""
    self_normalising: bool | Literal["auto"] = "auto"
    """Whether the model sets the panel's genes against one another, and so needs no other gene.
    `auto` does so for expression data, in the `panel` space."""
    operating_point: OperatingPoint | None = None
    adjust_for_covariates: bool = False
    """Screen and search on what is left of each gene after the `covariates`, to find genes that
    add to them."""
    overrides: list[Override] = []

    @model_validator(mode="after")
    def _can_self_normalise(self) -> Self:
        steps = [self.consensus, *(own.consensus for own in self.overrides)]
        if self.self_normalising is True and not all(own.allows_contrast for own in steps):
            raise ValueError("`self_normalising` needs a `size` of 2 or more, and no `thresholds`")
        return self

    @property
    def shared_scale(self) -> bool | None:
        """None leaves it to the data."""
        if self.self_normalising == "auto":
            return None if self.search.space == "panel" else False
        return self.self_normalising

    def for_classes(self, classes: Sequence[str]) -> Self:
        """The recipe as it applies to one comparison."""
        sections = {name: getattr(self, name) for name in Steps.model_fields}
        for override in self.overrides:
            if set(override.classes) <= set(classes):
                sections = {n: laid_over(own, getattr(override, n)) for n, own in sections.items()}
        return self.model_copy(update={**sections, "overrides": []})

    def for_outcome(self, kind: str) -> Self:
        """With that outcome's own defaults, and a pool that can fill the panel."""
        search, final, size = self.search, self.final, self.consensus.size
        if linear := LINEAR_MODELS.get(kind):
            search = laid_over(Search.model_validate({"fitness": [linear, "contrast"]}), search)
            final = laid_over(Final.model_validate({"classifiers": [linear]}), final)
        if size != "auto" and size > search.pool and "size" in self.consensus.model_fields_set:
            search = search.model_copy(update={"pool": size})
        return self.model_copy(update={"search": search, "final": final})
