/* One mapped thing, and whichever source has its names. One thread at a time for each module. */
#pragma once

#include "reader/capture_info.h"
#include "symbolize/embedded.h"
#include "symbolize/files/binary.h"
#include "symbolize/files/jit.h"
#include "symbolize/files/kernel.h"

/* Set in an offset to ask for the variable there instead of the function. */
#define DATA_OFFSET_FLAG (1ULL << 62)

/* What all modules of a capture draw on. */
struct name_sources {
    const struct capture_info *info;
    struct search search;
    struct embedded embedded;
    struct kernel *kernel; /* NULL until the kernel's mapping is known */
};

struct module {
    const char *name, *identity;
    enum object_kind kind;
    struct map_record map; /* its first mapping, or its first executable one */
    struct binary_request request;
    const char *sole_symbol; /* of a BPF program */
    const char *dump_path;   /* the jitdump of a JIT's process, if it mapped one */

    object_id object; /* NOT_FOUND until an address in it is met */
    uint32_t problems;
    struct notes notes;
    VECTOR(uint32_t) sites; /* kept by struct modules */

    const struct embedded_object *embedded;
    const struct carried_file *carried;
    struct symbol_table carried_symbols;
    bool is_open, sought_binary, has_read_jit;
    struct binary *binary;
    struct rule_book *rules;
    struct jit jit;
    struct bytes jit_file;
    int jit_descriptors[2]; /* of its jitdump and its map, held from when the process lived */
};

/* Finds its source of names, and with it `problems`. Only the first call does anything. */
void module_open(struct module *module, const struct name_sources *sources);
/* Lets go of a file that was overwritten, and looks for the recorded one again. */
void module_reopen(struct module *module, const struct name_sources *sources);
void module_deinit(struct module *module);

/* The verified file, or NULL. */
struct binary *module_binary(struct module *module, const struct name_sources *sources);
/* Its unwind tables, or NULL without a binary. */
struct rule_book *module_rules(struct module *module, const struct name_sources *sources);
struct build_id_text module_build_id(const struct module *module);
uint32_t module_problems(const struct module *module);
/* Opens the files of a live process's JIT, so that they can be read after it is gone. */
void module_hold_jit_files(struct module *module, const struct name_sources *sources);

/* Replaces `frames`. Returns the first later time at which they may differ, or UINT64_MAX. */
uint64_t module_frames(struct module *module, const struct name_sources *sources, uint64_t offset,
                       uint64_t time, enum detail detail, source_frames *frames);
