/* Which event a one-event format shows. The halves of an event on a hybrid CPU count as one. */
#pragma once

#include "aggregate/call_tree.h"
#include "base/error.h"

struct selection {
    const struct profile *profile;
    bool *chosen; /* by event id */
    char *name;   /* printable */
    struct weight total;
    bool has_counts; /* false if an input gave weights but no numbers of samples */
    bool is_exact;   /* its weights were counted, not sampled */
    enum unit unit;
    enum event_kind kind;
};

/*
 * `wanted` is an event's name, with or without its terms and modifiers. If it is NULL, the first
 * event that has samples is taken, with a note if there were others. The error lists the events.
 */
bool select_event(struct selection *selection, const struct profile *profile, const char *wanted,
                  struct notes *notes, struct error *error);
/* What shares are of: with what the filters left out, unless they are to be `relative`. */
uint64_t whole_period(const struct selection *selection, bool relative);
void selection_deinit(struct selection *selection);

/* One selection for each event that has samples, in order. */
struct selection *select_all_events(const struct profile *profile, size_t *count);
/* By event id, the place of the selection that has it, or NOT_FOUND. Release with free(). */
uint32_t *selection_of_events(const struct profile *profile, const struct selection *selections,
                              size_t count);
void selections_destroy(struct selection *selections, size_t count);

/* The selected entries, under roots that are the string ids of their commands. */
struct classifier by_command(struct selection *selection);
