PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/installed
SPEED := results/reference/speed
UV := $(BIN)/uv --system-certs

.PHONY: demo test deployments lint format ship docs speed setup pins

demo: $(INSTALLED)
	@$(BIN)/snakemake --cores $(CORES) --config scale=demo

# With a test process on every core, BLAS's threads would only spin.
test: lint
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist worksteal

deployments: demo
	$(BIN)/pytest -m deployment --durations=0

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy benchmarks
	$(BIN)/snakefmt --check Snakefile rules workflow

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile rules workflow

ship: $(INSTALLED)
	$(BIN)/python -m circakit.workflow.ship
	$(BIN)/python -m circakit.workflow.documents

docs: $(INSTALLED)
	$(BIN)/python -m circakit.workflow.documents

# One at a time, on an idle machine.
speed: $(INSTALLED)
	mkdir -p $(SPEED)
	set -e; for name in commands detect compare period geo networks training; do \
		$(BIN)/python benchmarks/$$name.py $(SPEED)/$$name.tsv; \
	done
	$(BIN)/python -m circakit.workflow.documents

setup: $(INSTALLED)

pins: $(INSTALLED)
	$(UV) pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make pins" -o requirements.txt pyproject.toml
	$(BIN)/python envs/pin.py

# Without compiled bytecode, every training job spends seconds more importing TensorFlow.
$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("circakit needs Python 3.11 or later: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv==0.14.0
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	$(BIN)/python -m compileall -q lib
	touch $@
