#pragma once

#include "formats/format.h"

bool is_callgrind(struct bytes bytes);
profile_reader read_callgrind;
