/* What `record` shares with the commands that record for their own ends. */
#pragma once

#include "cli/options.h"
#include "record/plan.h"

struct record_options default_record_options(char **command_line);

option_parser option_stacks;    /* struct stack_request */
option_parser option_frequency; /* unsigned */
