#pragma once

#include "formats/format.h"

bool is_script(struct bytes bytes);
profile_reader read_script;
