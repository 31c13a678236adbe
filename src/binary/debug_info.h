/* A binary's DWARF, however it is compressed, shared or split off. */
#pragma once

#include <elfutils/libdw.h>

#include "binary/search.h"
#include "dwarf/unit.h"

/* Set the first three fields, and zero the rest. */
struct debug_info {
    const struct search *search;
    const char *path; /* of the binary */
    struct notes *notes;

    struct elf_file *file; /* that has it; NULL if none does */
    struct dwarf_file own, shared;
    struct elf_file shared_file, package;
    bool sought_package;
    bool is_incomplete; /* a split or shared file was sought in vain */
    VECTOR(struct split_file *) split_files;
    VECTOR(struct unpacked) unpacked;
    Dwarf *dwarf, *shared_dwarf;
};

bool has_debug_info(Elf *elf);
/* The file must outlive the information. */
void debug_info_open(struct debug_info *info, struct elf_file *file);
void debug_info_close(struct debug_info *info);

/* The unit that a skeleton stands for, opened; or NULL, with a note. `root` is the skeleton's. */
struct unit *find_split_unit(struct debug_info *info, const struct unit *skeleton,
                             const struct dwarf_entry *root);
/* For types and variables; or NULL. Call it once. */
Dwarf *debug_info_for_libdw(struct debug_info *info);
/* `name` is such as "frame", for .debug_frame. The bytes last until debug_info_close. */
struct bytes debug_section(struct debug_info *info, Elf *elf, const char *name);
