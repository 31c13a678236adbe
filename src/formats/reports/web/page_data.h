/*
 * The data of a page: JSON, with its many numbers packed into texts. Names are written once, at the
 * end, and referred to by number. page/unpack.js reads all of it.
 */
#pragma once

#include "writer/grid.h"
#include "writer/json.h"

/* Numbers ids in the order of their first use. Zeroed is empty. */
struct first_uses {
    VECTOR(uint32_t) number_of; /* by id: one more than its place in `ids` */
    VECTOR(uint32_t) ids;
};

/* It is new if that is what ids.count was. */
uint32_t number_by_use(struct first_uses *uses, uint32_t id);
void first_uses_deinit(struct first_uses *uses);

struct page_data {
    struct json json;
    const struct interner *strings;
    struct first_uses names;
    struct output packed;
};

/* Opens a script element. `strings` must be printable. */
void page_data_begin(struct page_data *data, const char *id, struct output *output,
                     const struct interner *strings);
/* Adds the member "names", and closes the element. */
void page_data_end(struct page_data *data);

/* Five bits to a letter, the lowest first; a sixth says that more follow. */
static inline void pack(struct page_data *data, uint64_t number) {
    for (; number >= 32; number >>= 5)
        output_char(&data->packed, (char)('?' + 32 + number % 32));
    output_char(&data->packed, (char)('?' + number));
}

static inline void pack_name(struct page_data *data, string_id name) {
    pack(data, number_by_use(&data->names, name));
}

/* Writes what has been packed since the last call. */
void page_data_packed(struct page_data *data, const char *key);
void page_data_grid(struct page_data *data, const char *key, const struct grid *grid);

/* As the text of an element of HTML or SVG. */
void write_markup_text(struct output *output, const char *text, size_t length);
