PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint coverage test-hosts bench docs clean

demo: $(VENV)/.installed
	$(BIN)/sayso demo

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

coverage: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n auto --cov=sayso --cov-report=term:skip-covered

test-hosts: $(VENV)/.dev
	scripts/install-hosts.sh
	$(BIN)/python -m pytest -q -m real_hosts tests/real_hosts

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/run.py

docs: $(VENV)/.installed
	$(BIN)/python scripts/generate_docs.py

clean:
	rm -rf $(VENV) .tools dist

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@
