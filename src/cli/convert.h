/* Inputs of any kind -> one profile -> outputs. What goes wrong is said here, as it happens. */
#pragma once

#include "cli/pipeline.h"

/* Reads and merges the inputs, and feeds stream formats. `profile` is initialised either way. */
enum exit_status load_inputs(struct errand *errand, const char *const *paths, size_t count,
                             struct profile *profile);
/* Says how far the profile can be trusted, and applies the gates. `subject` may be NULL. */
enum exit_status judge_profile(const struct settings *settings, const char *subject,
                               const struct profile *profile);

/* Opens an output, unless that would replace an input. */
bool open_output(struct output *output, const char *path, unsigned mode, const char *const *inputs,
                 size_t count);
bool commit_output(struct output *output);
bool wants_color(const struct settings *settings, const struct output *output);

/* All of the above, for each of the errand's deliveries. */
enum exit_status convert(struct errand *errand, const char *const *paths, size_t count,
                         const char *subject);
