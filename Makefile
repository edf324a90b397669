PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Tests and benchmarks read the published data sets from here where it exists, and skip them where not.
ifneq ($(wildcard ../shared/datasets),)
export CDM_DATA_DIR ?= $(abspath ../shared/datasets)
endif
# Without bytecode on disk, every command that a test starts is several times slower.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow lint smoke performance

run: $(VENV)/.installed  ## diagnose the demo exam; ARGS="model=irt" passes settings
	$(BIN)/cdm train $(ARGS)

test: $(VENV)/.dev-installed
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-slow: $(VENV)/.dev-installed  ## statistical checks, published data sets and launchers
	$(BIN)/pytest -n auto --dist worksteal -m slow

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

smoke: $(VENV)/.installed  ## every model on the demo exam, against stored tolerances
	$(BIN)/cdm benchmark experiment=smoke

performance: $(VENV)/.installed  ## the tables in docs/performance.md
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "cdm needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
