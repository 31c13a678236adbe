/* A whole conversion: load the inputs, write each format, judge the result. */
#pragma once

#include "cli/pipeline.h"

/* `subject` starts each message, and may be NULL. */
enum exit_status convert(struct conversion *conversion, const char *const *paths, size_t count,
                         const char *subject);
/* Says what to doubt in the event or events that are shown, and applies the gates. */
enum exit_status judge_profile(const struct settings *settings, const char *subject,
                               const struct profile *profile, bool of_one_event);
/* The short summary of a capture that has just been recorded, on standard error. */
void summarise_briefly(const char *path);
