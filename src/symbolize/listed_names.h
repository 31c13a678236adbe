/* The names of one language's listed functions. */
#pragma once

#include "base/table.h"
#include "model/source_frame.h"

struct listed_function_name {
    uint64_t start;
    char *name; /* its file follows the terminator */
};

typedef TABLE(struct listed_function_name) listed_names;

/* `text` is the name, a tab and the file. */
void listed_names_add(listed_names *names, uint64_t address, const char *text);
/* Adds the frame at an address, if there is one. */
void listed_frames(const listed_names *names, uint64_t address, enum detail detail,
                   source_frames *frames);
void listed_names_deinit(listed_names *names);
