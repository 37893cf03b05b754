PYTHON ?= python3
BIN := .venv/bin
# In the environment, the pins also reach the tools that pip builds with. Some pinned versions have no wheel for an
# Intel Mac or an older macOS, so a Mac takes the newest versions that have one.
ifneq ($(shell uname),Darwin)
PINS := PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt
endif
INSTALL := $(PINS) $(BIN)/python -m pip install --disable-pip-version-check --prefer-binary

.PHONY: run test bench lint pins

run: .venv/.installed
	$(BIN)/retinaid demo

# A process for each core, so BLAS keeps to one thread. Work stealing leaves neighbors, which share eyes, together.
test: .venv/.installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

bench: .venv/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest tests/benchmarks -o faulthandler_timeout=0

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

pins: .venv/.installed-dev
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "RetinaID needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch .venv/.installed $@
