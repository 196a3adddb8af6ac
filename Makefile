PYTHON ?= python3
VENV := .venv/bin
QGIS := scripts/with_qgis

.PHONY: setup demo zip test lint bench translations reference

setup: .qgis/ready

.venv/ready: requirements.txt requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(VENV)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -r requirements-dev.txt
	touch $@

# The plugin's own check also compiles the kriging kernels.
.qgis/ready: .venv/ready
	$(VENV)/python scripts/install_qgis.py
	mkdir -p .qgis/plugins
	ln -sfn ../.. .qgis/plugins/orescope_qgis
	$(VENV)/python -m pip install --quiet --disable-pip-version-check --upgrade --target .qgis/pytest -c requirements-dev.txt pytest pytest-xdist
	SETTING_UP=1 $(QGIS) qgis_process plugins enable orescope_qgis >/dev/null 2>&1 || true # if enabled before
	SETTING_UP=1 $(QGIS) qgis_process run orescope:setupengine >/dev/null
	touch $@

demo: setup
	$(QGIS) python3 scripts/demo.py demo

zip:
	$(PYTHON) scripts/build_zip.py dist/orescope_qgis.zip

translations: setup
	$(QGIS) python3 scripts/build_translations.py

reference: setup
	$(QGIS) python3 scripts/build_reference.py

test: setup
	$(VENV)/python -m pytest --quiet --numprocesses 2
	PYTHONPATH=.qgis/pytest:scripts $(QGIS) python3 -m pytest --quiet --numprocesses 2 --dist worksteal tests/plugin

lint: setup
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	$(VENV)/mypy orescope
	cd .qgis/plugins && ../../$(VENV)/mypy --config-file ../../pyproject.toml -m orescope_qgis.plugin -p orescope_qgis.algorithms -p orescope_qgis.bridge -p orescope_qgis.ui

bench: setup
	for name in benchmarks/[a-z]*.py; do PYTHONPATH=. $(VENV)/python $$name || exit 1; done
