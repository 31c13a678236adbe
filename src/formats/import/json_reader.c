#include "formats/import/json_reader.h"

#include <math.h>
#include <stdio.h>
#include <yajl/yajl_parse.h>

#include "base/text.h"
#include "formats/import/lines.h"

enum {
    MAX_CONTENT = (1 << 29) - 1,
    MAX_NESTING = 2 * MAX_SHOWN_DEPTH + 8 /* V8 once nested an object and an array for each call */
};

/* Exact to 19 digits, where a double would lose the nanoseconds of a date. */
struct decimal {
    uint64_t digits;
    int32_t exponent;
    bool is_negative;
};

struct imported_text {
    string_id text;
    object_id object; /* plus one */
};

struct json_document {
    VECTOR(struct json_cell) cells;
    VECTOR(struct decimal) decimals;
    VECTOR(uint32_t) open;
    struct interner strings;
    VECTOR(struct imported_text) imported; /* by string id */
};

static const struct json_cell absent_cell;
const struct json_value json_absent = {NULL, &absent_cell};

static inline int add_cell(struct json_document *document, enum json_kind kind, size_t content) {
    vector_push(&document->cells, (struct json_cell){kind, (uint32_t)content});
    return document->cells.count < MAX_CONTENT;
}

static int add_null(void *document) {
    return add_cell(document, JSON_ABSENT, 0);
}

static int add_boolean(void *document, int truth) {
    (void)truth;
    return add_null(document);
}

/* YAJL has checked the grammar. */
static struct decimal decimal_of(const char *text, const char *end) {
    enum { HUGE_EXPONENT = 9999 };
    struct decimal number = {.is_negative = *text == '-'};
    int64_t exponent = 0, written = 0;
    bool in_fraction = false;
    for (text += number.is_negative; text < end && (*text | ' ') != 'e'; text++) {
        if (*text == '.') {
            in_fraction = true;
        } else if (number.digits < UINT64_MAX / 10) {
            number.digits = number.digits * 10 + (unsigned)(*text - '0');
            exponent -= in_fraction;
        } else {
            exponent += !in_fraction;
        }
    }
    for (const char *digit = text; digit < end && written < INT32_MAX; digit++)
        if (*digit >= '0' && *digit <= '9')
            written = written * 10 + (*digit - '0');
    exponent += text < end && text[1] == '-' ? -written : written;
    for (; number.digits && number.digits % 10 == 0; exponent++)
        number.digits /= 10;
    if (llabs(exponent) > HUGE_EXPONENT)
        exponent = exponent < 0 ? -HUGE_EXPONENT : HUGE_EXPONENT;
    number.exponent = number.digits ? (int32_t)exponent : 0;
    return number;
}

static int add_number(void *context, const char *text, size_t length) {
    struct json_document *document = context;
    size_t small = 0, at = 0;
    for (; at < length && at < 8 && text[at] >= '0' && text[at] <= '9'; at++)
        small = small * 10 + (size_t)(text[at] - '0');
    if (at == length)
        return add_cell(document, JSON_SMALL, small);
    vector_push(&document->decimals, decimal_of(text, text + length));
    return add_cell(document, JSON_DECIMAL, document->decimals.count - 1);
}

static int add_text(void *context, const unsigned char *text, size_t length) {
    struct json_document *document = context;
    return add_cell(document, JSON_TEXT,
                    intern_bytes(&document->strings, (const char *)text, length));
}

static int open_container(struct json_document *document, enum json_kind kind) {
    vector_push(&document->open, (uint32_t)document->cells.count);
    return add_cell(document, kind, 0) && document->open.count < MAX_NESTING;
}

static int open_object(void *document) {
    return open_container(document, JSON_OBJECT);
}

static int open_array(void *document) {
    return open_container(document, JSON_ARRAY);
}

static int close_container(void *context) {
    struct json_document *document = context;
    document->cells.items[document->open.items[--document->open.count]].content =
        (uint32_t)document->cells.count;
    return true;
}

/* The bytes open an object. A number that they end in may have lost digits, and is left out. */
static bool parse(struct json_document *document, struct bytes bytes, struct error *error) {
    static const yajl_callbacks callbacks = {add_null,        add_boolean, NULL,           NULL,
                                             add_number,      add_text,    open_object,    add_text,
                                             close_container, open_array,  close_container};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, document);
    if (!parser)
        out_of_memory();
    yajl_config(parser, yajl_dont_validate_strings, 1);
    struct bytes text = without_byte_order_mark(bytes);
    yajl_status status = yajl_parse(parser, text.data, text.size);
    if (status == yajl_status_error) {
        char *cause = (char *)yajl_get_error(parser, false, NULL, 0);
        error_set(error, "its JSON is broken near byte %zu: %.*s",
                  bytes.size - text.size + yajl_get_bytes_consumed(parser),
                  (int)strcspn(cause, "\n"), cause);
        yajl_free_error(parser, (unsigned char *)cause);
    } else if (document->open.count >= MAX_NESTING) {
        error_set(error, "its JSON is nested more than %d deep", MAX_NESTING - 1);
    } else if (status != yajl_status_ok) {
        error_set(error, "its JSON has more than %d values", MAX_CONTENT - 1);
    } else if (document->open.count) {
        error_set(error, "its JSON is cut short");
    }
    yajl_free(parser);
    return status == yajl_status_ok && !document->open.count;
}

static struct json_value root_of(struct json_document *document) {
    return document->cells.count ? (struct json_value){document, document->cells.items}
                                 : json_absent;
}

