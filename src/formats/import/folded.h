/* Folded stacks from any tool -> a profile of bare names. */
#pragma once

#include "formats/format.h"

bool is_folded(struct bytes bytes);
profile_reader read_folded;
