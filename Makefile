PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PLUGINS := plugins/video plugins/social
PROJECTS := constraints.txt pyproject.toml $(PLUGINS:=/pyproject.toml)

EVERYTHING := -e ".[test,text,vision,lexicon,dask]" $(PLUGINS:%=-e %)
# One thread for each worker, so that the workers do not fight over the cores.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
PYTEST := pytest -n auto --maxprocesses 4 --dist loadfile
PIN_LOWER_BOUNDS := grep -ohE '"[a-z][^" ]*>=[0-9.]+"' $(filter %.toml,$(PROJECTS)) \
	| grep -v -e skground -e hatchling | sed -E 's/"|\[.*\]//g; s/>=/==/'

.PHONY: demo test test-lowest test-newest lint clean

demo: $(VENV)/.core
	$(BIN)/skground demo

test: lint $(VENV)/.tagger
	$(ONE_THREAD) $(BIN)/$(PYTEST)

# Each dependency at the lower bound that we state for it, or at its newest release. The newest
# need a recent Python: make test-newest PYTHON=python3.13
test-lowest test-newest: test-%:
	$(PYTHON) -m venv --clear $(VENV)-$*
	$(VENV)-$*/bin/python -m pip install --quiet uv
	$(if $(filter lowest,$*),$(PIN_LOWER_BOUNDS),true) > $(VENV)-$*/pins.txt
	$(VENV)-$*/bin/uv pip install --quiet -p $(VENV)-$* -c $(VENV)-$*/pins.txt $(EVERYTHING)
	$(ONE_THREAD) $(VENV)-$*/bin/$(PYTEST)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) $(VENV)-lowest $(VENV)-newest

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: $(PROJECTS) | $(BIN)/python
	$(INSTALL) -e .
	touch $@

# pip would compile on one core, the packages' own tests too. Files for a newer Python do not compile.
$(VENV)/.test: $(PROJECTS) | $(BIN)/python
	$(INSTALL) --no-compile $(EVERYTHING)
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib || true
	touch $@ $(VENV)/.core

# spaCy's models are not on PyPI. Without micromamba, the tests that tag text skip.
$(VENV)/.tagger: | $(BIN)/python
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --no-deps -p $(abspath $(VENV)/tagger) -c conda-forge \
		spacy-model-en_core_web_sm
	echo $(abspath $(VENV)/tagger) > $$(echo $(VENV)/lib/python3*/site-packages)/tagger.pth
	touch $@
endif
