# Each target sets up the environment that it needs, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST ?= $(VENV)/lowest

.PHONY: run ui test test-lowest lint bench dictionary pins

run: $(VENV)/.product
	$(BIN)/netassets run

ui: $(VENV)/.product
	$(BIN)/netassets ui

# The test processes share the cores, where threads of linear algebra would only wait for each other.
test: $(VENV)/.dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# The tests again, in an environment of their own with each library at the lowest version that is allowed.
# The test tools are installed apart, as they have no lower bounds. TESTS picks some of the tests.
test-lowest: $(VENV)/.dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable '.[cluster,h5ad,r]'
	$(BIN)/uv pip install --quiet --python $(LOWEST) hatchling hypothesis ipykernel nbclient pip playwright pytest websockets
	$(LOWEST)/bin/pytest $(TESTS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# BENCH picks some of the benchmarks, and BENCH=--write puts the figures into docs/speed.md.
bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(BENCH)

dictionary: $(VENV)/.product
	$(BIN)/python -m netassets.schema.dictionary > docs/data-dictionary.md

pins: $(VENV)/.dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("netassets needs Python 3.11 to 3.14: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing netassets and its libraries. This takes a minute or two."
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/.product
