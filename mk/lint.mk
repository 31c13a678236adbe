# `make lint` checks what changed since it last passed; `make format` rewrites the C files.
LINT_PACKAGES := clang-format clang-tidy shellcheck pyflakes3
# The workloads in tests/programs misbehave on purpose, so they are only formatted.
TIDY_SOURCES := $(SOURCES) $(wildcard tests/unit/*.c tests/fuzz/*.c)
C_FILES = $(shell find src tests bench -name '*.[ch]' -o -name '*.cpp' 2>/dev/null)
scripts_in = $(shell grep -rlIE '^#!.*$(1)$$' .ci scripts tests bench 2>/dev/null)
PYTHON_FILES = $(sort $(call scripts_in,python3) $(shell find scripts tests bench -name '*.py' 2>/dev/null))

.PHONY: lint format

$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	@clang-tidy --quiet $< -- $(PROJECT_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

lint: $(TIDY_SOURCES:%.c=$(BUILD)/%.tidy)
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck $(call scripts_in,sh)
	@pyflakes3 $(PYTHON_FILES)

format:
	@clang-format -i $(C_FILES)
