/* What a format is. Each defines a `struct format` in its own file, and has a row in formats.c. */
#pragma once

#include "aggregate/c2c/c2c_options.h"
#include "aggregate/filter.h"
#include "aggregate/selection.h"
#include "aggregate/views/view_options.h"
#include "base/input.h"
#include "formats/script_fields.h"
#include "listing/listing.h"
#include "writer/output.h"

struct format_options {
    struct naming_options naming;
    struct view_options view;
    struct filter_options filter; /* already applied; a report says so, and drops its column */
    char *filter_words;           /* the options that drop samples or frames, as given; or NULL */
    uint64_t first_time;          /* from which --time counts; 0 if unknown */
    struct c2c_options c2c;
    struct script_fields script;
    struct listing_options listing;
    const char *function; /* to annotate, or NULL */
    bool instructions, as_intel;
    bool with_source; /* source text may enter a file that is passed on */
    bool is_brief;
    const char *separator; /* between cells, instead of spaces; or NULL */
    const char *widths;    /* of the columns, such as "10,5"; or NULL */
    bool header, header_only, rows_only;
    const char *event;     /* --event, or NULL */
    bool weigh_by_samples; /* instead of by period */
    bool stable;           /* leave out what differs between runs of the same work */
    bool runtime_frames;   /* show an interpreter's frames between two of the user's */
    bool color;
    unsigned threads;
};

/* What a format is given. */
struct format_job {
    const struct format_options *options;
    struct output *output;
    struct notes *notes;
    struct error *error;
};

/* Writes a whole profile. False, with job->error, if the profile cannot give this format. */
typedef bool profile_writer(const struct profile *profile, const struct format_job *job);

/* A format that takes filtered samples as they come, with their addresses. */
struct sample_writer {
    /* The profile has its first events, and grows. Returns the state, or NULL with job->error. */
    void *(*begin)(const struct profile *profile, const struct format_job *job);
    void (*take)(void *state, const struct sample *sample);
    void (*end)(void *state);
};

struct diff_job {
    const struct comparison *comparison;
    struct output *output;
    size_t top; /* functions in the table of changes */
    bool weigh_by_samples;
    const char *function; /* to annotate, or NULL */
    const char *filter_words;
    bool lists_all; /* and not only those that changed */
};

typedef void diff_writer(const struct diff_job *job);

struct trend_job {
    const struct trend *trend;
    struct output *output;
    size_t top;
    const char *filter_words;
};

typedef void trend_writer(const struct trend_job *job);

/* The profile has the detail and time quantum that are wanted, and is left with those that it got.
 * On failure it keeps the entries that were intact. */
typedef bool profile_reader(const struct input *input, struct profile *profile,
                            struct error *error);

/* What an output needs of its inputs, beyond what the options ask. Several outputs' are joined. */
enum need {
    NEEDS_PROFILE = 1, /* any format with `write` does, unasked */
    NEEDS_LINES = 2,   /* where the input has them */
    NEEDS_SOURCE = 4,  /* the text of those lines, in the profile */
    NEEDS_TIMES = 8,   /* entries have EXACT_TIMES, or the user's quantum, if the input has times */
    NEEDS_TIMES_OF_ONE = 16, /* the same, for a single input whose output need not be stable */
    NEEDS_ACCESSES = 32,
    NEEDS_RUNS = 64,       /* told apart by their ids, as in a merge or a comparison */
    NEEDS_ALL_STORED = 128 /* every frame, and whatever else an archive has that is read again */
};

typedef unsigned need_set;

enum format_trait {
    FORMAT_IS_BINARY = 1,
    FORMAT_HAS_ROWS = 2,      /* the options for rows change it */
    FORMAT_NAMES_LINES = 4,   /* as if with --lines */
    FORMAT_HAS_ONE_EVENT = 8, /* others have all, unless --event picks one */
    FORMAT_HAS_CAUTIONS = 16, /* so standard error need not */
    FORMAT_IS_SCREEN = 32     /* text that is made to be read on a terminal */
};

/* What a format cannot do is NULL. */
struct format {
    const char *name;
    const char *ending; /* of a file name that picks it; NULL if it is only read */
    const char *summary;
    bool (*recognise)(struct bytes bytes); /* by looking at the start only */
    profile_reader *read;
    profile_writer *write;
    const struct sample_writer *write_samples; /* instead of `write` */
    bool is_capture;                           /* or instead of both: the records are repacked */
    diff_writer *write_diff;
    trend_writer *write_trend;
    const char *other_endings[2];
    const char *name_start; /* picks it too, if no ending picks another */
    need_set needs;
    unsigned traits; /* enum format_trait bits */
};

/* Ends with NULL. The first is the default. An input is of the first that recognises it. */
extern const struct format *const formats[];

#define EACH_FORMAT(each)                                                                          \
    for (const struct format *const *row = formats, *(each); ((each) = *row); row++)

static inline bool needs_a_capture(const struct format *format) {
    return format->write_samples || format->is_capture;
}

/* What an output is made from. */
enum subject { OF_PROFILE, OF_COMPARISON, OF_TREND };

static inline bool can_write(const struct format *format, enum subject subject) {
    return subject == OF_TREND        ? format->write_trend != NULL
           : subject == OF_COMPARISON ? format->write_diff != NULL
                                      : format->write || needs_a_capture(format);
}

/* Among those that can be so written. NULL, with an error that lists them, if there is none. */
const struct format *format_named(const char *name, size_t length, enum subject subject,
                                  struct error *error);
/* NULL if the path, which may be NULL, has the ending of none of them. */
const struct format *format_by_ending(const char *path, enum subject subject);

/* The event of a one-event format, as the options pick it. */
bool select_for_format(struct selection *selection, const struct profile *profile,
                       const struct format_job *job);

/* Every event, unless the options pick one. NULL with job->error; else see selections_destroy. */
struct selection *select_all_for_format(const struct profile *profile, const struct format_job *job,
                                        size_t *count);
/* False, with job->error, if -g asks for graphs and there are no stacks. */
bool can_show_graphs(const struct profile *profile, const struct format_job *job);

static inline uint64_t format_weight(const struct format_options *options, struct weight weight) {
    return options->weigh_by_samples ? weight.samples : weight.period;
}

enum { MAX_SHOWN_DEPTH = 65536 }; /* of a stack with its inline frames, as such inputs have them */
