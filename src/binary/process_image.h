/* A binary that is gone from the disk, read back from the memory of a process that has it mapped.
 */
#pragma once

#include "binary/elf_file.h"

/* It has what is loaded: the code, the unwind tables and the exported names. */
bool open_from_memory(struct elf_file *file, int32_t pid, const struct map_record *map);
/* Whether the mapping is of an ELF file, and not of generated code. */
bool is_elf_in_memory(int32_t pid, const struct map_record *map);
