# Each target does its own set-up, in .venv. It needs Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# Tests start Sentinel many times; with this set, as container images often do, each start compiles it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test simulations processes e2e real-models image lint exports

demo: .venv/.runtime
	$(BIN)/sentinel demo

# The tiers are markers, which pyproject.toml describes. Tests that mostly wait get more workers than there are cores.
test: .venv/.dev
	$(BIN)/pytest -m 'not simulation and not processes' --numprocesses 2 --dist worksteal

simulations: .venv/.dev
	$(BIN)/pytest -m simulation --timeout 840 --numprocesses 2 --dist worksteal

processes: .venv/.dev
	$(BIN)/pytest -m 'processes and not simulation' --numprocesses 3 --dist worksteal

e2e: .venv/.dev
	$(BIN)/pytest tests/e2e -m 'not real_model' --timeout 840 --numprocesses 2 --dist loadfile

real-models: .venv/.dev
	$(BIN)/pytest tests/e2e -m real_model --timeout 840 --numprocesses 3 --dist worksteal --durations 5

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
