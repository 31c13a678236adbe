/*
 * The Callgrind format. It has calls and not stacks, so only own costs are read. The callers are
 * those that valgrind's --separate-callers puts in a name, as in "leaf'caller'main".
 */
#include "formats/import/callgrind.h"

#include "formats/import/importer.h"
#include "formats/import/words.h"

enum name_kind { FILE_NAME, FUNCTION_NAME, OBJECT_NAME, NO_NAME };

/* "(7) name" defines one, and "(7)" uses it. */
struct short_name {
    uint64_t kind, number;
    string_id text;
};

/* What is known of a string, in each of the roles that it may have. */
struct meaning {
    object_id object; /* plus one */
    /* As the text of a "fn=". */
    string_id function;
    stack_id callers;
    context_id context;
    /* As the name of a function. */
    string_id home; /* its object's path */
    bool is_seen, is_root, is_split;
    /* As the name of a column. */
    string_id event;
    enum unit unit;
};

struct callgrind_reader {
    struct importer importer;
    struct error *error;
    TABLE(struct short_name) short_names;
    VECTOR(struct meaning) meanings;
    VECTOR(event_id) columns;
    size_t positions, line_position; /* the latter from 1; 0 if there are no lines */
    uint64_t line;
    string_id object, function, function_file, file;
    bool is_by_valgrind, promises_totals, lacks_totals, follows_call;
    bool is_survey; /* a first pass, which learns the objects of callers */
};

bool is_callgrind(struct bytes bytes) {
    for (struct lines lines = first_lines_of(bytes); has_line(&lines);) {
        struct bytes line = trimmed(take_line(&lines));
        if (is_text(line, "# callgrind format"))
            return true;
        if (!line.size || *line.data == '#' || *line.data == '=')
            continue;
        if (take_prefix(&line, "events:"))
            return line.size && !is_digit(*trimmed(line).data) && !ends_in_weight(line);
        size_t key = 0;
        while (key < line.size && line.data[key] >= 'a' && line.data[key] <= 'z')
            key++;
        if (!key || !has_prefix(bytes_from(line, key), ":"))
            return false;
    }
    return false;
}

/* Valid until the next call. */
static struct meaning *meaning_of(struct callgrind_reader *reader, string_id text) {
    vector_extend(&reader->meanings, (size_t)text + 1);
    return &reader->meanings.items[text];
}

static struct bytes text_bytes(const struct callgrind_reader *reader, string_id text) {
    return bytes_of_text(profile_text(reader->importer.profile, text));
}

static object_id object_at(struct callgrind_reader *reader, string_id path) {
    struct meaning *meaning = meaning_of(reader, path);
    if (!meaning->object)
        meaning->object =
            import_object(&reader->importer, path, path ? OBJECT_USER : OBJECT_NONE) + 1;
    return meaning->object - 1;
}

/* Takes the first name off "f'2'caller", with its level of recursion. Rust has "<'a>" and "&'a". */
static string_id take_function(struct callgrind_reader *reader, struct bytes *names) {
    size_t end = 1;
    while (end < names->size &&
           (names->data[end] != '\'' || is_one_of(names->data[end - 1], "<& ")))
        end++;
    string_id name = import_text(&reader->importer, bytes_before(*names, end));
    *names = bytes_from(*names, end + (end < names->size));
    struct bytes rest = *names;
    if (is_decimal(take_until(&rest, '\'')))
        *names = rest;
    return name;
}

static void survey_function(struct callgrind_reader *reader) {
    bool is_root = false;
    if (!meaning_of(reader, reader->function)->function) {
        struct bytes names = text_bytes(reader, reader->function);
        string_id name = take_function(reader, &names);
        meaning_of(reader, reader->function)->function = name;
        is_root = !names.size;
    }
    struct meaning *own = meaning_of(reader, meaning_of(reader, reader->function)->function);
    own->home = !own->is_seen || own->home == reader->object ? reader->object : 0;
    own->is_seen = true;
    own->is_root |= is_root;
}

static bool split_function(struct callgrind_reader *reader) {
    struct importer *importer = &reader->importer;
    VECTOR(string_id) names = {0};
    struct bytes rest = text_bytes(reader, reader->function);
    if (!reader->is_by_valgrind)
        vector_push(&names, reader->function);
    while (reader->is_by_valgrind && rest.size && names.count <= MAX_SHOWN_DEPTH)
        vector_push(&names, take_function(reader, &rest));
    struct imported_thread thread = NO_THREAD;
    thread.is_cut = names.count > 1 && !meaning_of(reader, vector_last(&names))->is_root;
    stack_id callers = 0;
    for (size_t i = names.count; i-- > 1;) {
        object_id object = object_at(reader, meaning_of(reader, names.items[i])->home);
        frame_id frame = import_frame(importer, (struct imported_frame){names.items[i]});
        callers = import_call(importer, callers, import_location(importer, object, frame, 0));
    }
    struct meaning *meaning = meaning_of(reader, reader->function);
    meaning->function = names.count ? names.items[0] : reader->function;
    meaning->callers = callers;
    meaning->context = import_thread(importer, thread);
    meaning->is_split = true;
    bool fits = names.count <= MAX_SHOWN_DEPTH;
    vector_deinit(&names);
    return fits || fail(reader->error, "a function has more than %d callers", MAX_SHOWN_DEPTH - 1);
}

