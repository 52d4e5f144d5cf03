PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check

.PHONY: help install install-dev run test check format lock test-lowest test-beside check-wheels

help: ## List these commands
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | awk -F ':.*## ' '{printf "  make %-18s %s\n", $$1, $$2}'

install: .venv/.installed ## Create .venv with the upheld command

install-dev: .venv/.installed-dev

.venv/.installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Upheld needs Python 3.11 or later: set PYTHON=")'
	@echo "Installing into .venv, which takes a minute or two the first time..."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(PIP) install --require-hashes -r requirements.txt
	@$(PIP) install --no-deps --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	@$(PIP) install --require-hashes -r requirements-dev.txt
	@touch $@

run: install ## Start the whole stack and verify an example through it
	@exec $(BIN)/upheld up --demo

test: install-dev ## Run the tests, against real Postgres, Redis and the model
	$(BIN)/pytest

check: install-dev ## Lint, type-check and hold the import contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install-dev ## Format the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

UV ?= uv
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate

lock: ## Pin the dependencies again after a change to pyproject.toml (needs uv)
	$(COMPILE) pyproject.toml --extra server --output-file requirements.txt
	$(COMPILE) pyproject.toml --extra server --extra dev --constraints requirements.txt --output-file requirements-dev.txt

# These three need uv. The first two make an environment of their own in SIDE, and run TESTS there.
SIDE ?= .venv-side
TESTS ?= tests
SIDE_INSTALL = $(UV) pip install --quiet --python $(SIDE)
RAG_STACK := torch transformers sentence-transformers langchain langchain-openai llama-index

test-lowest: ## Run the tests with the lowest version of each dependency that pyproject.toml allows
	$(UV) venv --quiet --clear --python $(PYTHON) $(SIDE)
	$(UV) pip compile --quiet --python $(SIDE) --resolution lowest-direct pyproject.toml --extra server -o $(SIDE)/lowest.txt
	$(SIDE_INSTALL) --constraints $(SIDE)/lowest.txt --editable '.[server,dev]'
	$(SIDE)/bin/pytest $(TESTS)

test-beside: ## Run the tests beside transformers, sentence-transformers, LangChain and LlamaIndex
	$(UV) venv --quiet --clear --python $(PYTHON) $(SIDE)
	$(SIDE_INSTALL) --editable '.[server,dev]' $(RAG_STACK)
	$(SIDE)/bin/python -c 'import langchain.agents, llama_index.core, sentence_transformers, transformers'
	$(SIDE)/bin/pytest $(TESTS)

PLATFORMS := x86_64-manylinux_2_34 aarch64-manylinux_2_34 aarch64-apple-darwin

check-wheels: ## Check that each pinned package has a wheel for Linux, ARM Linux, Apple Silicon and Python 3.11 to 3.14
	@status=0; for platform in $(PLATFORMS); do for python in 3.11 3.12 3.13 3.14; do \
	  echo "$$platform, Python $$python"; \
	  MACOSX_DEPLOYMENT_TARGET=15.0 $(UV) pip compile --quiet --no-deps --only-binary :all: \
	    --python-platform $$platform --python-version $$python requirements.txt requirements-dev.txt > /dev/null || status=1; \
	done; done; exit $$status

include $(wildcard *.mk benchmark/*.mk)
