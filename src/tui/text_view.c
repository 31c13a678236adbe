#include "tui/text_view.h"

void text_view_show(struct text_view *view) {
    vector_push(&view->starts, 0);
    for (size_t i = 0; i < view->text.used; i++) {
        if (view->text.buffer[i] != '\n')
            continue;
        view->text.buffer[i] = 0;
        vector_push(&view->starts, i + 1);
    }
}

static const char *line_at(const struct text_view *view, size_t line) {
    return line + 1 < view->starts.count ? view->text.buffer + view->starts.items[line] : "";
}

void text_view_draw(struct text_view *view, struct output *scratch) {
    struct viewport *viewport = &view->viewport;
    viewport_settle(viewport, view->starts.count - 2);
    output_text(scratch, line_at(view, 0));
    draw_line(scratch, 1, 0, A_BOLD);
    for (size_t line = viewport->top; line < viewport->top + body_height(); line++) {
        output_text(scratch, line_at(view, line + 1));
        draw_line(scratch, HEADER_LINES + line - viewport->top, viewport->shift,
                  line == viewport->cursor ? A_REVERSE : A_NORMAL);
    }
}

void text_view_go_to_hottest(struct text_view *view) {
    double most = 0;
    bool is_in_table = false;
    for (size_t line = 1; line + 1 < view->starts.count; line++) {
        char *end;
        double share = strtod(line_at(view, line), &end);
        is_in_table |= !*line_at(view, line);
        if (is_in_table && *end == '%' && share > most) {
            most = share;
            view->viewport.cursor = line - 1;
        }
    }
    size_t cursor = view->viewport.cursor;
    view->viewport.top = cursor < body_height() ? 0 : cursor - body_height() / 2;
}

void text_view_deinit(struct text_view *view) {
    output_discard(&view->text);
    vector_deinit(&view->starts);
    view->viewport = (struct viewport){0};
}
