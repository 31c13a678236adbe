/* Opens a file's DWARF, unpacking only the sections that names and lines need. */
#pragma once

#include <elfutils/libdw.h>

#include "binary/search.h"

/* Zeroed is closed. */
struct debug_info {
    Dwarf *dwarf;  /* NULL if there is none that can be read */
    Dwarf *shared; /* what dwz moved to a file of its own */
    struct elf_file shared_file;
    VECTOR(void *) unpacked;
};

/* `info` starts zeroed. `elf` may be NULL. It must outlive the result, and its section headers are
 * changed. */
void debug_info_open(struct debug_info *info, Elf *elf, const struct search *search,
                     struct notes *notes);
/* The contents of one section of any file, which `info` then owns; or none. */
struct bytes unpacked_section(struct debug_info *info, Elf *elf, const char *name);
void debug_info_close(struct debug_info *info);