static void document_deinit(struct json_document *document) {
    vector_deinit(&document->cells);
    vector_deinit(&document->decimals);
    vector_deinit(&document->open);
    vector_deinit(&document->imported);
    interner_deinit(&document->strings);
}

bool json_recognise(struct bytes bytes, json_test *test) {
    enum { MOST_LOOKED_AT = 64 << 10 };
    bytes.size = bytes.size < MOST_LOOKED_AT ? bytes.size : MOST_LOOKED_AT;
    struct json_document document = {0};
    struct error ignored;
    parse(&document, bytes, &ignored);
    bool passes = json_is(root_of(&document), JSON_OBJECT) && test(root_of(&document));
    document_deinit(&document);
    return passes;
}

bool json_read(const struct input *input, struct profile *profile, json_importer *import,
               struct error *error) {
    struct json_document document = {0};
    struct importer importer = {profile};
    struct error consequence;
    bool is_whole = parse(&document, input->bytes, error);
    is_whole &= import(&importer, root_of(&document), is_whole ? error : &consequence);
    document_deinit(&document);
    import_finish(&importer);
    return is_whole;
}

static struct json_items contents_of(struct json_value value, enum json_kind kind) {
    if (!value.document || !json_is(value, kind))
        return (struct json_items){json_absent, json_absent.cell};
    const struct json_cell *cells = value.document->cells.items;
    size_t end = value.cell->content ? value.cell->content : value.document->cells.count;
    return (struct json_items){{value.document, value.cell + 1}, cells + end, cells};
}

struct json_items json_items_of(struct json_value array) {
    return contents_of(array, JSON_ARRAY);
}

struct json_value json_get(struct json_value object, const char *key) {
    struct json_items members = contents_of(object, JSON_OBJECT);
    for (struct json_value name, value;
         json_take(&members, &name) && json_take(&members, &value);) {
        const char *text = text_of(&object.document->strings, name.cell->content);
        if (*text == *key && !strcmp(text, key))
            return value;
    }
    return json_absent;
}

struct json_value json_first(struct json_value array) {
    struct json_items items = json_items_of(array);
    struct json_value first;
    return json_take(&items, &first) ? first : json_absent;
}

struct json_column json_column_of(struct json_value object, const char *key) {
    struct json_items items = json_items_of(json_get(object, key));
    struct json_column column = {items.next};
    for (struct json_value item; json_take(&items, &item) && item.cell->kind < JSON_ARRAY;)
        column.count++;
    return column;
}

static struct decimal decimal_at(struct json_value number) {
    return json_is(number, JSON_DECIMAL) ? number.document->decimals.items[number.cell->content]
                                         : (struct decimal){number.cell->content};
}

bool json_integer(struct json_value value, int power, int64_t *result) {
    if (!json_is_number(value))
        return false;
    struct decimal number = decimal_at(value);
    for (power += number.exponent; power > 0; power--)
        if (__builtin_mul_overflow(number.digits, 10, &number.digits))
            return false;
    for (; power < 0 && number.digits; power++)
        number.digits = number.digits / 10 + (power == -1 && number.digits % 10 >= 5);
    if (number.digits > INT64_MAX)
        return false;
    *result = number.is_negative ? -(int64_t)number.digits : (int64_t)number.digits;
    return true;
}

uint32_t json_large_index(struct json_value value) {
    int64_t index;
    bool is_whole = json_integer(value, 0, &index) && decimal_at(value).exponent >= 0;
    return is_whole && index >= 0 && index < NOT_FOUND ? (uint32_t)index : NOT_FOUND;
}

const char *json_string(struct json_value value) {
    return json_is(value, JSON_TEXT) ? text_of(&value.document->strings, value.cell->content) : "";
}

static struct imported_text *imported(struct importer *importer, struct json_value text) {
    vector_extend(&text.document->imported, (size_t)text.cell->content + 1);
    struct imported_text *known = &text.document->imported.items[text.cell->content];
    if (!known->text)
        known->text = import_text(importer, bytes_of_text(json_string(text)));
    return known;
}

string_id json_import_text(struct importer *importer, struct json_value text) {
    return *json_string(text) ? imported(importer, text)->text : 0;
}

object_id json_import_object(struct importer *importer, struct json_value path) {
    if (!*json_string(path))
        return import_object(importer, 0, OBJECT_NONE);
    struct imported_text *known = imported(importer, path);
    bool is_kernel = starts_with(json_string(path), "[kernel");
    if (!known->object)
        known->object =
            import_object(importer, known->text, is_kernel ? OBJECT_KERNEL : OBJECT_USER) + 1;
    return known->object - 1;
}

bool json_denies_times(struct json_value title) {
    return ends_with(json_string(title), ", without times");
}

void json_note_fraction(struct json_fractions *fractions, struct json_value weight) {
    if (!json_is_number(weight))
        return;
    struct decimal number = decimal_at(weight);
    fractions->sum += (double)number.digits * (number.exponent ? pow(10, number.exponent) : 1);
    if (-number.exponent > fractions->decimals)
        fractions->decimals = -number.exponent;
}

/* Digits past the 15th of the sum are the noise of the writer's doubles. */
int json_power_for(struct json_fractions fractions) {
    int power = 0;
    while (power < fractions.decimals && (fractions.sum *= 10) < 1e15)
        power++;
    return power;
}

event_id json_fraction_event(struct importer *importer, int power) {
    char name[32];
    snprintf(name, sizeof name, "weight*1e%d", power);
    return import_event(importer, import_text(importer, bytes_of_text(name)), UNIT_COUNT,
                        EVENT_HAS_STACKS | EVENT_NO_COUNTS);
}
