# `make lint` checks what changed since it last passed; `make format` rewrites the C files.
LINT_PACKAGES := clang-format clang-tidy shellcheck pyflakes3 $(if $(shell command -v npm),,npm)
NODE_PACKAGES := eslint@9.17.0 @eslint/js@9.17.0 globals@15.14.0 typescript@5.7.2
NODE_MODULES := $(abspath $(BUILD)/node/node_modules)
PAGE_SCRIPTS := $(wildcard src/formats/reports/web/page/*.js)
# The workloads in tests/programs misbehave on purpose, so they are only formatted.
TIDY_SOURCES := $(SOURCES) $(wildcard tests/unit/*.c tests/fuzz/*.c)
C_FILES = $(shell find src tests bench -name '*.[ch]' -o -name '*.cpp' 2>/dev/null)
scripts_in = $(shell grep -rlIE '^#!.*$(1)$$' .ci scripts tests bench 2>/dev/null)
PYTHON_FILES = $(sort $(call scripts_in,python3) $(shell find scripts tests bench -name '*.py' 2>/dev/null))

.PHONY: lint lint-layers lint-page format

$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	@clang-tidy --quiet $< -- $(PROJECT_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

$(NODE_MODULES)/.installed: mk/lint.mk
	@npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(BUILD)/node $(NODE_PACKAGES)
	@touch $@

lint-layers: $(OBJECTS)
	@scripts/check-layers . $^

lint-page: $(NODE_MODULES)/.installed
	@NODE_PATH=$(NODE_MODULES) $(NODE_MODULES)/.bin/eslint --max-warnings 0 $(PAGE_SCRIPTS)
	@$(NODE_MODULES)/.bin/tsc --checkJs --noEmit --target es2023 --module es2022 --noImplicitAny --typeRoots $(BUILD)/node/none $(PAGE_SCRIPTS)

lint: lint-layers lint-page $(TIDY_SOURCES:%.c=$(BUILD)/%.tidy)
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck $(call scripts_in,sh)
	@pyflakes3 $(PYTHON_FILES)

format:
	@clang-format -i $(C_FILES)
