PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test gpu-test setup rehearsal verify docs paper explainer lint lint-web

run: $(READY)
	$(BIN)/graybox run --config quick

# Three processes on two cores, since the tests of Slurm and of retries mostly wait.
test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadgroup

# Parity and speed on a CUDA GPU, with random weights. ARGS=--cpu runs the same code, small, without one.
gpu-test: $(READY)
	$(BIN)/python benchmarks/gpu_check.py $(ARGS)

# config/cluster.yaml with tiny models on a one-node Slurm. It needs root. Set DATA, or TESTS for a part.
rehearsal: $(READY)
	slurm=$$(mktemp -d) && trap 'slurm/one-node stop $$slurm; rm -r $$slurm' EXIT && slurm/one-node start $$slurm 4 && \
	slurm/one-node run $$slurm $(BIN)/python tests/rehearsal.py runs/rehearsal $(DATA:%=--data %) --tests $(TESTS)

verify: $(READY)
	$(BIN)/graybox verify
	$(BIN)/graybox record --check docs/record.md
	$(BIN)/graybox audit-numbers README.md docs paper

docs: $(READY)
	$(BIN)/graybox audit-numbers README.md docs
	$(BIN)/mkdocs build
	@echo "To read and search the manual: $(BIN)/python -m http.server -b 127.0.0.1 -d build/docs"

paper: $(READY)
	$(BIN)/snakemake paper --config workdir=runs/paper --quiet rules host reason
	cp paper/build/figures/headline.svg docs/img/tests.svg
	@echo "The paper is paper/build/paper.pdf"

explainer: $(READY)
	$(BIN)/snakemake --snakefile site/explainer/Snakefile --quiet rules host reason
	@echo "The video is site/explainer/build/explainer.mp4"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint --config workdir=runs/lint
	$(BIN)/mypy
	$(BIN)/lint-imports

# For those who change the pages. Nothing else needs Node.
lint-web: node_modules/.package-lock.json
	npm run --silent lint

node_modules/.package-lock.json: package.json package-lock.json
	npm ci

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Grey Box needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PIP_OPTIONS) --constraint constraints.txt --editable ".[dev]"
	touch $@
