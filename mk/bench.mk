# Benchmarks; docs/performance.md describes them.
PERF ?= perf
BENCH = PROFCONV=$(abspath $(BUILD)/profconv) PERF='$(PERF)' python3 bench/$(1).py

.PHONY: bench bench-scale bench-gate bench-gate-real bench-sharing bench-stacks bench-waits bench-runtimes bench-formats \
	bench-interaction bench-page

# BASELINE is a commit to build and to time beside this one.
BASELINE_PROGRAM := $(BASELINE:%=$(BUILD)/baseline-%/build/profconv)

$(BUILD)/baseline-%/build/profconv:
	@mkdir -p $(BUILD)/baseline-$*
	@git archive $* | tar -x -C $(BUILD)/baseline-$*
	@$(MAKE) -C $(BUILD)/baseline-$* BUILD=build >/dev/null

bench: $(BUILD)/profconv $(BASELINE_PROGRAM)
	@$(call BENCH,reports) $(CAPTURES) $(INLINE_CAPTURES:%=--inline %) $(SAMPLY:%=--samply %) $(BASELINE_PROGRAM:%=--baseline %)
	@$(call BENCH,recording)

bench-scale bench-gate bench-gate-real bench-sharing bench-waits: bench-%: $(BUILD)/profconv
	@$(call BENCH,$(subst -,_,$*))

STACKS_PACKAGES := linux-perf gdb sqlite3 redis-tools openssl ffmpeg git xz-utils perl mksh ripgrep \
	liblapack-test pari-gp

bench-stacks: $(BUILD)/profconv
	@$(INSTALL_PACKAGES) $(STACKS_PACKAGES)
	@$(call BENCH,stacks) $(ONLY) $(SAMPLY:%=--samply %)

bench-runtimes: $(BUILD)/profconv lint-page
	@TSC=$(NODE_MODULES)/typescript/bin/tsc $(call BENCH,runtimes) $(ONLY)

$(BUILD)/stackvis/.installed:
	@npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) stackvis@0.5.0
	@touch $@

bench-formats: $(BUILD)/profconv $(BUILD)/stackvis/.installed
	@$(call BENCH,formats_binary)
	@$(call BENCH,formats_json)
	@STACKVIS=$(abspath $(BUILD)/stackvis/node_modules/.bin) $(call BENCH,formats_text)
	@$(call BENCH,formats_exports)

bench-interaction: $(BUILD)/profconv
	@$(call BENCH,interaction) $(CAPTURES)

bench-page: $(BUILD)/profconv $(BUILD)/viewers/.installed
	@VIEWERS=$(abspath $(BUILD)/viewers/node_modules) $(call BENCH,page) $(CAPTURES)
