/* An open ELF file, and the few things that every user of one asks. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "model/mapped_file.h"

/* Zeroed is closed. */
struct elf_file {
    Elf *elf;
    int descriptor; /* -1 for an image in memory */
    void *image;
    struct stat status;
    struct build_id build_id;
    bool is_copy; /* of the file that `status` describes */
};

/* False with errno set; ENOEXEC if it is no ELF file. */
bool elf_file_open(struct elf_file *file, const char *path);
/* Takes over `image`, which came from malloc. */
bool elf_file_adopt(struct elf_file *file, void *image, size_t size);
/* Whether it has been overwritten in place since it was opened. */
bool elf_file_has_changed(const struct elf_file *file);
/* Goes on with a private copy in TMPDIR, if there is ample room for one. */
void elf_file_detach(struct elf_file *file);
void elf_file_close(struct elf_file *file);
/* Closes the file unless it is wanted, and returns whether it is. */
bool keep_if(struct elf_file *file, bool wanted);
/* Opens the file at a formatted path if it has the build id. */
bool open_with_build_id(struct elf_file *file, struct build_id id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The section with this name, if it has contents; else NULL. `header` may be NULL. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
struct bytes elf_section_bytes(Elf *elf, const char *name);

/* Old captures pad short ids with zeros. An unknown id equals nothing. */
bool same_build_id(struct build_id a, struct build_id b);

struct build_id_text {
    char hex[2 * sizeof(struct build_id){0}.bytes + 1];
};

struct build_id_text build_id_text(struct build_id id);
/* The GNU build id among ELF notes in this machine's byte order. */
struct build_id build_id_in_notes(struct bytes notes);
