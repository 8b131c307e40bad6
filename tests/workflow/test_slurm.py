"""The workflow on a private single-node Slurm."""

import pytest
from running import BIN, call, headlines, write_study

CANCEL_ONE_JOB = """
"$@" & run=$!
until job=$(squeue -h -t RUNNING -o %i | head -n 1) && [ -n "$job" ]; do sleep 0.1; done
scancel "$job"
wait "$run"
"""


@pytest.mark.needs_slurm
@pytest.mark.xdist_group("reference")
def test_slurm_retries_a_cancelled_job_and_gives_the_local_tables(tmp_path, shared, reference):
    cluster = ["--profile", "slurm", "--default-resources", "slurm_partition=main"]
    # This cluster keeps no accounts and is slow to purge jobs. A real one may be neither.
    own = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "1"]
    quick = [*own, "--seconds-between-status-checks", "1"]
    command = [BIN / "genequorum", "run", write_study(tmp_path), "--", *cluster, *quick]
    said = call(
        shared.parent / "with-slurm", "bash", "-c", CANCEL_ONE_JOB, "-", *command, cwd=tmp_path
    )
    assert "CANCELLED" in said
    assert "Trying to restart job" in said
    assert headlines(tmp_path / "results") == headlines(reference)
