/* Output formats. Each is one row of the table in formats.c. */
#pragma once

#include "aggregate/c2c/c2c_options.h"
#include "aggregate/filter.h"
#include "aggregate/selection.h"
#include "aggregate/views/view_options.h"
#include "reader/input.h"
#include "symbolize/symbolizer.h"
#include "writer/output.h"

struct format_options {
    struct label_options labels;
    struct view_options view;
    struct filter_options filter; /* already applied; a report says so, and drops its column */
    struct c2c_options c2c;
    const char *separator; /* between cells, instead of spaces; or NULL */
    const char *widths;    /* of the columns, such as "10,5"; or NULL */
    bool header, header_only, rows_only;
    const char *event;     /* --event, or NULL */
    bool weigh_by_samples; /* instead of by period */
    bool stable;           /* leave out what differs between runs of the same work */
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

/* The capture that a per-sample format is following. It all outlives the format's state. */
struct stream_source {
    const struct capture_info *info;
    const struct symbolizer_options *symbolizer_options;
    /* These two are NULL for a format without `sample`. The profile has no entries yet. */
    struct symbolizer *symbolizer;
    struct profile *profile;
    bool all_borrow_stacks;
    bool is_filtered; /* samples are dropped or shortened; records never are */
};

/* A format that takes a capture's records or filtered samples as they come. */
struct stream_writer {
    /* Returns the state for the other calls, or NULL with job->error. */
    void *(*begin)(const struct stream_source *source, const struct format_job *job);
    void (*record)(void *state, const struct record *record); /* may be NULL */
    void (*sample)(void *state, const struct sample *sample); /* may be NULL */
    bool (*end)(void *state);                                 /* releases the state */
};

struct format {
    const char *name;   /* NULL ends the table */
    const char *ending; /* of a file name that picks this format */
    const char *summary;
    profile_writer *write;
    const struct stream_writer *stream; /* instead of `write` */
    bool is_binary;
    bool wants_memory; /* memory accesses are collected for it */
};

extern const struct format formats[];

profile_writer write_stdio, write_folded, write_xml, write_c2c, write_pprof, write_svg, write_html;
extern const struct stream_writer script_writer, perf_writer;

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

/* Inputs other than captures. On failure the profile keeps the entries that were intact. */
typedef bool profile_reader(const struct input *input, struct profile *profile,
                            struct error *error);

/* Each looks at the start only. */
bool is_xml(struct bytes bytes);
bool is_folded(struct bytes bytes);
profile_reader read_xml, read_folded;