static bool read_name(struct callgrind_reader *reader, enum name_kind kind, struct bytes text,
                      string_id *name) {
    struct short_name known = {kind};
    struct bytes rest = text;
    bool is_short = take_prefix(&rest, "(") && has_byte(rest, ')') &&
                    parse_literal(take_until(&rest, ')'), &known.number);
    text = is_short ? trimmed(rest) : text;
    if (is_short && !text.size) {
        uint32_t found =
            table_find(&reader->short_names, &known, offsetof(struct short_name, text));
        if (found == NOT_FOUND)
            return fail(reader->error, "it uses a name that was not defined");
        *name = reader->short_names.items[found].text;
        return true;
    }
    *name =
        kind != FUNCTION_NAME && is_text(text, "???") ? 0 : import_text(&reader->importer, text);
    if (is_short)
        table_get(&reader->short_names, &known, offsetof(struct short_name, text))->text = *name;
    return true;
}

static bool read_assignment(struct callgrind_reader *reader, struct bytes key, struct bytes value) {
    enum name_kind kind = has_suffix(key, "fn")   ? FUNCTION_NAME
                          : has_suffix(key, "ob") ? OBJECT_NAME
                          : has_suffix(key, "fl") || has_suffix(key, "fi") || is_text(key, "fe")
                              ? FILE_NAME
                              : NO_NAME;
    string_id name = 0;
    reader->follows_call |= is_text(key, "calls");
    if (kind != NO_NAME && !read_name(reader, kind, value, &name))
        return false;
    if (kind == NO_NAME || key.size != 2) /* the target of a call or a jump */
        return true;
    if (kind == OBJECT_NAME) {
        reader->object = name;
    } else if (kind == FILE_NAME) {
        reader->file = name;
        reader->function_file = is_text(key, "fl") ? name : reader->function_file;
    } else {
        reader->function = name;
        reader->file = reader->function_file;
        if (reader->is_survey && name)
            survey_function(reader);
    }
    return true;
}

