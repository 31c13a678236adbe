/*
 * JSON read through YAJL into four bytes a value, so that a reader takes keys in any order.
 * Whatever is missing, null or of another kind reads as absent, so lookups can be chained.
 */
#pragma once

#include "formats/import/importer.h"

enum json_kind { JSON_ABSENT, JSON_SMALL, JSON_DECIMAL, JSON_TEXT, JSON_ARRAY, JSON_OBJECT };

/* The items of an array follow its cell, as do the keys and values of an object. */
struct json_cell {
    uint32_t kind : 3;
    /* A natural number, the place of a decimal, a string id, or where a container ends: 0 if it
     * never does. */
    uint32_t content : 29;
};

struct json_document;

struct json_value {
    struct json_document *document;
    const struct json_cell *cell;
};

extern const struct json_value json_absent;

typedef bool json_test(struct json_value root);
typedef bool json_importer(struct importer *importer, struct json_value root, struct error *error);

/* Whether the bytes open an object whose start passes the test. */
bool json_recognise(struct bytes bytes, json_test *test);
/* Of broken JSON, `import` gets what precedes the break, and the break is the error. */
bool json_read(const struct input *input, struct profile *profile, json_importer *import,
               struct error *error);

static inline bool json_is(struct json_value value, enum json_kind kind) {
    return value.cell->kind == kind;
}

static inline bool json_is_number(struct json_value value) {
    return json_is(value, JSON_SMALL) || json_is(value, JSON_DECIMAL);
}

/* An array or object that the input does not break off in. */
static inline bool json_is_whole(struct json_value value) {
    return value.cell->kind >= JSON_ARRAY && value.cell->content;
}

struct json_value json_get(struct json_value object, const char *key);

struct json_items {
    struct json_value next;
    const struct json_cell *end, *cells;
};

struct json_items json_items_of(struct json_value array);

static inline bool json_take(struct json_items *items, struct json_value *item) {
    if (items->next.cell == items->end)
        return false;
    *item = items->next;
    items->next.cell = item->cell->kind < JSON_ARRAY ? item->cell + 1
                       : item->cell->content         ? items->cells + item->cell->content
                                                     : items->end;
    return true;
}

struct json_value json_first(struct json_value array);

/* The items of an array by their places, up to the first that is an array or object. */
struct json_column {
    struct json_value first;
    size_t count;
};

struct json_column json_column_of(struct json_value object, const char *key);

static inline struct json_value json_row(struct json_column column, size_t row) {
    return row < column.count ? (struct json_value){column.first.document, column.first.cell + row}
                              : json_absent;
}

/* Rounds the number times 10^power. False if it is no number, or does not fit. */
bool json_integer(struct json_value value, int power, int64_t *result);

/* NOT_FOUND unless it is a natural number below that. */
uint32_t json_large_index(struct json_value value);

static inline uint32_t json_index(struct json_value value) {
    return json_is(value, JSON_SMALL) ? value.cell->content : json_large_index(value);
}

/* Empty if it is no text. It lives as long as the document. */
const char *json_string(struct json_value value);

/* As import_text and import_object, but each text is looked at once. */
string_id json_import_text(struct importer *importer, struct json_value text);
object_id json_import_object(struct importer *importer, struct json_value path);

/* Our writers say so in the title, where a format made them lay samples out end to end. */
bool json_denies_times(struct json_value title);

/* Weights without a unit are multiplied by the power of ten that keeps their fractions. */
struct json_fractions {
    int decimals;
    double sum;
};

void json_note_fraction(struct json_fractions *fractions, struct json_value weight);
int json_power_for(struct json_fractions fractions);
/* Such as "weight*1e3", so that it is never added to weights on another scale. */
event_id json_fraction_event(struct importer *importer, int power);
