# Every target sets up what it needs in $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The release that retag is tested with. Install another build into $(VENV) first to use that.
TORCH ?= torch==2.13.0

WORK ?= work
DATA ?= sample_data
ifeq ($(DATA),sample_data)
TRUTH ?= sample_data/truth.csv
OPTIONS ?= --tags sample_data/tags.csv --min-uses 10
endif
TRUTH ?= $(DATA)/annotations
BENCHMARKS ?= graphs extract learning library pixels runtimes review catalogs update tidy coco scale approximate

.PHONY: install develop demo test programs lint bench fit data reproduce release

# All that one's own photos need. It has no torch.
install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[photos]'
	touch $@

develop: $(VENV)/.developing

$(VENV)/.developing: $(VENV)/.installed
	$(BIN)/pip show --quiet torch 2>/dev/null || $(BIN)/pip install --quiet '$(TORCH)'
	$(BIN)/pip install --quiet --editable '.[deep,photos,cluster,dev]'
	touch $@

demo: install
	$(BIN)/retag run sample_data --tags sample_data/tags.csv --work $(WORK)/demo --preset best
	$(BIN)/retag evaluate --work $(WORK)/demo --truth sample_data/truth.csv

test: develop
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

# With the real darktable and digiKam. Needs Debian's darktable, digikam, xvfb, xdotool and dbus.
PROGRAMS ?= darktable digikam
programs: develop
	RETAG_TEST_PROGRAMS='$(PROGRAMS)' $(BIN)/pytest --quiet tests/programs

lint: develop
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: develop
	$(BIN)/pip install --quiet --editable '.[bench]'
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

# Fits the default scorer on a folder of labelled collections: see docs/accuracy.md.
COLLECTIONS ?= collections
SCORER ?= retag/methods/learning/scorer.json
fit: develop
	$(BIN)/python -m fitting.scorer '$(COLLECTIONS)' --work '$(WORK)/fit' \
		--out '$(SCORER)' --held-out '$(WORK)/held-out'

data: install
	$(BIN)/retag download data

# The checks that are too slow for every commit.
release: develop reproduce
	VENV='$(VENV)' bash .ci/release

reproduce: install
	$(BIN)/retag reproduce '$(DATA)' --work '$(WORK)/reproduce' --truth '$(TRUTH)' $(OPTIONS)
