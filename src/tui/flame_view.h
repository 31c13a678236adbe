/* A flame graph on the terminal, with its root at the top. */
#pragma once

#include "aggregate/call_tree.h"
#include "tui/screen.h"

struct flame_view {
    const struct naming *naming;
    struct call_tree tree;
    uint32_t top, selected; /* nodes */
};

/* `chosen` is by event, and `zoomed`, which may be NULL, by entry. */
struct flame_view *flame_view_create(const struct naming *naming, const bool *chosen,
                                     const bool *zoomed);
void flame_view_destroy(struct flame_view *view);

/* With the second line of the header. */
void flame_view_draw(const struct flame_view *view, struct output *text);
/* False if the key does nothing here. */
bool flame_view_take_key(struct flame_view *view, int key);
/* NOT_FOUND for the whole. */
function_id flame_view_function(const struct flame_view *view);
