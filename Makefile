PYTHON ?= python3
WAREHOUSE ?= pollhouse.duckdb
BIN := .venv/bin
UV := build/uv/bin/uv
LINK_TREE := build/types
# With one test process per core, more threads for linear algebra would only contend.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
# Tests start many processes, each of which would otherwise compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install test test-fast lint link-tree docs figures constraints

demo: install
	$(BIN)/pollhouse refresh --sample

install: .venv/installed

# Any Python can run uv. This runs outside the checkout, where pyenv ignores .python-version.
$(UV):
	cd / && $(PYTHON) -m venv "$(CURDIR)/build/uv"
	build/uv/bin/pip install --quiet --constraint constraints.txt uv

# uv finds or downloads the Python in .python-version.
.venv/installed: pyproject.toml constraints.txt .python-version | $(UV)
	$(UV) venv --quiet --clear .venv
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@

test: install
	$(PYTEST) --cov

test-fast: install
	$(PYTEST) -m "not slow"

lint: install link-tree
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=$(LINK_TREE) $(BIN)/mypy --package pollhouse
	PYTHONPATH=$(LINK_TREE) $(BIN)/lint-imports --cache-dir build/import-linter
	$(BIN)/sqlfluff lint --processes 2 sql src/pollhouse/report/queries

# mypy and import-linter cannot follow the directory mapping in pyproject.toml, so they get a tree of links.
link-tree:
	rm -rf $(LINK_TREE) && mkdir -p $(LINK_TREE)/pollhouse
	ln -s "$(CURDIR)"/src/pollhouse/* $(foreach name,expectations flows sql tasks warehouse,"$(CURDIR)/$(name)") $(LINK_TREE)/pollhouse

docs: install
	$(BIN)/python -m docs.data_dictionary

figures: install
	$(BIN)/python -m docs.figures $(WAREHOUSE)

constraints: | $(UV)
	echo uv | $(UV) pip compile --quiet --upgrade --universal --no-header --no-annotate \
		--extra dev pyproject.toml - --output-file constraints.txt
