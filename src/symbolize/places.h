/*
 * Addresses -> places in mapped objects, and the rules for unwinding there. Each worker has a
 * finder of its own. What its cache lacks is put off, and then looked up together.
 */
#pragma once

#include "symbolize/address_space.h"
#include "symbolize/mapped_object.h"
#include "unwind/unwinder.h"

struct kernel_maps {
    struct address_space space; /* modules and BPF programs */
    struct mapping image;       /* old captures give it a range that includes them */
};

/* A finder numbers its places in the order of meeting. */
struct place {
    uint64_t offset;              /* the address itself, if it is not mapped */
    struct mapped_object *mapped; /* or NULL */
    uint32_t kind;                /* enum object_kind, for one that is not */
    uint32_t is_return; /* the last byte of a call has another rule than an instruction there */
};

typedef VECTOR(struct place) place_list;

/* What addresses mean in one mode of one sample. */
struct address_view {
    enum object_kind mode;
    uint32_t generation;
    const struct address_space *space, *before_exec; /* either may be NULL */
    const struct mapping *image;                     /* likewise */
};

struct address_view view_of_mode(enum object_kind mode, const struct address_space *space,
                                 const struct address_space *before_exec,
                                 const struct kernel_maps *kernel);

struct cached_address {
    uint64_t key;
    uint32_t generation; /* 0 marks a free slot */
    uint32_t place;
    struct code_site site; /* CODE_UNMAPPED until it has been sought */
};

struct known_place {
    struct place place;
    struct code_site site; /* likewise */
};

struct known_call {
    struct place place;
    struct call_site site;
};

struct known_frame {
    struct place place;
    uint32_t size;
};

enum { ADDRESS_CACHE_BITS = 13 };

/* Zeroed, with `sources` set, is ready. */
struct place_finder {
    const struct name_sources *sources;
    TABLE(struct known_place) known;
    TABLE(struct known_call) calls;
    TABLE(struct known_frame) frames;
    struct interner rules; /* few differ, so sharing them keeps them in the CPU's cache */
    VECTOR(struct question) questions;
    struct cached_address cache[1 << ADDRESS_CACHE_BITS];
};

void place_finder_deinit(struct place_finder *finder);

/* No address has that bit unlike the one above it. */
static inline uint64_t cache_key(uint64_t address, bool is_return) {
    return address ^ (uint64_t)is_return << 62;
}

static inline struct cached_address *cache_slot(struct place_finder *finder, uint64_t key) {
    return &finder->cache[key * 0x9e3779b97f4a7c15 >> (64 - ADDRESS_CACHE_BITS)];
}

void ask_for_place(struct place_finder *finder, const struct address_view *view, uint64_t address,
                   bool is_return, uint32_t *place);
void ask_for_site(struct place_finder *finder, const struct address_view *view,
                  const struct unwinder *unwinder, uint32_t *place, struct code_site *site);
/* Sets what the next two were to set, at the latest. Adds the places that are new to the list. */
void answer_questions(struct place_finder *finder, place_list *added);

static inline void find_place(struct place_finder *finder, const struct address_view *view,
                              uint64_t address, bool is_return, uint32_t *place) {
    const struct cached_address *slot = cache_slot(finder, cache_key(address, is_return));
    if (slot->key == cache_key(address, is_return) && slot->generation == view->generation)
        *place = slot->place;
    else
        ask_for_place(finder, view, address, is_return, place);
}

/* Of the unwinder's candidate. There is a place only if the site is not CODE_UNMAPPED. */
static inline void find_site(struct place_finder *finder, const struct address_view *view,
                             const struct unwinder *unwinder, uint32_t *place,
                             struct code_site *site) {
    uint64_t key = cache_key(unwinder->address, unwinder->is_return);
    const struct cached_address *slot = cache_slot(finder, key);
    *place = slot->place;
    *site = slot->site;
    if (slot->key != key || slot->generation != view->generation || site->kind == CODE_UNMAPPED)
        ask_for_site(finder, view, unwinder, place, site);
}

enum call_verdict judge_call(struct place_finder *finder, const struct address_view *view,
                             const struct architecture *architecture, uint64_t return_address,
                             uint64_t callee);
/* At the unwinder's candidate; see struct call_judge. */
uint32_t find_frame_size(struct place_finder *finder, const struct address_view *view,
                         const struct unwinder *unwinder);
