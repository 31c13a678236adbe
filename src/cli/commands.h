/* The program's commands. */
#pragma once

#include "cli/options.h"

extern const struct command report_command, record_command, annotate_command, script_command,
    diff_command, compare_command, trend_command, batch_command, help_command;
/* All of them, the default one first; ends with NULL. */
extern const struct command *const commands[];

/* Makes a file that is too large a write error, and lets many binaries be open at once. */
void prepare_process(void);
/* Tunes the allocator for reading profiles. */
void prepare_heap(void);
