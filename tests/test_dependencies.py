"""What we declare of our libraries is true. `make test-lowest` runs this on the oldest of each."""

import importlib
import subprocess
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML
from running import ROOT, genequorum

from genequorum import rsession
from genequorum.errors import InputError

DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]


def test_every_library_imports():
    unseen = {Requirement(own).name for own in DECLARED}
    for module, distributions in packages_distributions().items():
        ours = unseen & set(map(canonicalize_name, distributions))
        if ours and module.isidentifier() and not module.startswith(("_", "test", "benchmarks")):
            # statsmodels loads nothing until its API is asked for.
            importlib.import_module("statsmodels.api" if module == "statsmodels" else module)
            unseen -= ours
    assert not unseen


def test_help():
    assert "--transcripts" in genequorum("predict", "--help")


def test_the_slurm_plugin_accepts_the_profile_which_leaves_status_checks_to_it():
    from snakemake.cli import parse_args

    profile = ROOT / "profiles" / "slurm"
    settings = YAML().load(profile / "config.yaml")
    assert parse_args(["--profile", str(profile)])[1].executor == "slurm"
    assert not [name for name in settings if name.startswith("slurm-")]


def test_gseapy_gives_the_odds_ratio_with_a_half_added_to_each_cell():
    import gseapy

    genes = [f"G{number}" for number in range(100)]
    found = gseapy.enrich(genes[4:16], {"set": genes[:10]}, background=genes, outdir=None)
    assert found.results["Odds Ratio"][0] == pytest.approx(6.5 * 84.5 / (6.5 * 4.5))


@pytest.mark.parametrize(
    ("r", "fits", "misfits"),
    [("4.2.2", "3.6.5", "3.6.6"), ("4.5.1", "3.6.7", "3.5.17"), ("4.6.0", "3.6.7", "3.6.5")],
)
def test_rpy2_follows_r(r, fits, misfits):
    wanted = Requirement(rsession.rpy2_for(r)).specifier
    assert fits in wanted
    assert misfits not in wanted


def test_an_rpy2_that_is_too_new_for_r_is_named_with_its_remedy(monkeypatch):
    monkeypatch.setattr(rsession, "version", lambda name: "3.6.7")
    rsession.require_rpy2("4.5.0")
    with pytest.raises(InputError, match=r"(?s)too new for R 4\.2\.2.*pip install .*<3\.6\.6"):
        rsession.require_rpy2("4.2.2")


@pytest.mark.needs_r
def test_the_probe_reads_the_release_of_r():
    said = subprocess.run(["R", "--version"], capture_output=True, text=True).stdout
    assert rsession.probe_r(["edgeR", "absent"]) == (said.split()[2], ["absent"])
