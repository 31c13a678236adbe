/* Opening and finishing outputs for a command. Each of these says its own errors. */
#pragma once

#include "cli/settings.h"

/* Refuses an output that would replace an input. */
bool open_output(struct output *output, const char *path, unsigned mode, const char *const *inputs,
                 size_t count);
bool commit_output(struct output *output);
void page_if_long(const struct settings *settings, struct output *output);
bool wants_color(const struct settings *settings, const struct output *output);
