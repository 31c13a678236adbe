/*
 * How stages speak. A function that can fail returns false (or NULL) and fills an error.
 * What the user should know of a run that went on becomes a note. The command layer prints
 * both, and makes them safe for a terminal.
 */
#pragma once

#include <stdbool.h>

#include "base/interner.h"

struct error {
    char message[1024];
};

void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return fail(error, ...)`. */
#define fail(...) (error_set(__VA_ARGS__), (bool)false)

/* Distinct remarks in order of arrival. Zeroed is empty. One thread at a time. */
struct notes {
    struct interner lines;
};

void note(struct notes *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));
void notes_deinit(struct notes *notes);
void notes_append(struct notes *notes, const struct notes *added);
