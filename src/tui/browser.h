/* `--tui`: the report's rows and graphs in a terminal. */
#pragma once

#include "formats/format.h"

/* Returns when the user leaves. The job's output must be the terminal. */
profile_writer browse;
/* For a program that has to end at once. Does nothing unless a browser is running. */
void restore_terminal(void);
