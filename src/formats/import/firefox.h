#pragma once

#include "formats/format.h"

bool is_firefox(struct bytes bytes);
profile_reader read_firefox;
