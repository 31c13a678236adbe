# Benchmarks; docs/performance.md describes them.
PERF ?= perf
BENCH = PROFCONV=$(abspath $(BUILD)/profconv) PERF='$(PERF)' python3 bench/$(1).py

.PHONY: bench bench-scale bench-gate bench-gate-real bench-sharing bench-stacks bench-waits bench-runtimes bench-everything \
	bench-errors bench-trend bench-interaction bench-page

# BASELINE is a commit to build and to time beside this one.
BASELINE_PROGRAM := $(BASELINE:%=$(BUILD)/baseline-%/build/profconv)

$(BUILD)/baseline-%/build/profconv:
	@mkdir -p $(BUILD)/baseline-$*
	@git archive $* | tar -x -C $(BUILD)/baseline-$*
	@$(MAKE) -C $(BUILD)/baseline-$* BUILD=build >/dev/null

bench: $(BUILD)/profconv $(BASELINE_PROGRAM)
	@$(call BENCH,reports) $(CAPTURES) $(INLINE_CAPTURES:%=--inline %) $(SAMPLY:%=--samply %) $(BASELINE_PROGRAM:%=--baseline %)
	@$(call BENCH,recording)

bench-gate: $(BUILD)/profconv
	@$(INSTALL_PACKAGES) hyperfine libsqlite3-dev time
	@$(call BENCH,gate) '$(ONLY)'

bench-scale bench-gate-real bench-sharing bench-waits: bench-%: $(BUILD)/profconv
	@$(call BENCH,$(subst -,_,$*))

STACKS_PACKAGES := linux-perf gdb sqlite3 redis-tools openssl ffmpeg git xz-utils perl mksh ripgrep \
	liblapack-test pari-gp

bench-stacks: $(BUILD)/profconv
	@$(INSTALL_PACKAGES) $(STACKS_PACKAGES)
	@$(call BENCH,stacks) $(ONLY) $(SAMPLY:%=--samply %)

bench-runtimes: $(BUILD)/profconv lint-page
	@TSC=$(NODE_MODULES)/typescript/bin/tsc $(call BENCH,runtimes) $(ONLY)

$(BUILD)/peers/.installed:
	@npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) stackvis@0.5.0 speedscope@1.25.0
	@touch $@

bench-everything: $(BUILD)/profconv $(BUILD)/peers/.installed
	@$(INSTALL_PACKAGES) linux-perf sqlite3 perl xz-utils openssl libc6-dbg valgrind golang-go default-jdk-headless time
	@NODE_MODULES=$(abspath $(BUILD)/peers/node_modules) SAMPLY='$(SAMPLY)' $(call BENCH,everything) $(ONLY)

bench-errors: $(BUILD)/tests/unit/test_error_rates $(BUILD)/tests/unit/test_trend_rates
	@for simulation in $^; do $$simulation || exit; done

bench-trend: $(BUILD)/profconv
	@$(call BENCH,trend) $(BUILD)/trend-runs

bench-interaction: $(BUILD)/profconv
	@$(call BENCH,interaction) $(CAPTURES)

bench-page: $(BUILD)/profconv $(BUILD)/viewers/.installed
	@VIEWERS=$(abspath $(BUILD)/viewers/node_modules) $(call BENCH,page) $(CAPTURES)
