"""TMM and log-CPM by edgeR itself."""

import numpy as np

from genequorum.rsession import start_r

NORMALISE = """
function(counts, genes) {
    dim(counts) <- c(genes, length(counts) / genes)
    # calcNormFactors was renamed in edgeR 3.42.
    renamed <- "normLibSizes" %in% getNamespaceExports("edgeR")
    factors <- (if (renamed) edgeR::normLibSizes else edgeR::calcNormFactors)(counts)
    values <- edgeR::cpm(counts, lib.size = colSums(counts) * factors, log = TRUE)
    dim(values) <- NULL
    list(values, as.numeric(factors), format(getRversion()), format(packageVersion("edgeR")))
}
"""


def edger_engine(
    counts: np.ndarray, dtype: type = float
) -> tuple[np.ndarray, np.ndarray, dict[str, str]]:
    """Log-CPM, TMM factors and the versions of what computed them."""
    r = start_r("edgeR")
    vector = r.FloatSexpVector.from_memoryview(
        counts.astype(float, copy=False).ravel(order="F").data
    )
    values, factors, r_version, edger_version = r.evalr(NORMALISE)(vector, len(counts))
    return (
        np.asarray(values.memoryview()).reshape(counts.shape, order="F").astype(dtype, order="C"),
        np.array(factors.memoryview()),
        {"R": r_version[0], "edgeR": edger_version[0]},
    )
