/* Wires the stages together for one capture: reader, symbolizer, then a profile and streams. */
#pragma once

#include "cli/diagnostics.h"
#include "cli/settings.h"

/* One format on its way to one output. */
struct requested_output {
    const struct format *format;
    const char *path; /* NULL for standard output */
    struct output output;
    struct format_options options;
    need_set needs; /* of its format and of the settings */
};

/* What to make of one input. */
struct conversion {
    const struct settings *settings;
    unsigned threads;
    need_set needs; /* of the settings and of all outputs */
    bool shows_progress;
    struct requested_output *outputs; /* those of stream formats are fed */
    size_t output_count;
    struct number_range span; /* of the last input's times, if they are needed */
    bool has_capture;         /* among the inputs */
    uint64_t newest_input;    /* its date */
    struct notes notes;
    struct error error; /* why the input is unusable, or how it is damaged */
};

/* `profile` has just been initialised, with the detail and time quantum that are wanted. */
enum exit_status run_pipeline(struct conversion *conversion, const struct input *input,
                              struct profile *profile);
