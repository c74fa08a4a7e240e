# Each target does its own set-up, in .venv. It needs Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# Tests start Sentinel many times; with this set, as container images often do, each start compiles it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test simulations e2e image lint exports

demo: .venv/.runtime
	$(BIN)/sentinel demo

# The whole monitor for hours of virtual time: too slow for every edit.
SIMULATIONS := tests/app/test_default_rules.py $(patsubst %,tests/monitor/test_%.py,paging random_faults scheduling what_a_call_was)

test: .venv/.dev
	$(BIN)/pytest $(SIMULATIONS:%=--ignore %) --numprocesses 2 --dist loadfile

simulations: .venv/.dev
	$(BIN)/pytest $(SIMULATIONS) --numprocesses 2 --dist worksteal

# A real model takes every core, so its tests run alone.
REAL_MODELS := tests/e2e/test_ollama.py tests/e2e/test_real_model.py

e2e: .venv/.dev
	$(BIN)/pytest tests/e2e $(REAL_MODELS:%=--ignore %) --timeout 840 --numprocesses 3 --dist loadfile
	$(BIN)/pytest $(REAL_MODELS) --timeout 840 --durations 5

# Builds the image and runs the demo in it. It takes minutes, and needs root, buildah and debootstrap.
image:
	tests/e2e/image-check

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the committed files that are generated from the rules and the code.
exports: .venv/.runtime
	$(BIN)/sentinel rules export --format prometheus > rules/prometheus.yaml
	$(BIN)/sentinel rules export --format operator > deploy/kubernetes/alerts/prometheusrule.yaml
	$(BIN)/sentinel rules export --format grafana > grafana/provisioning/alerting/rules.yaml
	{ printf '# Written by `make exports` from rules/notification.tmpl.\napiVersion: 1\n'; \
	  printf 'templates:\n  - orgId: 1\n    name: sentinel\n    template: |\n'; \
	  sed 's/^./      &/' rules/notification.tmpl; } > grafana/provisioning/alerting/template.yaml
	$(BIN)/python -m grafana.dashboard > grafana/dashboards/sentinel.json
	$(BIN)/python -m tools.docgen
	$(BIN)/python -m grafana.configmap > deploy/kubernetes/dashboard/configmap.yaml
	$(BIN)/sentinel schema rules > rules/rules.schema.json
	$(BIN)/sentinel schema config > rules/config.schema.json

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Sentinel needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.runtime
