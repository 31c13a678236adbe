/* One user-space ELF file, the vDSO or vmlinux, with its debug files. One thread at a time. */
#pragma once

#include "binary/search.h"
#include "binary/symbol_table.h"
#include "unwind/frame_table.h"

/*
 * Finds the file that was recorded, or else a copy or debug file with its build id. NULL if
 * there is none. `*problems` gets enum object_problem bits either way. Cheap: symbols and debug
 * information are read on first use. `search` must outlive the binary.
 */
struct binary *binary_open(const struct binary_request *request, const struct search *search,
                           uint32_t *problems);
/* Takes over a file that the caller has found and checked. */
struct binary *binary_adopt(struct elf_file file, const char *path, const struct search *search);
void binary_close(struct binary *binary);

struct build_id binary_build_id(const struct binary *binary);
/* What look-ups have found so far: enum object_problem bits, and remarks. */
uint32_t binary_problems(const struct binary *binary);
const struct notes *binary_notes(const struct binary *binary);
/* True if the file has been overwritten in place since it was opened. */
bool binary_has_changed(const struct binary *binary);

/* The ELF virtual address of a file offset. False if no segment holds it. */
bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address);
/* What loading added to virtual addresses, from a mapping of its code. */
uint64_t binary_load_bias(const struct binary *binary, const struct map_record *map);
/* The function at a virtual address, or NULL. */
const struct symbol *binary_symbol(struct binary *binary, uint64_t address);
/* Replaces `frames` with those at a virtual address. `start` is on the scale of `offset`. */
void binary_frames(struct binary *binary, uint64_t address, uint64_t offset, enum detail detail,
                   source_frames *frames);
/* The MD5 sum that the compiler gave for a source file of the code at a virtual address; or NULL.
 */
const uint8_t *binary_source_digest(struct binary *binary, uint64_t address, const char *file);
/* When the file was last written, in nanoseconds. */
uint64_t binary_date(const struct binary *binary);
/* Such as "slots[3].lock" for static data; else NULL. Lives as long as the binary. */
const char *binary_variable(struct binary *binary, uint64_t address);

/* The file with the code and .eh_frame; NULL if only a debug file was found. */
Elf *binary_elf(const struct binary *binary);
/* The segment that a virtual address is in; empty if only a debug file was found. */
struct loaded_bytes binary_segment(const struct binary *binary, uint64_t address);
/* Each lasts as long as the binary. Once it has been had, any thread may read it. */
const struct frame_table *binary_eh_frame(struct binary *binary);
const struct frame_table *binary_debug_frame(struct binary *binary);
/* NULL unless it has Go code. */
struct go_table *binary_go_table(struct binary *binary);
/* Of the function at a virtual address, by either table. */
struct function_bounds binary_function(struct binary *binary, uint64_t address);
/* Whether there is a symbol table, and whether there is DWARF, in the file or a debug file. */
bool binary_has_symbols(struct binary *binary);
bool binary_has_debug_info(struct binary *binary);
/* The start of the last function symbol at or before a virtual address, or 0. */
uint64_t binary_symbol_before(struct binary *binary, uint64_t address);
