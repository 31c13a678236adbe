/* Which member or element of a static variable an address is. */
#pragma once

#include <elfutils/libdw.h>

#include "binary/symbol_table.h"

/* `dwarf` may be NULL, and must outlive the result. */
struct variables *variables_open(Dwarf *dwarf);
void variables_close(struct variables *variables);

/* Such as "slots[3].lock", or "slots+0x18" without a type. Release with free(). */
char *variable_path(const struct variables *variables, const struct symbol *symbol,
                    uint64_t address);
