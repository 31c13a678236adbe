/* `--tui`: the report in a terminal, with rows and branches that open and close. */
#pragma once

#include "formats/format.h"

profile_writer browse;
