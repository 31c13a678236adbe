# Benchmarks; docs/performance.md describes them.
PERF ?= perf
BENCH = PROFCONV=$(abspath $(BUILD)/profconv) PERF='$(PERF)' python3 bench/$(1).py

.PHONY: bench bench-scale bench-gate bench-gate-real bench-sharing bench-stacks bench-waits bench-runtimes bench-formats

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
