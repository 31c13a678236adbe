/* All that a capture maps. Each address is resolved once for its module, whoever mapped it. */
#pragma once

#include "symbolize/address_space.h"
#include "symbolize/module.h"

struct symbolizer_options {
    struct search_options search;
    enum detail detail;
    enum {
        NAME_AT_ONCE, /* samples arrive with all their frames */
        NAME_LAST,    /* most frames come at the end, in parallel */
        NAME_NOTHING  /* the places are only listed, for modules_embed */
    } naming;
    unsigned threads;
    bool live; /* the processes are running now: open their files as soon as they are mapped */
};

/* One offset of one module. */
struct site {
    uint64_t offset;
    struct module *module;
    uint64_t until; /* when `location` has to be looked up again */
    location_id location;
    bool has_rule;
    const struct unwind_rule *rule;
};

struct module_key {
    string_id path, identity;
    uint64_t kind;
    struct module *module;
};

struct listed_id {
    string_id path;
    struct build_id id;
};

struct modules {
    VECTOR(struct module *) of_object; /* the first that was each */
    const struct symbolizer_options *options;
    struct name_sources sources;
    struct locations *locations;
    TABLE(struct module_key) all;
    TABLE(struct site) sites;
    TABLE(struct listed_id) listed_ids;
    size_t ids_listed;
    struct arena arena;
    source_frames frames;
};

void modules_init(struct modules *modules, const struct capture_info *info,
                  const struct symbolizer_options *options, struct locations *locations,
                  struct notes *notes);
void modules_deinit(struct modules *modules, struct notes *notes);

/* What an MMAP, MMAP2 or KSYMBOL record maps; without a module if it is no place for code or data.
 */
struct mapping modules_map(struct modules *modules, const struct record *record);
/* The module for addresses of this kind that lie in no mapping. */
struct module *modules_unmapped(struct modules *modules, enum object_kind kind);
object_id modules_object(struct modules *modules, struct module *module);

/* Valid until the next call. */
struct site *modules_site(struct modules *modules, struct module *module, uint64_t offset,
                          uint64_t time);
/* The name of the data at an offset that runs on from the module's code, or NULL. */
const char *modules_variable(struct modules *modules, struct module *module, uint64_t offset);
/* Adds the detail that was put off, and what went wrong to each object. */
void modules_finish(struct modules *modules);
/* The FEATURE_PROFCONV section for all sites so far. */
byte_list modules_embed(struct modules *modules, const cut_counts *cuts);

frame_id intern_frames(struct locations *locations, const struct source_frame *frames,
                       size_t count);
/* The start of the symbol that a location is in, even if it has not been named yet; else 0. */
uint64_t modules_symbol_start(struct modules *modules, location_id id);
