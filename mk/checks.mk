# Tests beyond `make check`. `make deps-all` installs what they need.
SHARED ?= ../shared
FUZZ_SECONDS ?= 20
EXTRA_PACKAGES := linux-perf clang lld mold llvm dwz zsh libclang-rt-dev libc6-dbg chromium firefox-esr \
	fonts-dejavu-core golang-go parallel dpkg-dev libdebuginfod1 git time \
	musl-tools libc6-dev-i386 lib32gcc-12-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
	nodejs default-jdk-headless sqlite3 valgrind less lintian yq curl $(if $(shell command -v rustc),,rustc-web)
VIEWER_PACKAGES := speedscope@1.25.0 @firefox-devtools/profiler-cli@0.10.0 axe-core@4.10.2
TOOLS := $(abspath $(BUILD)/tools)
RUN_TESTS = PATH="$$PATH:$(TOOLS)/bin" python3 tests/run.py --build $(BUILD) --only '$(ONLY)'
CHECKED_FLAGS := -O1 -g -fno-sanitize-recover=all -Werror
FUZZ_TARGETS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: deps-all check-live check-both check-pictures check-corpus check-install check-memory check-threads fuzz run-fuzzers

deps-all:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(TEST_PACKAGES) $(EXTRA_PACKAGES) $(LINT_PACKAGES)
	@command -v actionlint >/dev/null || [ -d $(TOOLS) ] || micromamba create -qy -p $(TOOLS) -c conda-forge actionlint ||\
		echo 'Put actionlint on the PATH for its test; Debian has none.'

check-live check-pictures check-corpus check-install: check-%: $(BUILD)/profconv
	@SHARED='$(SHARED)' $(RUN_TESTS) tests/$*

check-install: static
check-pictures: export VIEWERS := $(abspath $(BUILD)/viewers/node_modules)
check-pictures: $(BUILD)/viewers/.installed

$(BUILD)/viewers/.installed: mk/checks.mk
	@npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) $(VIEWER_PACKAGES)
	@touch $@

# `check` and then `check-live`, with one tally.
check-both: $(BUILD)/profconv $(UNIT_TESTS)
	@$(RUN_TESTS) tests/unit tests/cli tests/live

check-memory:
	@INSTRUMENTED=1 $(MAKE) BUILD=$(BUILD)/memory CFLAGS='$(CHECKED_FLAGS) -fsanitize=address,undefined' check-both

check-threads:
	@INSTRUMENTED=1 $(MAKE) BUILD=$(BUILD)/threads CFLAGS='$(CHECKED_FLAGS) -fsanitize=thread' check-both

$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/libprofconv.a
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

fuzz:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(CHECKED_FLAGS) -fsanitize=fuzzer-no-link,address,undefined' run-fuzzers

run-fuzzers: $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/fuzz_%)
	@python3 tests/fuzz/run.py --seconds $(FUZZ_SECONDS) $(filter %$(ONLY),$^)

-include $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/fuzz_%.d)
