PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Libraries that start a thread for each core would slow the test workers, which already fill the cores.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 NUMBA_NUM_THREADS=1
# XGBoost's CUDA build, over the CPU one. One GPU needs none of the NVIDIA libraries that it asks for.
GPU_XGBOOST := $(BIN)/python -m pip install --quiet --force-reinstall --no-deps --constraint constraints.txt xgboost

export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: run test lint bench results-doc reference install gpu-xgboost pins

# Further arguments go in ARGS, as in: make run ARGS="--configfile config/full.yaml"
run: $(INSTALLED)
	$(BIN)/snakemake --logger priortab --cores 8 $(ARGS)

test: $(INSTALLED)
	$(ONE_THREAD) $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadgroup $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check . .ci/write-pins
	$(BIN)/ruff format --check . .ci/write-pins
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && $(BIN)/snakemake --lint --directory "$$folder"

bench: $(INSTALLED)
	$(BIN)/python benchmarks/run.py $(ARGS)

results-doc: $(INSTALLED)
	$(BIN)/python benchmarks/results_page.py results

reference: $(INSTALLED)
	$(BIN)/python docs/make_reference.py

install: $(INSTALLED)

gpu-xgboost: $(INSTALLED)
	$(GPU_XGBOOST)

pins:
	$(BIN)/python .ci/write-pins

# pip installs torch, so that the build which pip is set up to find is the one used; uv then adds the rest.
# Every job starts a new interpreter, so all is byte-compiled now, even where Python may not write bytecode.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("priortab needs Python 3.11 or newer; name one, as in: make run PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt torch uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[paper,dev]'
	if nvidia-smi -L >/dev/null 2>&1; then $(GPU_XGBOOST); fi
	$(BIN)/python -m compileall -q src
	touch $@
