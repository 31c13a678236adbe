/* The data of a page. Names are written once, at the end, and referred to by number. */
#pragma once

#include "writer/grid.h"
#include "writer/json.h"

struct page_data {
    struct json json;
    const struct interner *strings;
    VECTOR(uint32_t) number_of; /* by string id: one more than its place in `names` */
    VECTOR(string_id) names;
};

/* `strings` must be printable. */
void page_data_begin(struct page_data *data, struct output *output, const struct interner *strings);
/* Adds the "names" member, and closes the object. */
void page_data_end(struct page_data *data);

/* Both go into an array. */
void page_data_name(struct page_data *data, string_id name);
void page_data_grid(struct page_data *data, const struct grid *grid);
