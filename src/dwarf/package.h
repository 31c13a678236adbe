/* A .dwp file: the split units of a whole program. */
#pragma once

#include "dwarf/unit.h"

/* Narrows a package's sections to those of one unit. `index` is its .debug_cu_index. */
bool narrow_to_unit(struct dwarf_file *file, struct bytes index, uint64_t id);
