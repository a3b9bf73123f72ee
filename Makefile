PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo serve test test-services check

demo: $(INSTALLED)
	$(BIN)/linkcast demo

serve: $(INSTALLED)
	$(BIN)/linkcast serve

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Needs PostgreSQL, Redis, Chromium, Firefox, geckodriver, docker-compose and root; .ci/run installs them.
test-services: $(INSTALLED)
	$(BIN)/pytest -m services

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable ".[dev]"
	mkdir -p .venv/names
	for name in app worker migrations; do ln -sfn ../../$$name .venv/names/linkcast_$$name; done
	touch $@
