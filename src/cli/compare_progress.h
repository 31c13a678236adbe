/* What `compare` says while it runs: a line that changes on a terminal, and a few lines in a log.
 */
#pragma once

#include "runner/contest.h"

/* Set the first two fields, and zero the rest. */
struct compare_progress {
    bool is_quiet;
    unsigned runs; /* as --runs gave it, or 0 */
    bool has_estimate;
    double growth; /* in percent, so far */
    bool has_announced, is_shown;
    double last_logged;
};

/* For a struct progress_sink. */
void show_progress(void *self, const struct progress *progress);
/* Call before anything else is printed. */
void clear_progress(struct compare_progress *shown);
