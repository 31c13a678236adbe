/* The load and store events of Intel's and AMD's CPUs. */
#pragma once

/*
 * Their list in perf's syntax, for the PMUs in the sysfs folder `devices`; NULL if there are
 * none. `least_latency` is 0 for the default. Release with free().
 */
char *x86_memory_events(const char *devices, unsigned least_latency);
