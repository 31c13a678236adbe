#include "cli/compare_progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/diagnostics.h"

/* Seconds. A long comparison logs less often, so that its log stays short. */
enum { LEAST_LOG_PAUSE = 10, MOST_LOGGED_LINES = 20 };

struct duration_text {
    char text[32];
};

static struct duration_text duration_text(double seconds) {
    enum { MOST_AS_SECONDS = 180 };
    struct duration_text duration;
    bool is_long = seconds > MOST_AS_SECONDS;
    snprintf(duration.text, sizeof duration, "%.0f %s", is_long ? seconds / 60 : ceil(seconds),
             is_long ? "min" : "s");
    return duration;
}

void clear_progress(struct compare_progress *shown) {
    if (shown->is_shown)
        fputs("\r\033[K", stderr);
    shown->is_shown = false;
}

/* Release with free(). */
static char *describe(const struct compare_progress *shown, const struct progress *progress) {
    static const char *const phases[] = {[PHASE_SETUP] = "setting up",
                                         [PHASE_WARM_UP] = "warming up",
                                         [PHASE_PROBE] = "checking that the work is fixed"};
    if (progress->phase != PHASE_PAIRS)
        return copy_text(phases[progress->phase]);
    char so_far[32] = "";
    if (shown->has_estimate)
        snprintf(so_far, sizeof so_far, ", so far %+.1f%%", shown->growth);
    return progress->expected ? format_text("run %u of each, after %s of %s%s", progress->pairs + 1,
                                            duration_text(progress->spent).text,
                                            duration_text(progress->expected).text, so_far)
                              : copy_text("run 1 of each");
}

void show_progress(void *self, const struct progress *progress) {
    struct compare_progress *shown = self;
    if (shown->is_quiet)
        return;
    clear_progress(shown);
    if (progress->expected && !shown->has_announced) {
        complain(shown->runs ? "this will take about %s" : "this will take about %s at the most",
                 duration_text(progress->expected).text);
        shown->has_announced = true;
        shown->last_logged = progress->spent;
    }
    char *line = describe(shown, progress);
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "profconv: %s", line);
        shown->is_shown = true;
    } else if (progress->spent - shown->last_logged >=
               fmax(LEAST_LOG_PAUSE, progress->expected / MOST_LOGGED_LINES)) {
        complain("%s", line);
        shown->last_logged = progress->spent;
    }
    free(line);
}
