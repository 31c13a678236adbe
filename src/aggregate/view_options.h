/* Which rows and graphs a report has. */
#pragma once

#include <stdbool.h>

struct view_options {
    bool graph_was_asked; /* -g was given, and not as "none" */
};
