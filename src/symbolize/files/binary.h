/* One user-space ELF file, or the vDSO, with its debug files. Not safe across threads. */
#pragma once

#include <elfutils/libdw.h>

#include "base/error.h"
#include "reader/record.h"
#include "symbolize/files/search.h"
#include "symbolize/source_frame.h"

struct binary_request {
    const struct map_record *map;    /* the first mapping of this file; not kept */
    struct build_id header_build_id; /* listed for the path when the recording ended */
    int32_t pid;                     /* the process that mapped it */
};

/*
 * Finds the file that was recorded, or else a copy or debug file with its build id. NULL if
 * there is none. `*problems` gets enum object_problem bits either way. Cheap: symbols and debug
 * information are read on first use. `search`, `recording` and `notes` must outlive the binary.
 */
struct binary *binary_open(const struct binary_request *request,
                           const struct search_options *search, const struct recording *recording,
                           struct notes *notes, uint32_t *problems);
void binary_close(struct binary *binary);

struct build_id binary_build_id(const struct binary *binary);
/* enum object_problem bits that look-ups have found so far, such as PROBLEM_STRIPPED. */
uint32_t binary_problems(const struct binary *binary);

/* Replaces `frames` with those at a file offset. `start` is a file offset too. */
void binary_frames(struct binary *binary, uint64_t offset, enum detail detail,
                   source_frames *frames);

/* The ELF virtual address of a file offset. False if no segment holds it. */
bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address);
/* The file with the code and .eh_frame; NULL if only a debug file was found. */
Elf *binary_elf(const struct binary *binary);
/* The debug information, wherever it is kept; NULL if there is none. */
Dwarf *binary_dwarf(struct binary *binary);
/* True if there is a .debug_frame for binary_dwarf to give; does not load the DWARF. */
bool binary_has_debug_frame(struct binary *binary);
