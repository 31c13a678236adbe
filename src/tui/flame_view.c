#include "tui/flame_view.h"

#include <math.h>

enum { WHOLE = 1 }; /* the only root */

typedef VECTOR(uint32_t) node_list;

struct shown_samples {
    const struct profile *profile;
    const bool *chosen, *zoomed;
};

static uint32_t classify(void *context, const struct entry *entry) {
    const struct shown_samples *shown = context;
    return shown->chosen[entry->event] &&
                   (!shown->zoomed || shown->zoomed[entry - shown->profile->entries.items])
               ? 0
               : NOT_FOUND;
}

struct flame_view *flame_view_create(const struct naming *naming, const bool *chosen,
                                     const bool *zoomed) {
    struct flame_view *view = allocate(1, sizeof *view);
    *view = (struct flame_view){naming, .top = WHOLE, .selected = WHOLE};
    call_tree_init(&view->tree, naming,
                   (struct classifier){
                       classify, &(struct shown_samples){naming->profile, chosen, zoomed}, true});
    return view;
}

void flame_view_destroy(struct flame_view *view) {
    if (view)
        call_tree_deinit(&view->tree);
    free(view);
}

static int compare_heaviest_first(const void *left, const void *right, void *context) {
    const struct flame_view *view = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(node_total(&view->tree, b).period, node_total(&view->tree, a).period);
    return order ? order
                 : compare_names(view->naming, view->tree.nodes[a].name, view->tree.nodes[b].name);
}

static node_list children_of(const struct flame_view *view, uint32_t node) {
    node_list children = {0};
    EACH_CHILD (child, &view->tree, node)
        vector_push(&children, child);
    vector_sort(&children, compare_heaviest_first, view);
    return children;
}

static const char *name_of(const struct flame_view *view, uint32_t node) {
    return node == WHOLE ? "all"
                         : naming_text(view->naming,
                                       view->naming->all.items[view->tree.nodes[node].name].text);
}

static bool is_on_selected_path(const struct flame_view *view, uint32_t node) {
    return view->selected >= node && view->selected < view->tree.nodes[node].end;
}

/* `line` counts from the first of the body, and may be above it. A bar's last cell parts it from
 * the next. */
static void draw_bars(const struct flame_view *view, uint32_t node, long line, double left,
                      double width) {
    int first = (int)lround(left), cells = (int)lround(left + width) - first;
    if (line >= (long)body_height() || (cells < 1 && !is_on_selected_path(view, node)))
        return;
    if (line >= 0) {
        const char *name = name_of(view, node);
        int room = cells > 1 ? cells - 1 : 1;
        first = first < COLS ? first : COLS - 1;
        attr_t look = node == view->selected ? A_BOLD | A_UNDERLINE : A_REVERSE;
        attrset((int)look);
        mvhline((int)line + HEADER_LINES, first, ' ' | look, room);
        mvaddnstr((int)line + HEADER_LINES, first, name, (int)text_prefix(name, (size_t)room));
    }
    node_list children = children_of(view, node);
    double scale = width / fmax(1, (double)node_total(&view->tree, node).period);
    vector_each (child, &children) {
        double part = scale * (double)node_total(&view->tree, *child).period;
        draw_bars(view, *child, line + 1, left, part);
        left += part;
    }
    vector_deinit(&children);
}

void flame_view_draw(const struct flame_view *view, struct output *text) {
    if (view->tree.count <= WHOLE)
        return;
    uint64_t whole = node_total(&view->tree, WHOLE).period;
    long depth = 0, below = (long)body_height() / 3;
    for (uint32_t node = view->selected; node != view->top; node = view->tree.nodes[node].parent)
        depth++;
    output_format(text, "%6.2f%% total, %.2f%% self  %s",
                  percent_of(node_total(&view->tree, view->selected).period, whole),
                  percent_of(node_self(&view->tree, view->selected).period, whole),
                  name_of(view, view->selected));
    draw_line(text, 1, 0, A_BOLD);
    long scrolled = depth + below + 1 - (long)body_height();
    draw_bars(view, view->top, scrolled > 0 ? -scrolled : 0, 0, COLS);
}

static void step_sideways(struct flame_view *view, bool to_the_right) {
    node_list siblings = children_of(view, view->tree.nodes[view->selected].parent);
    size_t place = 0;
    while (place < siblings.count && siblings.items[place] != view->selected)
        place++;
    place += to_the_right ? 1 : -1;
    if (view->selected != view->top && place < siblings.count)
        view->selected = siblings.items[place];
    vector_deinit(&siblings);
}

bool flame_view_take_key(struct flame_view *view, int key) {
    if (view->tree.count <= WHOLE)
        return false;
    node_list children = children_of(view, view->selected);
    uint32_t parent = view->tree.nodes[view->selected].parent,
             heaviest = children.count ? children.items[0] : view->selected;
    vector_deinit(&children);
    if (key == KEY_DOWN) {
        view->selected = heaviest;
    } else if (key == KEY_UP && view->selected != WHOLE) {
        view->top = view->top == view->selected ? parent : view->top;
        view->selected = parent;
    } else if (key == KEY_LEFT || key == KEY_RIGHT) {
        step_sideways(view, key == KEY_RIGHT);
    } else if (key == '\n') {
        view->top = view->selected;
    } else if (key == ESCAPE && view->top != WHOLE) {
        view->top = WHOLE;
    } else {
        return false;
    }
    return true;
}

function_id flame_view_function(const struct flame_view *view) {
    return view->selected == WHOLE
               ? NOT_FOUND
               : view->naming->all.items[view->tree.nodes[view->selected].name].function;
}
