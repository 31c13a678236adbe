/* The program's commands. */
#pragma once

#include "cli/options.h"

extern const struct command report_command, record_command, diff_command, batch_command;
/* All of them, the default one first; ends with NULL. */
extern const struct command *const commands[];

/* Fills a struct c2c_options. */
extern const struct option_spec c2c_option_specs[];
