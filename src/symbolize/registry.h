/* All that a capture maps. Each address is resolved once for its object, whoever mapped it. */
#pragma once

#include "base/ranges.h"
#include "symbolize/address_space.h"
#include "symbolize/places.h"

struct symbolizer_options {
    struct search_options search;
    enum detail detail;
    enum {
        NAME_AT_ONCE, /* samples arrive with all their frames */
        NAME_LAST,    /* most frames come at the end, in parallel */
        NAME_NOTHING  /* the places are only listed, for registry_embed */
    } naming;
    unsigned threads;
    bool live; /* the processes are running now: open their files as soon as they are mapped */
    struct shelf *shelf; /* for one of several live recordings; else NULL */
    range_list times;    /* of the samples that are wanted */
    bool borrow_for_all; /* not only events recorded with call-graph=ref borrow stacks */
    /* Each branch is a sample: its source calls its target, and it has labels for how it went. */
    bool by_branch;
    text_list kept_fields;    /* of tracepoints, to become labels */
    text_list printed_fields; /* of perf script, for sample.fields */
    bool with_addresses, with_accesses, with_run_id, with_facts;
};

/* One offset of one object. */
struct site {
    uint64_t offset;
    struct mapped_object *mapped;
    uint64_t until; /* when `location` has to be looked up again */
    location_id location;
};

struct object_key {
    string_id path, identity;
    uint64_t kind;
    struct mapped_object *mapped;
};

struct listed_id {
    string_id path;
    struct build_id id;
};

struct registry {
    VECTOR(struct mapped_object *) of_object; /* the first that was each */
    const struct symbolizer_options *options;
    struct name_sources sources;
    struct locations *locations;
    TABLE(struct object_key) all;
    TABLE(struct site) sites;
    TABLE(struct listed_id) listed_ids;
    size_t ids_listed;
    struct mapped_object *unmapped[OBJECT_KINDS];
    struct arena arena;
    source_frames frames;
};

void registry_init(struct registry *registry, const struct capture_info *info,
                   const struct symbolizer_options *options, struct locations *locations,
                   struct notes *notes);
void registry_deinit(struct registry *registry, struct notes *notes);

/* What an MMAP, MMAP2 or KSYMBOL record maps; without an object if it only unmaps. */
struct mapping registry_map(struct registry *registry, const struct record *record);
/* The generated code of a record's process. */
struct mapped_object *registry_jit(struct registry *registry, const struct record *record);
/* The location of an address that lies in no mapping. */
location_id registry_unmapped(struct registry *registry, enum object_kind kind, uint64_t address);

/* Valid until the next call. */
struct site *registry_site(struct registry *registry, struct mapped_object *mapped, uint64_t offset,
                           uint64_t time);
/* The static variable at an address of a process, such as "slots[3].lock"; or NULL. */
const char *registry_variable(struct registry *registry, const struct address_space *space,
                              uint64_t address);
/* Has the CPU fetch what registry_site will need for these. */
void registry_prefetch(const struct registry *registry, const struct place *places, size_t count);
/* Adds the detail that was put off, and what went wrong to each object. */
void registry_finish(struct registry *registry);
/* The FEATURE_PROFCONV section for all sites so far. */
byte_list registry_embed(struct registry *registry, const cut_counts *cuts);

frame_id intern_frames(struct locations *locations, const struct source_frame *frames,
                       size_t count);
/* The start of the symbol that a location is in, even if it has not been named yet; else 0. */
uint64_t registry_symbol_start(struct registry *registry, location_id id);
