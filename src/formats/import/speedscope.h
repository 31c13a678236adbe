#pragma once

#include "formats/format.h"

bool is_speedscope(struct bytes bytes);
profile_reader read_speedscope;
