/* What the options of the commands that read profiles say. */
#pragma once

#include "aggregate/views/layout.h"
#include "binary/search.h"
#include "cli/options.h"
#include "formats/format.h"

/* Part of a capture's time, in nanoseconds or as shares of its length. Both ends are in it. */
struct time_span {
    uint64_t first, last;
    double first_share, last_share;
    bool is_relative;
    bool is_from_start; /* of the first sample, and not of the clock */
};

struct settings {
    struct format_options format;
    struct search_options search;
    text_list inputs;
    VECTOR(struct time_span) times;
    uint64_t time_quantum;
    unsigned max_stack;
    enum choice inline_frames, color;
    bool borrow_stacks, exclude_other, quiet;
    bool own_code, by_branch, by_latency, no_pager;
    struct layout layout;  /* of rows, if there were stacks */
    need_set needs;        /* of the options and the command, whatever the formats */
    bool hides_trifles;    /* says nothing of what is wrong with under 1% of the samples */
    const char *own_shell; /* nor of this program's missing names; may be NULL */
    double max_lost, max_unresolved;
    char *build_id_cache;
};

/* Only the static file has these. */
extern const char library_notices[] __attribute__((weak));

void settings_init(struct settings *settings);
/* After parsing: checks and combines what the options said. */
bool settings_settle(struct settings *settings, struct error *error);
void settings_deinit(struct settings *settings);

/* Each table fills a struct settings. */
extern const struct option_spec common_option_specs[], name_option_specs[], filter_option_specs[],
    row_option_specs[], graph_option_specs[], c2c_option_specs[], source_option_specs[],
    annotate_option_specs[];

#define SETTING(field) offsetof(struct settings, field)
/* For an option that drops samples or frames. */
#define ECHOED .echo = SETTING(format.filter_words)
/* A time such as 100ms at the start of the text, which then moves on. */
bool take_duration(const char **text, uint64_t *nanoseconds);
/* Adds the ranges of --time, for an input that spans `whole`. */
bool settle_times(const struct settings *settings, struct number_range whole, range_list *times,
                  struct error *error);
