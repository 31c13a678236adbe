#include "formats/xml/vocabulary.h"

const char *const detail_words[] = {"symbols", "inlines", "lines", NULL};
const char *const object_kind_words[] = {
    "user",         "jit",        "unmapped",   "kernel", "module",
    "guest-kernel", "guest-user", "hypervisor", "none",   NULL};
const char *const problem_words[] = {"missing", "mismatch",   "unverified", "stripped",
                                     "damaged", "restricted", NULL};
const char *const event_flag_words[] = {"stacks", "no-counts", "read-by-leader", "derived", "exact",
                                        "kernel", "unnamed",   "negative",       NULL};
const char *const event_kind_words[] = {"other",     "cpu-time", "cycles", "wall", "off-cpu",
                                        "allocated", "held",     "work",   NULL};
const char *const run_flag_words[] = {
    "measured",    "partial",    "filtered", "uncounted", "pooled",    "lost-maps",
    "multiplexed", "escaped",    "together", "server",    "timed-out", "interrupted",
    "hook-failed", "time-bound", "cached",   "parallel",  NULL};
const char *const cut_words[] = {"whole",
                                 "cut-at-depth-limit",
                                 "cut-at-end-of-copy",
                                 "cut-without-binary",
                                 "cut-without-tables",
                                 "cut-at-bad-frame",
                                 "cut-by-architecture",
                                 "cut-where-not-copied",
                                 "cut-by-another-tool",
                                 NULL};
const char *const access_flag_words[] = {"estimated", "unmapped", "false-sharing", "true-sharing",
                                         NULL};
