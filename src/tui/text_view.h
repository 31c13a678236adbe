/* Some lines of printable text to move through. Zeroed is empty. */
#pragma once

#include "tui/screen.h"

struct text_view {
    struct output text;    /* write it, and then call text_view_show */
    VECTOR(size_t) starts; /* of each line, and one more */
    struct viewport viewport;
};

void text_view_show(struct text_view *view);
/* Its first line stays in sight, as the second of the header. */
void text_view_draw(struct text_view *view, struct output *scratch);
/* To the line whose first column has the highest share. */
void text_view_go_to_hottest(struct text_view *view);
void text_view_deinit(struct text_view *view);
