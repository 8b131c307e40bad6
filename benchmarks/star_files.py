"""Time the assembly of 600 simulated full-size STAR files into one count matrix.

python benchmarks/star_files.py    # writes 2.5 GB to the temporary folder, then removes it
"""

import hashlib
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

FILES, GENES = 600, 60_660


def write_cart(folder):
    import numpy as np
    import pyarrow as pa

    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from loopback.gdc import star_file

    ids = [f"ENSG{number:011}.10" for number in range(GENES)]
    symbols = [f"GENE{number}" for number in range(GENES)]
    genes = pa.table({"id": ids, "symbol": symbols, "type": ["protein_coding"] * GENES})
    rng, metadata = np.random.default_rng(0), []
    for number in range(FILES):
        content = star_file(genes, rng.lognormal(2.5, 3, GENES))
        name = f"{number}.rna_seq.augmented_star_gene_counts.tsv"
        (folder / name).write_bytes(content)
        aliquot = {"entity_submitter_id": f"TCGA-AA-{number:04}-01A-11R-1107-07"}
        entry = {"file_id": name, "file_name": name, "md5sum": hashlib.md5(content).hexdigest()}
        metadata.append({**entry, "associated_entities": [aliquot]})
    (folder / "metadata.json").write_text(json.dumps(metadata))


def read_cart(folder):
    start = time.perf_counter()
    from genequorum.source.gdc.read import read_gdc
    from genequorum.study.remote import GdcSource, Services

    counts = read_gdc(GdcSource(folder=folder), Services()).values
    seconds = time.perf_counter() - start
    size = sum(path.stat().st_size for path in folder.iterdir())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(
        f"{counts.shape[0]:,} genes x {counts.shape[1]} files ({size / 1e9:.2f} GB): "
        f"{seconds:.1f} s, {time.process_time():.1f} s of CPU, peak memory {peak / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        read_cart(Path(sys.argv[1]))
    else:
        with TemporaryDirectory() as scratch:
            write_cart(Path(scratch))
            # A new process, so that its peak memory and imports are the reader's alone.
            subprocess.run([sys.executable, __file__, scratch], check=True)
