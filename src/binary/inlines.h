/* Inline frames and source lines, read one compilation unit at a time, on first use. */
#pragma once

#include <elfutils/libdw.h>

#include "base/error.h"
#include "model/source_frame.h"

/* `dwarf`, `path` (the binary's, for notes) and `notes` must outlive the result. Never NULL. */
struct inlines *inlines_open(Dwarf *dwarf, const char *path, struct notes *notes);
void inlines_close(struct inlines *inlines);

/*
 * `frames` holds the symbol at this ELF virtual address. Adds the functions inlined there and,
 * with DETAIL_LINES, gives each frame its file and line.
 */
void inlines_expand(struct inlines *inlines, uint64_t address, enum detail detail,
                    source_frames *frames);
