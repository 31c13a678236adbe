/* `--tui`: the report's rows and graphs in a terminal. */
#pragma once

#include "formats/format.h"

/* Returns when the user leaves. The job's output must be the terminal. */
profile_writer browse;
