"""CPU seconds of features, from Python: python benchmarks/features.py SIZE FOLDER DATA_FOLDER

FOLDER is one that runs.py has filled for that size.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd

from genequorum import PanelClassifier
from genequorum.classes.outcome import Classes
from genequorum.cohort.cohort import Cohort
from genequorum.enrich.run import enrich_lists
from genequorum.model.split import search_and_vote
from genequorum.model.tuning import tune_learner
from genequorum.normalise.run import normalise
from genequorum.protocols.correlation import count_correlations
from genequorum.search.selectors import SELECTORS
from genequorum.source.read import read_source
from genequorum.splits.comparison import Comparison
from genequorum.study.data import NormaliseSettings, Source
from genequorum.study.recipe import Final, Search
from genequorum.study.remote import Enrichment, Services

MOST_WORKBOOK_CELLS = 100_000  # writing a larger one would take longer than all the rest
MOST_CORRELATED_GENES = 50_000  # the work grows with their square
Timed = Iterator[tuple[str, Callable[[], object]]]


def readers(cohort: Cohort, folder: Path) -> Timed:
    table = pd.DataFrame(cohort.values.astype(np.int32), cohort.genes.index, cohort.samples.index)
    writers = {
        "parquet": table.to_parquet,
        "h5ad": lambda path: anndata.AnnData(table.T).write_h5ad(path),
        **({"xlsx": table.to_excel} if table.size <= MOST_WORKBOOK_CELLS else {}),
    }
    cohort.samples[["class"]].to_csv(folder / "classes.csv")
    for kind, write in writers.items():
        write(path := folder / f"counts.{kind}")
        source = Source(expression=path, samples=folder / "classes.csv")
        yield f"read {kind}", partial(read_source, source, Services())
        path.unlink()


def features(folder: Path, data_folder: Path) -> Timed:
    work = folder / "results" / "work"
    cohort = Cohort.load(work / "cohort")
    yield from readers(cohort, folder)
    yield "TMM, edgeR", partial(normalise, cohort, NormaliseSettings(engine="edger"))
    comparison = Comparison.load(next(work.glob("recipes/*/*/comparison.npz")), Classes)
    data = comparison.samples(np.load(work / "normalised" / "matrix.npy"))
    pool = data.of_genes(np.arange(100))
    for fitness in ("nb", "knn", "svm", "dt", "contrast"):
        search_and_vote(pool, Search(selectors="ga", fitness=fitness, evaluations=20), None, 0, 0)
        every = Search(selectors=[name for name in SELECTORS if name != "random"], fitness=fitness)
        yield f"13 selectors, {fitness}", partial(search_and_vote, pool, every, None, 0, 0)
    ensemble = Final(model="ensemble", tuner_evaluations=2)
    yield "ensemble, 2 settings", partial(tune_learner, data.of_genes(np.arange(200)), ensemble, 0)
    if len(data.values) <= MOST_CORRELATED_GENES:
        yield "correlation", partial(count_correlations, data.values)
    yield "PanelClassifier.fit", partial(PanelClassifier().fit, data.values.T, data.outcome.strata)
    if (data_folder / "gene_sets").exists() and cohort.genes["symbol"].eq("TP53").any():
        genes = pd.read_parquet(work / "normalised" / "genes.parquet")
        lists = genes[:20].assign(recipe="", comparison="", gene_list="")
        go = Enrichment(gene_sets=[str(data_folder / "gene_sets/go_bp_2022-07.symbols.gmt.gz")])
        yield "enrichment, GO BP", partial(enrich_lists, lists, genes, go, Services())


if __name__ == "__main__":
    size, folder, data_folder = sys.argv[1:]
    print(f"| | {size} |\n|---|---|")
    for name, call in features(Path(folder), Path(data_folder)):
        started = time.process_time()
        call()
        print(f"| {name} | {time.process_time() - started:.2f} |", flush=True)
