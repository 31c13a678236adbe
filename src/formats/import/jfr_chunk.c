#include "formats/import/jfr_chunk.h"

#include <endian.h>

enum { METADATA_EVENT, CHECKPOINT_EVENT };
enum { TEXT_NULL, TEXT_EMPTY, TEXT_POOLED, TEXT_UTF8, TEXT_UTF16, TEXT_LATIN1 };
enum { CONSTANT_KEY_SIZE = offsetof(struct jfr_constant, offset), MOST_NESTING = 16 };

static uint64_t offset_of(const struct jfr_chunk *chunk, const struct cursor *cursor) {
    return (uint64_t)(cursor->next - chunk->bytes.data);
}

static void put_utf8(struct jfr_chunk *chunk, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    vector_push(&chunk->scratch, (char)(leads[more] | code >> 6 * more));
    while (more--)
        vector_push(&chunk->scratch, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* What follows the byte that says the encoding. */
static const char *read_text(struct jfr_chunk *chunk, uint8_t encoding, struct cursor *cursor) {
    uint64_t length = encoding > TEXT_EMPTY ? jfr_integer(cursor) : 0;
    if (encoding == TEXT_POOLED || encoding > TEXT_LATIN1)
        cursor_fail(cursor);
    chunk->scratch.count = 0;
    for (uint32_t high = 0; length && !cursor->failed; length--) {
        uint32_t code = encoding == TEXT_UTF16 ? jfr_integer(cursor) & 0xffff : cursor_u8(cursor);
        if (encoding == TEXT_UTF8)
            vector_push(&chunk->scratch, (char)code);
        else if (code >> 10 == 0xdc00 >> 10 && high)
            put_utf8(chunk, 0x10000 + ((high & 0x3ff) << 10 | (code & 0x3ff)));
        else if (code >> 10 != 0xd800 >> 10)
            put_utf8(chunk, code);
        high = code >> 10 == 0xd800 >> 10 ? code : 0;
    }
    chunk->work += chunk->scratch.count;
    vector_push(&chunk->scratch, 0);
    return text_of(&chunk->strings, intern(&chunk->strings, chunk->scratch.items));
}

static void skip_text(struct cursor *cursor) {
    uint8_t encoding = cursor_u8(cursor);
    uint64_t length = encoding > TEXT_EMPTY ? jfr_integer(cursor) : 0;
    if (encoding == TEXT_UTF16)
        for (; length && !cursor->failed; length--)
            jfr_integer(cursor);
    else if (encoding != TEXT_POOLED)
        cursor_skip(cursor, encoding > TEXT_LATIN1 ? UINT64_MAX : length);
}

static bool is_integer(const struct jfr_field *field) {
    return field->is_pooled || field->type->encoding == JFR_INTEGER;
}

/* Each value takes at least a byte, so that no count can make this spin. */
static void skip_value(const struct jfr_chunk *chunk, const struct jfr_field *field,
                       struct cursor *cursor) {
    static const uint8_t sizes[] = {[JFR_BYTE] = 1, [JFR_FLOAT] = 4, [JFR_DOUBLE] = 8};
    struct level {
        const struct jfr_field *field, *last;
        uint64_t left; /* values of the field */
    } levels[MOST_NESTING], *level = levels;
    *level = (struct level){field, field, field->is_array ? jfr_integer(cursor) : 1};
    while (!cursor->failed) {
        if (!level->left && level->field == level->last) {
            if (level == levels)
                return;
            level--;
            continue;
        }
        if (!level->left) {
            level->left = (++level->field)->is_array ? jfr_integer(cursor) : 1;
            continue;
        }
        const struct jfr_type *type = level->field->type;
        level->left--;
        if (is_integer(level->field)) {
            jfr_integer(cursor);
        } else if (type->encoding == JFR_TEXT) {
            skip_text(cursor);
        } else if (type->encoding != JFR_STRUCT) {
            cursor_skip(cursor, sizes[type->encoding]);
        } else if (!type->field_count || level == levels + MOST_NESTING - 1) {
            cursor_fail(cursor);
        } else {
            field = &chunk->fields.items[type->first_field];
            *++level = (struct level){field, field + type->field_count - 1,
                                      field->is_array ? jfr_integer(cursor) : 1};
        }
    }
}

void jfr_read(const struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *cursor,
              struct jfr_record *record) {
    *record = (struct jfr_record){0};
    if (!type->field_count)
        cursor_fail(cursor);
    for (uint32_t i = 0; i < type->field_count && !cursor->failed; i++) {
        const struct jfr_field *field = &chunk->fields.items[type->first_field + i];
        struct jfr_value *value = &record->of[field->role];
        *value = (struct jfr_value){field, offset_of(chunk, cursor)};
        if (!field->is_array && is_integer(field))
            value->number = jfr_integer(cursor);
        else if (!field->is_array && field->type->encoding == JFR_BYTE)
            value->number = cursor_u8(cursor);
        else
            skip_value(chunk, field, cursor);
    }
}

uint32_t jfr_find(const struct jfr_chunk *chunk, struct jfr_value value) {
    if (!value.field || !value.field->is_pooled || value.field->is_array)
        return NOT_FOUND;
    struct jfr_constant key = {value.field->type_id, value.number};
    return table_find(&chunk->constants, &key, CONSTANT_KEY_SIZE);
}

bool jfr_follow(struct jfr_chunk *chunk, struct jfr_value value, struct jfr_record *record) {
    uint32_t place = jfr_find(chunk, value);
    if (place == NOT_FOUND) {
        *record = (struct jfr_record){0};
        return false;
    }
    struct cursor cursor = jfr_cursor_at(chunk, chunk->constants.items[place].offset);
    size_t before = cursor.left;
    jfr_read(chunk, value.field->type, &cursor, record);
    chunk->work += cursor.failed ? 0 : before - cursor.left;
    return true;
}

const char *jfr_text(struct jfr_chunk *chunk, struct jfr_value value) {
    uint32_t place = jfr_find(chunk, value);
    const char *text = place == NOT_FOUND ? NULL : chunk->constants.items[place].text;
    const struct jfr_field pooled = {chunk->string_type ? chunk->string_type->id : 0,
                                     chunk->string_type, .is_pooled = true};
    for (int step = 0; step < MOST_NESTING && !text && value.field; step++) {
        struct jfr_record record;
        uint32_t found = jfr_find(chunk, value);
        if (value.field->is_pooled && found == NOT_FOUND)
            break;
        if (value.field->type->encoding != JFR_TEXT) {
            jfr_follow(chunk, value, &record);
            value = record.of[record.of[JFR_NAME].field     ? JFR_NAME
                              : record.of[JFR_STRING].field ? JFR_STRING
                                                            : JFR_DESCRIPTION];
            continue;
        }
        struct cursor cursor = jfr_cursor_at(
            chunk, found == NOT_FOUND ? value.number : chunk->constants.items[found].offset);
        uint8_t encoding = cursor_u8(&cursor);
        if (encoding == TEXT_POOLED)
            value = (struct jfr_value){&pooled, jfr_integer(&cursor)};
        else
            text = read_text(chunk, encoding, &cursor);
    }
    text = text ? text : "";
    if (place != NOT_FOUND)
        chunk->constants.items[place].text = text;
    return text;
}

bool jfr_next_event(struct cursor *events, uint64_t *type_id, struct cursor *body) {
    struct cursor start = *events;
    *body = cursor_take(&start, jfr_integer(events));
    jfr_integer(body);
    *type_id = jfr_integer(body);
    *events = start;
    return !body->failed;
}

static enum jfr_role role_of(const char *name) {
#define JFR_ROLE_NAME(id, name) name,
    static const char *const names[] = {"", JFR_ROLES(JFR_ROLE_NAME)};
    enum jfr_role role = JFR_ROLE_COUNT - 1;
    while (role && strcmp(name, names[role]) != 0)
        role--;
    return role;
}

static enum jfr_encoding encoding_of(const char *name) {
    static const struct {
        const char *name;
        enum jfr_encoding encoding;
    } primitives[] = {
        {"long", JFR_INTEGER}, {"int", JFR_INTEGER},   {"short", JFR_INTEGER},
        {"char", JFR_INTEGER}, {"byte", JFR_BYTE},     {"boolean", JFR_BYTE},
        {"float", JFR_FLOAT},  {"double", JFR_DOUBLE}, {"java.lang.String", JFR_TEXT}};
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (!strcmp(name, primitives[i].name))
            return primitives[i].encoding;
    return JFR_STRUCT;
}

static const char *take_word(const text_list *words, struct cursor *cursor) {
    uint64_t index = jfr_integer(cursor);
    if (index < words->count)
        return words->items[index];
    cursor_fail(cursor);
    return "";
}

static uint64_t number_in(const char *word) {
    return strnlen(word, 32) < 32 ? strtoull(word, NULL, 10) : 0;
}

/* Elements form a tree, parents first, so a field is of the class that came last. */
static void read_element(struct jfr_chunk *chunk, const text_list *words, struct cursor *cursor) {
    const char *kind = take_word(words, cursor);
    struct jfr_type type = {.name = "", .first_field = (uint32_t)chunk->fields.count};
    struct jfr_field field = {0};
    for (uint64_t left = jfr_integer(cursor); left && !cursor->failed; left--) {
        const char *key = take_word(words, cursor), *value = take_word(words, cursor);
        if (!strcmp(key, "name"))
            type.name = value;
        else if (!strcmp(key, "id") || !strcmp(key, "class"))
            *(*key == 'i' ? &type.id : &field.type_id) = number_in(value);
        field.is_pooled |= !strcmp(key, "constantPool") && !strcmp(value, "true");
        field.is_array |= !strcmp(key, "dimension") && number_in(value);
    }
    size_t known = chunk->types.count;
    if (!strcmp(kind, "class")) {
        type.encoding = encoding_of(type.name);
        if (table_intern(&chunk->types, &type, sizeof type.id) != known)
            cursor_fail(cursor);
    } else if (!strcmp(kind, "field") && known) {
        field.role = role_of(type.name);
        vector_push(&chunk->fields, field);
        vector_last(&chunk->types).field_count++;
    }
}

static const struct jfr_type *type_with(const struct jfr_chunk *chunk, uint64_t id) {
    uint32_t place = table_find(&chunk->types, &id, sizeof id);
    return place == NOT_FOUND ? NULL : &chunk->types.items[place];
}

/* A time, a duration, and an id or the distance to an earlier event. */
static void skip_event_head(struct cursor *body) {
    for (int i = 0; i < 3; i++)
        jfr_integer(body);
}

static bool read_metadata(struct jfr_chunk *chunk, struct cursor body) {
    text_list words = {0};
    skip_event_head(&body);
    for (uint64_t left = jfr_integer(&body); left && !body.failed; left--)
        vector_push(&words, read_text(chunk, cursor_u8(&body), &body));
    for (uint64_t left = 1; left && !body.failed; left += jfr_integer(&body) - 1)
        read_element(chunk, &words, &body);
    vector_deinit(&words);
    vector_each (field, &chunk->fields)
        body.failed |= !(field->type = type_with(chunk, field->type_id));
    vector_each (type, &chunk->types)
        chunk->string_type = type->encoding == JFR_TEXT ? type : chunk->string_type;
    return !body.failed;
}

static bool read_pools(struct jfr_chunk *chunk, struct cursor body) {
    skip_event_head(&body);
    cursor_u8(&body);
    for (uint64_t pools = jfr_integer(&body); pools && !body.failed; pools--) {
        struct jfr_field field = {.type_id = jfr_integer(&body)};
        if (!(field.type = type_with(chunk, field.type_id)))
            return false;
        for (uint64_t left = jfr_integer(&body); left && !body.failed; left--) {
            struct jfr_constant constant = {field.type_id, jfr_integer(&body)};
            constant.offset = offset_of(chunk, &body);
            skip_value(chunk, &field, &body);
            table_intern(&chunk->constants, &constant, CONSTANT_KEY_SIZE);
        }
    }
    return !body.failed;
}

static bool read_header(struct jfr_chunk *chunk, struct cursor *file, struct error *error) {
    enum { HEADER_SIZE = 68, HAS_SHORT_INTEGERS = 1 };
    struct cursor header = *file;
    header.swapped = BYTE_ORDER == LITTLE_ENDIAN;
    uint32_t magic = cursor_u32(&header);
    unsigned major = cursor_u16(&header), minor = cursor_u16(&header);
    uint64_t size = cursor_u64(&header);
    cursor_skip(&header, 16); /* where the last pools and metadata are, which a cut file lacks */
    chunk->start_time = cursor_u64(&header);
    cursor_u64(&header);
    chunk->start_ticks = cursor_u64(&header);
    uint64_t frequency = cursor_u64(&header), features = cursor_u32(&header);
    if (header.failed || magic != 0x464c5200)
        return fail(error, header.failed ? "is cut short" : "has no header");
    if (major != 2)
        return fail(error, "is of version %u.%u, and only version 2 can be read", major, minor);
    if (!frequency || !(features & HAS_SHORT_INTEGERS))
        return fail(error, frequency ? "has integers of fixed size, which cannot be read"
                                     : "has no clock");
    chunk->tick = 1e9 / (double)frequency;
    chunk->is_cut = size < HEADER_SIZE || size > file->left;
    chunk->bytes = cursor_bytes(file, chunk->is_cut ? file->left : size);
    chunk->events = jfr_cursor_at(chunk, HEADER_SIZE);
    return true;
}

bool jfr_chunk_init(struct jfr_chunk *chunk, struct cursor *file, struct error *error) {
    *chunk = (struct jfr_chunk){0};
    if (!read_header(chunk, file, error))
        return false;
    VECTOR(struct cursor) checkpoints = {0};
    struct cursor events = chunk->events, body, metadata = {0};
    size_t left = events.left;
    for (uint64_t type_id; jfr_next_event(&events, &type_id, &body); left = events.left) {
        if (type_id == METADATA_EVENT) /* each has all that the earlier ones had */
            metadata = body;
        else if (type_id == CHECKPOINT_EVENT)
            vector_push(&checkpoints, body);
    }
    chunk->events.left -= left;
    chunk->is_cut |= left > 0;
    bool has_types = read_metadata(chunk, metadata), is_sound = has_types;
    vector_each (checkpoint, &checkpoints)
        is_sound = is_sound && read_pools(chunk, *checkpoint);
    vector_deinit(&checkpoints);
    return is_sound || fail(error, chunk->is_cut ? "is cut short or damaged before its metadata"
                                   : has_types   ? "has a damaged pool of constants"
                                                 : "has damaged metadata");
}

void jfr_chunk_deinit(struct jfr_chunk *chunk) {
    table_deinit(&chunk->types);
    vector_deinit(&chunk->fields);
    table_deinit(&chunk->constants);
    interner_deinit(&chunk->strings);
    vector_deinit(&chunk->scratch);
}
