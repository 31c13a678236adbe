/*
 * A file, JIT or kernel as a capture maps it, and whichever source has its names. It takes one
 * thread at a time, besides any number that ask for rules.
 */
#pragma once

#include <pthread.h>

#include "base/parallel.h"
#include "base/ranges.h"
#include "binary/rule_book.h"
#include "perfdata/capture_info.h"
#include "symbolize/embedded.h"
#include "symbolize/jit_files.h"
#include "symbolize/kernel.h"
#include "symbolize/listed_names.h"
#include "symbolize/shelf.h"

/* Set in an offset to ask for the variable there instead of the function. */
#define DATA_OFFSET_FLAG (1ULL << 62)

/* What all objects of a capture draw on. */
struct name_sources {
    const struct capture_info *info;
    struct search search;
    struct embedded embedded;
    struct kernel *kernel; /* NULL until the kernel's mapping is known */
    struct shelf *shelf;   /* may be NULL */
};

struct mapped_object {
    const char *name, *identity;
    enum object_kind kind;
    struct map_record map; /* its first mapping, or its first executable one */
    struct binary_request request;
    const char *sole_symbol; /* of a BPF program */

    object_id object; /* NOT_FOUND until an address in it is met */
    uint32_t problems;
    struct notes notes;
    VECTOR(uint32_t) sites; /* kept by struct registry */

    const struct embedded_object *embedded;
    const struct simpleperf_file *simpleperf;
    struct symbol_table simpleperf_symbols;
    listed_names listed;
    _Atomic bool has_trampolines; /* it is the JIT of a process that runs CPython */
    bool is_open;
    bool knows_more;         /* than is embedded, since a debug file has come */
    bool is_program;         /* a process began with it, so it was never unmapped */
    bool is_injected;        /* a file that `perf inject --jit` made of one generated function */
    bool has_timeless_names; /* it is a JIT that had only a perf map when it was first sampled */
    struct jit_files jit;
    struct mapped_object *parent; /* the JIT whose code a forked process began with */
    range_list inherited;         /* where that code is */
    uint64_t forked_at;

    struct task loading;
    pthread_mutex_t lock; /* for these, and all use of the binary */
    bool sought_binary;
    uint32_t search_problems;
    struct binary *binary;
    struct rule_book *_Atomic rules;
};

/* Whether an address can have different names at different times. */
static inline bool names_change(const struct mapped_object *mapped) {
    return mapped->kind == OBJECT_JIT && !mapped->has_timeless_names;
}

/* Finds its source of names, and with it `problems`. Only the first call does anything. */
void mapped_object_open(struct mapped_object *mapped, const struct name_sources *sources);
/* Has its symbols read beside the caller. */
void mapped_object_preload(struct mapped_object *mapped);
/* Lets go of a file that was overwritten, and looks for the recorded one again. */
void mapped_object_reopen(struct mapped_object *mapped, const struct name_sources *sources);
void mapped_object_deinit(struct mapped_object *mapped);

/* The verified file, or NULL. */
struct binary *mapped_object_binary(struct mapped_object *mapped,
                                    const struct name_sources *sources);
enum rule_search { RULE_FOUND, RULE_MISSING, RULE_WITHOUT_BINARY };
enum rule_search mapped_object_rule(struct mapped_object *mapped,
                                    const struct name_sources *sources, struct rule_query query,
                                    struct unwind_rule *rule);
struct call_site mapped_object_call_site(struct mapped_object *mapped,
                                         const struct name_sources *sources,
                                         struct rule_query query);
uint32_t mapped_object_frame_size(struct mapped_object *mapped, const struct name_sources *sources,
                                  struct rule_query query);
/* Whether a stub's name is that of the function at an offset. */
bool mapped_object_is_stubbed(struct mapped_object *mapped, const struct name_sources *sources,
                              uint64_t offset, const char *stub);
struct build_id_text mapped_object_build_id(const struct mapped_object *mapped);
uint32_t mapped_object_problems(const struct mapped_object *mapped);

/* Replaces `frames`. Returns the first later time at which they may differ, or UINT64_MAX. */
uint64_t mapped_object_frames(struct mapped_object *mapped, const struct name_sources *sources,
                              uint64_t offset, uint64_t time, enum detail detail,
                              source_frames *frames);
