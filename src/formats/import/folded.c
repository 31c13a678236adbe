#include "formats/import/folded.h"

#include "formats/import/importer.h"
#include "formats/import/words.h"

struct folded_reader {
    struct profile *profile;
    struct entry entry;
    object_id object;
    uint64_t total;
    VECTOR(location_id) location_of_name; /* plus one */
};

/* Takes the weight off the end of a line. A fraction is rounded. */
static bool take_weight(struct bytes *line, uint64_t *weight) {
    struct bytes fraction = take_last_word(line), whole = take_until(&fraction, '.');
    bool valid = line->size && parse_number(whole, 10, weight);
    for (size_t i = 0; i < fraction.size; i++)
        valid &= is_digit(fraction.data[i]);
    *weight += valid && fraction.size && *fraction.data >= '5';
    *line = trimmed(*line);
    return valid && !has_byte(*line, 0);
}

/* A comment has no weight, or is one frame after "# "; a stack may well start so. */
static bool is_filler(struct bytes line) {
    uint64_t weight = 0;
    return !line.size || (*line.data == '#' &&
                          (!take_weight(&line, &weight) || (line.size > 1 && line.data[1] == ' ' &&
                                                            !memchr(line.data, ';', line.size))));
}

bool is_folded(struct bytes bytes) {
    enum { MOST_LOOKED_AT = 16 << 20 };
    bytes.size = bytes.size < MOST_LOOKED_AT ? bytes.size : MOST_LOOKED_AT;
    for (struct lines lines = lines_of(bytes); has_line(&lines);) {
        struct bytes line = trimmed(take_line(&lines));
        uint64_t weight = 0;
        if (!is_filler(line))
            return take_weight(&line, &weight);
    }
    return false;
}

static location_id location_named(struct folded_reader *reader, struct bytes name) {
    struct locations *locations = &reader->profile->locations;
    string_id id = name.size ? intern_bytes(&locations->strings, (const char *)name.data, name.size)
                             : intern(&locations->strings, "[unnamed]");
    vector_extend(&reader->location_of_name, id + 1);
    location_id *known = &reader->location_of_name.items[id];
    if (!*known)
        *known = locations_add(locations,
                               (struct location){
                                   0, reader->object,
                                   locations_add_frame(locations, (struct frame){.name = id})}) +
                 1;
    return *known - 1;
}

static bool read_line(struct folded_reader *reader, struct bytes line, struct error *error) {
    struct entry entry = reader->entry;
    if (!take_weight(&line, &entry.weight.period))
        return fail(error, "it is not a stack and a weight");
    if (__builtin_add_overflow(reader->total, entry.weight.period, &reader->total))
        return fail(error, "the weights add up to more than 2^64");
    entry.weight.samples = entry.weight.period;
    struct cursor rest = cursor_over(line, false);
    for (size_t depth = 0; rest.left || !depth; depth++) {
        if (depth == MAX_SHOWN_DEPTH)
            return fail(error, "it has more than %d frames", MAX_SHOWN_DEPTH);
        struct bytes name = cursor_until(&rest, ';');
        entry.stack =
            prefix_tree_child(&reader->profile->stacks, entry.stack, location_named(reader, name));
    }
    if (entry.weight.period)
        profile_add_entry(reader->profile, entry);
    return true;
}

bool read_folded(const struct input *input, struct profile *profile, struct error *error) {
    struct interner *strings = &profile->locations.strings;
    struct event event = {.name = intern(strings, UNNAMED_EVENT),
                          .flags = EVENT_HAS_STACKS | EVENT_NO_COUNTS};
    struct folded_reader reader = {
        .profile = profile,
        .entry = {profile_add_event(profile, event),
                  profile_add_context(profile, (struct context){{0}})},
        .object = locations_add_object(&profile->locations, (struct object){.kind = OBJECT_NONE})};
    struct lines lines = lines_of(input->bytes);
    size_t bad_lines = 0;
    for (size_t number = 1; has_line(&lines); number++) {
        struct bytes line = trimmed(take_line(&lines));
        struct error cause;
        /* The end of a broken stream may have lost digits of its weight. */
        if (is_filler(line) || (!has_line(&lines) && *input->damage.message))
            continue;
        if (!read_line(&reader, line, &cause) && !bad_lines++)
            error_set(error, "line %zu: %s", number, cause.message);
    }
    if (bad_lines > 1)
        error_set(error, "%s; %zu lines are skipped in all", error->message, bad_lines);
    import_finish(&(struct importer){profile});
    vector_deinit(&reader.location_of_name);
    return !bad_lines;
}
