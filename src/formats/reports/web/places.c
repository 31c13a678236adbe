#include "formats/reports/web/places.h"

#include "aggregate/own_code.h"

static uint32_t extend(struct places *places, uint32_t list, struct site site) {
    return prefix_tree_child(&places->lists, list,
                             table_intern(&places->sites, &site, sizeof site));
}

static uint32_t add_place(struct places *places, struct place place) {
    return table_intern(&places->all, &place, sizeof place);
}

static uint32_t add_frame_name(struct places *places, name_id name) {
    uint32_t list = extend(places, 0, (struct site){name});
    return add_place(places, (struct place){list, list});
}

void places_of_names(struct places *places, const struct naming *naming) {
    *places = (struct places){naming};
    prefix_tree_init(&places->lists);
    for (name_id name = 0; name < naming->all.count; name++)
        add_frame_name(places, name);
}

typedef VECTOR(const struct frame *) frame_list;

static uint32_t list_of(struct places *places, location_id location, frame_list *frames) {
    const struct locations *locations = &places->profile.locations;
    struct name_span span = names_of(places->naming, location);
    frame_id id = locations->all.items[location].frame;
    frames->count = 0;
    do
        vector_push(frames, &locations->frames.items[id]);
    while ((id = locations->frames.items[id].inlined_into));
    uint32_t list = 0;
    for (uint32_t i = 0; i < span.count; i++) {
        const struct frame *frame = frames->items[frames->count - 1 - i];
        list = extend(places, list,
                      (struct site){span.items[i], frame->line ? frame->file : 0, frame->line});
    }
    return list;
}

/* Own code is made of new frames and locations, which the original must not get. Those that are
 * copied are not indexed, so some may be added twice, which names do not tell apart. */
static void copy_profile(struct profile *copy, const struct profile *profile) {
    *copy = *profile;
    copy->locations = (struct locations){profile->locations.strings};
    copy->locations.objects.untyped = profile->locations.objects.untyped;
    vector_append(&copy->locations.frames, profile->locations.frames.items,
                  profile->locations.frames.count);
    vector_append(&copy->locations.all, profile->locations.all.items, profile->locations.all.count);
}

void places_of_locations(struct places *places, const struct profile *profile,
                         const struct naming_options *options, struct classifier classifier) {
    *places = (struct places){&places->own_naming};
    prefix_tree_init(&places->lists);
    copy_profile(&places->profile, profile);
    struct own_code own;
    own_code_init(&own, &places->profile.locations);
    own_code_catch_up(&own);
    naming_init(&places->own_naming, &places->profile, options);
    /* To a call tree, these are names: one for each location. */
    struct naming as_naming = {profile, .cut = add_frame_name(places, places->naming->cut)};
    frame_list frames = {0};
    vector_push(&as_naming.first, 0);
    for (location_id id = 0; id < profile->locations.all.count; id++) {
        location_id part = own.of_location.items[id];
        struct place place = {list_of(places, id, &frames)};
        place.own = part == NOT_FOUND ? 0 : list_of(places, part, &frames);
        vector_push(&as_naming.of_locations, add_place(places, place));
        vector_push(&as_naming.first, id + 1);
    }
    call_tree_init(&places->tree, &as_naming, classifier);
    naming_deinit(&as_naming);
    vector_deinit(&frames);
    own_code_deinit(&own);
}

void places_deinit(struct places *places) {
    table_deinit(&places->sites);
    prefix_tree_deinit(&places->lists);
    table_deinit(&places->all);
    table_deinit(&places->profile.locations.frames);
    table_deinit(&places->profile.locations.all);
    naming_deinit(&places->own_naming);
    call_tree_deinit(&places->tree);
}

static int compare_lists(const struct places *places, uint32_t a, uint32_t b) {
    const struct prefix_node *lists = places->lists.nodes.items;
    int order = 0;
    for (; !order && a != b && a && b; a = lists[a].parent, b = lists[b].parent) {
        const struct site *x = &places->sites.items[lists[a].item],
                          *y = &places->sites.items[lists[b].item];
        order = compare_names(places->naming, x->name, y->name);
        order = order ? order : COMPARE(x->line, y->line);
        if (!order)
            order = compare_strings(&places->naming->profile->locations.strings, x->file, y->file);
    }
    return order ? order : COMPARE(a != 0, b != 0);
}

int compare_places(const struct places *places, uint32_t a, uint32_t b) {
    const struct place *x = &places->all.items[a], *y = &places->all.items[b];
    int order = compare_lists(places, x->all, y->all);
    return order ? order : compare_lists(places, x->own, y->own);
}
