/* What a page knows of a location: its frames, with their lines, and what `--own-code` leaves. */
#pragma once

#include "aggregate/call_tree.h"

struct site {
    name_id name;
    string_id file; /* in the profile's strings */
    uint32_t line;
};

/* Both are in places.lists. */
struct place {
    uint32_t all, own;
};

/* It must not move. */
struct places {
    const struct naming *naming;
    TABLE(struct site) sites;
    struct prefix_tree lists; /* of sites, outermost first */
    TABLE(struct place) all;

    /* Only for places_of_locations. */
    struct profile profile; /* shares all but its frames and locations with the original */
    struct naming own_naming;
    struct call_tree tree; /* named with places, under commands */
};

/* A place for each name, with the name's id. */
void places_of_names(struct places *places, const struct naming *naming);
/* The classifier's roots must be commands. */
void places_of_locations(struct places *places, const struct profile *profile,
                         const struct naming_options *options, struct classifier classifier);
void places_deinit(struct places *places);

/* Orders by content. */
int compare_places(const struct places *places, uint32_t a, uint32_t b);
