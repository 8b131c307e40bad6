# Both `make demo` and `make test` start from a machine that has only Python 3.11 or later.
PYTHON ?= python3
DATA ?= ../shared/data
CORES ?= $(shell getconf _NPROCESSORS_ONLN)
BIN := .venv/bin
UV := .venv/uv/bin/uv

.PHONY: install demo test lint luad bench bench-panels docs

install: .venv/installed

$(UV):
	$(PYTHON) -m venv .venv
	$(PYTHON) -m venv .venv/uv
	.venv/uv/bin/python -m pip install --quiet uv

.venv/installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --quiet --python $(BIN)/python
	touch $@

demo: install
	$(BIN)/python -m compileall -q src
	$(BIN)/genequorum demo --out demo

test: install
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(abspath $(BIN)):$$PATH" snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

luad: install
	@echo "This downloads about 2.5 GB from the GDC, once, then computes for about 20 minutes on 2 cores."
	$(BIN)/snakemake --cores $(CORES) --config normalise='{engine: builtin}'

bench: $(UV)
	UV_PROJECT_ENVIRONMENT=.venv-bench $(UV) run --locked --group bench python benchmarks/peers.py $(DATA)

bench-panels: $(UV)
	UV_PROJECT_ENVIRONMENT=.venv-bench $(UV) run --locked --group bench python benchmarks/panels.py $(DATA)

docs: install
	$(BIN)/python -m genequorum.study.reference > docs/study-file.md
