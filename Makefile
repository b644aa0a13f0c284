PYTHON ?= python3
BIN := .venv/bin
TOO_OLD := sys.version_info < (3, 11)
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: figures test test-napari lint notebooks export records successor benchmark docs lab

## Rebuild figures/ from the packaged records and weights. No data set is used.
figures: .venv/.package
	BLASTONB_DATA= $(BIN)/blastonb reproduce --out figures
	$(BIN)/python -c 'import pathlib, blastonb.tables.readme as r; p = pathlib.Path("README.md"); p.write_bytes(r.with_current_tables(p.read_bytes().decode()).encode())'

## All that CI runs, but for the plug-in's tests. Tests on the real images run when BLASTONB_DATA is set.
test: lint notebooks
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup --ignore tests/test_napari.py

## The plug-in's tests, in a process of their own, since a window and training do not mix.
## Without a screen: xvfb-run make test-napari
test-napari: .venv/.napari
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/test_napari.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# pytest runs nbs/papers, through papermill.
notebooks: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/nbdev-test --n-workers 2 --skip-folder-re '^([_.]|papers)'

## Write blastonb/ from the notebooks.
export: .venv/.dev
	$(BIN)/ruff format nbs
	$(BIN)/nbdev-clean
	$(BIN)/nbdev-export

## Train each run of the tables that has no packaged record yet. Needs BLASTONB_DATA; resumes by itself.
PROFILE ?= cpu
records: .venv/.dev
	for run in $$($(BIN)/python -c 'from blastonb.settings import Experiments; print(*Experiments().tabled_runs())'); do \
		folder=blastonb/assets/runs/$(PROFILE)/$$run; \
		test -f $$folder/record.json || $(BIN)/blastonb train $$run --profile $(PROFILE) --out $$folder || exit; \
	done
	$(BIN)/python -c 'import os; from blastonb.files import asset; from blastonb.reproduction.reproduce import complete_records; complete_records(asset("runs/$(PROFILE)"), os.environ["BLASTONB_DATA"])'

## Train a candidate for the default model in runs/polarnet3, and judge it. It resumes if stopped.
successor: .venv/.dev
	$(BIN)/blastonb train polarnet3 --profile cpu --out runs/polarnet3
	$(BIN)/python -c 'import os; from blastonb.runs.succession import judge; print(judge("runs/polarnet3", os.environ["BLASTONB_DATA"]).to_string())'

## Open JupyterLab on the tour.
lab: .venv/.lab
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab nbs/index.ipynb --ServerApp.root_dir=. $(LAB_OPTIONS)

## Build the site in _docs/. The pages keep their places relative to each other, so the same links work there and here.
docs: .venv/.dev
	@command -v quarto >/dev/null || { echo "The site needs Quarto: see docs/developing.md."; exit 1; }
	$(BIN)/python -c 'from nbdev.serve import proc_nbs; proc_nbs(force=True, n_workers=0)'
	rm -rf _proc/guides/*results .site _docs && mkdir .site && mv _proc .site/nbs
	cp -R docs figures CHANGELOG.md CITATION.cff LICENSE settings.ini docs/_quarto.yml .site && cp README.md .site/index.md
	mkdir -p .site/blastonb/assets/sample && cp blastonb/assets/sample/LICENSE .site/blastonb/assets/sample
	rm .site/figures/index.html .site/docs/_quarto.yml
	$(BIN)/jupyter execute --inplace .site/nbs/reference.ipynb
	quarto render .site
	mv .site/_site _docs
	@# Quarto adds two scripts from another host to each page with a pandas table, which needs neither.
	find _docs -name '*.html' -exec perl -0pi -e 's#<script[^>]* src="https?://.*?</script>|<script[^>]*>define\(.jquery.*?</script>##gs' {} +

benchmark: .venv/.dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/default.py
	$(BIN)/python benchmarks/folder.py
	$(BIN)/python benchmarks/planes.py
	$(BIN)/python benchmarks/interface.py
	$(BIN)/python benchmarks/archive.py
	$(BIN)/python benchmarks/winograd.py
	ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 MKL_ENABLE_INSTRUCTIONS=AVX2 $(BIN)/python benchmarks/winograd.py

.venv/.package: pyproject.toml
	@if test -e .venv/pyvenv.cfg && ! $(BIN)/python -c 'import sys, pip; sys.exit($(TOO_OLD))' 2>/dev/null; then rm -r .venv; fi
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit($(TOO_OLD))' || { \
		echo "blastonb needs Python 3.11 or later, and $(PYTHON) is not. Name another: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.lab: .venv/.package
	$(BIN)/python -m pip install --quiet --editable '.[lab]'
	touch $@

.venv/.napari: .venv/.dev
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[napari]'
	touch $@

.venv/.dev: .venv/.package
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
