# Both `make demo` and `make test` start from a machine that has only Python 3.11 or later.
PYTHON ?= python3
DATA ?= ../shared/data
CORES ?= $(shell getconf _NPROCESSORS_ONLN)
BIN := .venv/bin
UV := .venv/uv/bin/uv

.PHONY: install demo test test-lowest lint luad bench bench-panels docs

install: .venv/installed

$(UV):
	$(PYTHON) -m venv .venv
	$(PYTHON) -m venv .venv/uv
	.venv/uv/bin/python -m pip install --quiet uv

# The release of rpy2 follows the installed R.
.venv/installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --quiet --python $(BIN)/python
	$(UV) pip install --quiet --python $(BIN)/python "$$($(BIN)/python -m genequorum.rsession)"
	touch $@

demo: install
	$(BIN)/python -m compileall -q src
	$(BIN)/genequorum demo --out demo

test: install
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

# The oldest releases that pyproject.toml allows, under tests that reach every library.
LOWEST_TESTS ?= $(addprefix tests/,test_dependencies.py api enrich evaluate inference normalise \
	remote source workflow/test_deployments.py workflow/test_slurm.py)
test-lowest: | $(UV)
	$(UV) venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(UV) pip compile --quiet --python .venv/lowest --resolution lowest-direct --extra r \
		pyproject.toml --output-file .venv/lowest/pins.txt
	$(UV) pip install --quiet --python .venv/lowest --constraints .venv/lowest/pins.txt \
		--editable . --group dev
	.venv/lowest/bin/pytest $(LOWEST_TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(abspath $(BIN)):$$PATH" snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

luad: install
	@echo "This downloads about 2.5 GB from the GDC, once, then computes for about 8 minutes on 2 cores."
	$(BIN)/snakemake --cores $(CORES) --config normalise='{engine: builtin}'

bench: $(UV)
	UV_PROJECT_ENVIRONMENT=.venv-bench $(UV) run --locked --group bench python benchmarks/peers.py $(DATA)

bench-panels: $(UV)
	UV_PROJECT_ENVIRONMENT=.venv-bench $(UV) run --locked --group bench python benchmarks/panels.py $(DATA)

docs: install
	$(BIN)/python -m genequorum.study.reference > docs/study-file.md
