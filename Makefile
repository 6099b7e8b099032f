# Each target sets up what it needs in $(ENV_DIR): see scripts/make_env.sh.
ENV_DIR ?= .env
# The Kyoto corpus, for `bench`: see examples/kyoto_ja_en/README.md.
KYOTO ?= ../shared/kyoto
BIN := $(ENV_DIR)/bin

.PHONY: demo test lint bench

demo: $(ENV_DIR)/ready
	@$(BIN)/python examples/demo.py

test: $(ENV_DIR)/ready
	$(BIN)/python -m pytest $(PYTEST_ARGS)

lint: $(ENV_DIR)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	git ls-files -z '*.sh' .ci/run | xargs -0 $(BIN)/shellcheck

bench: $(ENV_DIR)/ready
	$(BIN)/python -m pip install --quiet --requirement requirements/benchmarks.txt
	$(BIN)/python -m benchmarks.speed "$(KYOTO)" $(BENCH_ARGS)

$(ENV_DIR)/ready: setup.py scripts/make_env.sh $(wildcard requirements/*.txt)
	scripts/make_env.sh $(ENV_DIR)
	touch $@
