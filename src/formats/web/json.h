/* The data of a page. It holds no <, > or &, so it is safe inside a script element of HTML or SVG.
 */
#pragma once

#include "writer/grid.h"

/* Names are written once, at the end, and referred to by number. */
struct json {
    struct output *output;
    const struct interner *strings;
    VECTOR(uint32_t) number_of; /* by string id: one more than its place in `names` */
    VECTOR(string_id) names;
    bool needs_comma;
};

/* Opens the outermost object. `strings` must be printable. */
void json_begin(struct json *json, struct output *output, const struct interner *strings);
/* Adds the "names" member, and closes the object. */
void json_end(struct json *json);

/* `key` is NULL inside an array. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
void json_number(struct json *json, const char *key, uint64_t number);
/* Takes printable text, which may have several lines. */
void json_text(struct json *json, const char *key, const char *text);
void json_name(struct json *json, string_id name);
void json_grid(struct json *json, const struct grid *grid);