static bool is_counted_by_valgrind(struct bytes name) {
    static const char *const counts[] = {"Ir",   "Dr",   "Dw",   "I1mr",  "D1mr",  "D1mw",
                                         "ILmr", "DLmr", "DLmw", "ILdmr", "DLdmr", "DLdmw",
                                         "Bc",   "Bcm",  "Bi",   "Bim",   "Ge",    "sysCount"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (is_text(name, counts[i]))
            return true;
    return false;
}

/* "event: column : name (unit)", as the writer says what a column's name cannot. */
static void read_long_name(struct callgrind_reader *reader, struct bytes value) {
    string_id column = import_text(&reader->importer, trimmed(take_until(&value, ':')));
    value = trimmed(value);
    struct bytes word = take_bracketed(&value);
    for (enum unit unit = UNIT_COUNT; unit_words[unit]; unit++) {
        if (is_text(word, unit_words[unit])) {
            meaning_of(reader, column)->event = import_text(&reader->importer, value);
            meaning_of(reader, column)->unit = unit;
        }
    }
}

static bool read_events(struct callgrind_reader *reader, struct bytes value) {
    reader->columns.count = 0;
    for (struct bytes word; (word = take_word(&value)).size;) {
        string_id name = import_text(&reader->importer, word);
        const struct meaning *told = meaning_of(reader, name);
        bool is_exact = is_counted_by_valgrind(word);
        enum unit unit = is_exact                      ? UNIT_COUNT
                         : has_suffix(word, "(bytes)") ? UNIT_BYTES
                         : has_suffix(word, "(ns)")    ? UNIT_NANOSECONDS
                                                       : told->unit;
        event_id event = import_event(&reader->importer, told->event ? told->event : name, unit,
                                      EVENT_NO_COUNTS | (is_exact ? EVENT_IS_EXACT : 0));
        if (event == NOT_FOUND)
            return fail(reader->error, "there are more than %d events", MAX_EVENTS);
        vector_push(&reader->columns, event);
    }
    return true;
}

static bool read_header(struct callgrind_reader *reader, struct bytes key, struct bytes value) {
    if (is_text(key, "creator")) {
        reader->is_by_valgrind = has_prefix(value, "callgrind-");
        reader->promises_totals = reader->is_by_valgrind || has_prefix(value, "profconv");
    } else if (is_text(key, "positions")) {
        reader->positions = reader->line_position = 0;
        for (struct bytes word; (word = take_word(&value)).size; reader->positions++)
            reader->line_position =
                is_text(word, "line") ? reader->positions + 1 : reader->line_position;
    } else if (is_text(key, "event")) {
        read_long_name(reader, value);
    } else if (is_text(key, "totals")) {
        reader->lacks_totals = false;
    } else if (is_text(key, "events")) {
        reader->lacks_totals = reader->promises_totals;
        return read_events(reader, value);
    }
    return true;
}

static bool read_positions(struct callgrind_reader *reader, struct bytes *text) {
    for (size_t position = 1; position <= reader->positions; position++) {
        struct bytes word = take_word(text);
        bool is_same = is_text(word, "*"), rises = take_prefix(&word, "+");
        bool falls = take_prefix(&word, "-");
        uint64_t number = 0;
        if (!is_same && !parse_literal(word, &number))
            return fail(reader->error, "a position is not a number");
        if (position == reader->line_position)
            reader->line = falls              ? reader->line - number
                           : rises || is_same ? reader->line + number
                                              : number;
    }
    return true;
}

/* Weights have no sign, so what Xdebug's functions free is an event of its own. */
static event_id negative_of(struct callgrind_reader *reader, event_id id) {
    enum { LONGEST_NAME = 200 };
    struct profile *profile = reader->importer.profile;
    const struct event *event = &profile->events.items[id];
    char *name =
        format_text("%.*s" NEGATIVE_ENDING, LONGEST_NAME, profile_text(profile, event->name));
    id = import_event(&reader->importer, intern(&profile->locations.strings, name), event->unit,
                      event->flags);
    free(name);
    return id;
}

static bool read_costs(struct callgrind_reader *reader, struct bytes text) {
    struct importer *importer = &reader->importer;
    bool is_of_call = reader->follows_call;
    reader->follows_call = false;
    if (!read_positions(reader, &text))
        return false;
    if (is_of_call)
        return true;
    if (!reader->function)
        return fail(reader->error, "a cost belongs to no function");
    if (!meaning_of(reader, reader->function)->is_split && !split_function(reader))
        return false;
    struct meaning own = *meaning_of(reader, reader->function);
    bool has_line = reader->line_position && reader->line && reader->line <= UINT32_MAX;
    frame_id frame =
        import_frame(importer, (struct imported_frame){own.function, has_line ? reader->file : 0,
                                                       (uint32_t)reader->line});
    location_id location = import_location(importer, object_at(reader, reader->object), frame, 0);
    struct entry entry = {0, own.context, import_call(importer, own.callers, location)};
    size_t column = 0;
    for (struct bytes word; (word = take_word(&text)).size; column++) {
        bool is_negative = take_prefix(&word, "-");
        if (column == reader->columns.count)
            return fail(reader->error, "it has more costs than there are events");
        if (!parse_literal(word, &entry.weight.period) && !is_text(word, "."))
            return fail(reader->error, "a cost is not a whole number");
        entry.event = reader->columns.items[column];
        if (is_negative && (entry.event = negative_of(reader, entry.event)) == NOT_FOUND)
            return fail(reader->error, "there are more than %d events", MAX_EVENTS);
        importer->profile->events.items[entry.event].flags |= own.callers ? EVENT_HAS_STACKS : 0;
        import_sample(importer, entry);
    }
    return true;
}

static bool read_line(struct callgrind_reader *reader, struct bytes line) {
    if (!line.size || *line.data == '#' || *line.data == '=')
        return true;
    if (is_digit(*line.data) || is_one_of(*line.data, "+-*"))
        return reader->is_survey || read_costs(reader, line);
    size_t end = 0;
    while (end < line.size && line.data[end] != '=' && line.data[end] != ':')
        end++;
    if (end == line.size)
        return fail(reader->error, "it is neither a cost, a name nor a header");
    struct bytes key = bytes_before(line, end), value = trimmed(bytes_from(line, end + 1));
    return line.data[end] == '=' ? read_assignment(reader, key, value)
                                 : read_header(reader, key, value);
}

/* It stops at a bad line, since all that follows may depend on it. */
static bool read_lines(struct callgrind_reader *reader, const struct input *input) {
    bool may_be_cut = !has_suffix(input->bytes, "\n") && !has_suffix(input->bytes, "\r");
    struct lines lines = lines_of(input->bytes);
    reader->positions = reader->line_position = 1;
    reader->object = reader->function = reader->function_file = reader->file = 0;
    reader->follows_call = false;
    for (size_t number = 1; has_line(&lines); number++) {
        struct bytes line = trimmed(take_line(&lines));
        if (may_be_cut && !has_line(&lines) && !has_prefix(line, "totals:") &&
            (reader->lacks_totals || *input->damage.message))
            break;
        if (!read_line(reader, line))
            return fail(reader->error, "line %zu: %s", number, reader->error->message);
        if (reader->is_survey && reader->columns.count && !reader->is_by_valgrind)
            break;
    }
    return true;
}

bool read_callgrind(const struct input *input, struct profile *profile, struct error *error) {
    struct callgrind_reader reader = {{profile}, &(struct error){""}, .is_survey = true};
    read_lines(&reader, input);
    reader.is_survey = false;
    reader.error = error;
    bool is_whole = read_lines(&reader, input) &&
                    (!reader.follows_call || fail(error, "it is cut short within a call")) &&
                    (!reader.lacks_totals || fail(error, "it is cut short before its totals"));
    import_finish(&reader.importer);
    table_deinit(&reader.short_names);
    vector_deinit(&reader.meanings);
    vector_deinit(&reader.columns);
    return is_whole;
}
