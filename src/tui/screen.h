/* The terminal: taking it over, drawing lines on it, and moving through them. */
#pragma once

#define NCURSES_NOMACROS
#include <curses.h>

#include "writer/output.h"

enum { HEADER_LINES = 2, ESCAPE = 27, DELETE = 127 };

struct screen_user {
    void (*draw)(void *context);
    bool (*take_key)(void *context, int key); /* false to leave */
    void *context;
};

/* Until the user leaves, the terminal goes away, or a signal ends the program. */
bool run_on_screen(struct screen_user user, FILE *keyboard, struct error *error);

/* The lines between the header and the last. */
size_t body_height(void);
/* Draws and empties `text`. Lines are drawn downward, so each covers what wrapped into it. */
void draw_line(struct output *text, size_t line, size_t shift, attr_t look);

/* A place in a list of lines. Zeroed is the start. */
struct viewport {
    size_t cursor, top, shift;
};

/* False if the key moves nothing. */
bool viewport_take_key(struct viewport *viewport, int key);
/* Brings the cursor within the lines, and into sight. */
void viewport_settle(struct viewport *viewport, size_t count);
