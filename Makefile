PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet -c constraints.txt
PLUGINS := plugins/video plugins/social
PROJECTS := constraints.txt pyproject.toml $(PLUGINS:=/pyproject.toml)

EVERYTHING := -e ".[test,text,vision,lexicon,dask]" $(PLUGINS:%=-e %)
# One thread for each worker, so that the workers do not fight over the cores.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
PYTEST := pytest -n auto --maxprocesses 4 --dist loadfile
PIN_LOWER_BOUNDS := grep -ohE '"[a-z][^" ]*>=[0-9.]+"' $(filter %.toml,$(PROJECTS)) \
	| grep -v -e skground -e hatchling | sed -E 's/"|\[.*\]//g; s/>=/==/'

.PHONY: demo test pytest test-lowest test-newest lint clean

demo: $(VENV)/.core
	$(BIN)/skground demo

# mypy uses one core, so it runs beside the tests.
test: $(VENV)/.test
	$(MAKE) --jobs 2 --output-sync --no-print-directory lint pytest

pytest: $(VENV)/.test $(VENV)/.tagger $(VENV)/.gensim
	$(ONE_THREAD) $(BIN)/$(PYTEST)

# Each dependency at the lower bound that we state for it, or at its newest release.
test-lowest test-newest: test-%: | $(BIN)/uv
	$(PYTHON) -m venv --clear $(VENV)-$*
	$(if $(filter lowest,$*),$(PIN_LOWER_BOUNDS),true) > $(VENV)-$*/pins.txt
	$(BIN)/uv pip install --quiet -p $(VENV)-$* -c $(VENV)-$*/pins.txt $(EVERYTHING)
	$(ONE_THREAD) $(VENV)-$*/bin/$(PYTEST)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) $(VENV)-lowest $(VENV)-newest

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(VENV)/.core: $(PROJECTS) | $(BIN)/uv
	$(INSTALL) -p $(VENV) --compile-bytecode -e .
	touch $@

# uv would compile the packages' own tests too. Some of their files are not valid Python.
$(VENV)/.test: $(PROJECTS) | $(BIN)/uv
	$(INSTALL) -p $(VENV) $(EVERYTHING)
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib || true
	touch $@ $(VENV)/.core

# gensim has no build for Python 3.14 or later, so the tests that check against it run it in 3.13.
$(VENV)/.gensim: | $(BIN)/uv
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet -p $(abspath $(VENV)/gensim) -c conda-forge python=3.13
	$(INSTALL) -p $(VENV)/gensim/bin/python gensim
	touch $@
endif

# spaCy's models are not on PyPI. Without micromamba, the tests that tag text skip.
$(VENV)/.tagger: | $(BIN)/uv
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --no-deps -p $(abspath $(VENV)/tagger) -c conda-forge \
		spacy-model-en_core_web_sm
	echo $(abspath $(VENV)/tagger) > $$(echo $(VENV)/lib/python3*/site-packages)/tagger.pth
	touch $@
endif
