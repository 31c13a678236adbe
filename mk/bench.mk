# Benchmarks; docs/performance.md describes them.
PERF ?= perf
BENCH = PROFCONV=$(abspath $(BUILD)/profconv) PERF='$(PERF)' python3 bench/$(1).py

.PHONY: bench bench-scale bench-gate bench-gate-real bench-sharing

bench: $(BUILD)/profconv
	@$(call BENCH,reports) $(CAPTURES) $(INLINE_CAPTURES:%=--inline %) $(SAMPLY:%=--samply %)
	@$(call BENCH,recording)

bench-scale bench-gate bench-gate-real bench-sharing: bench-%: $(BUILD)/profconv
	@$(call BENCH,$(subst -,_,$*))
