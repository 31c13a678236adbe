/*
 * The text of `perf script`. A sample is a heading, "comm pid/tid [cpu] time: period event:", of
 * which -F may leave out any part, and then "address symbol+0x1f (object)": at the end of the
 * heading, or on a line for each frame, leaf first. Each may have a line "  file.c:12" below it.
 */
#include "formats/import/script.h"

#include <stdio.h>

#include "formats/import/importer.h"
#include "formats/import/words.h"

/* perf pads its numbers. Where nothing else tells them apart, that does. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 17 };

struct heading {
    struct bytes command, event, place;
    struct imported_thread thread;
    uint64_t time, period;
    bool has_time, has_period, is_other_record;
};

/* What the text of a frame says. */
struct place {
    uint64_t address;
    string_id name;
    object_id object;
    location_id location; /* plus one, once it was needed without a line or inlining */
    bool is_valid, is_inlined, has_object, is_mapped, is_kernel;
};

struct listed_frame {
    uint32_t place;
    string_id file;
    uint32_t line;
    bool is_inlined;
};

struct script_reader {
    struct importer importer;
    struct flaws flaws;
    struct interner texts; /* of frames, which repeat, and so are parsed once */
    VECTOR(struct place) places;
    struct heading heading;
    VECTOR(struct listed_frame) frames;
    enum { BETWEEN_SAMPLES, AFTER_HEADING, IN_STACK, IN_BAD_SAMPLE } state;
    bool has_headings, has_objects;
};

static bool parse_time(struct bytes word, uint64_t *time) {
    uint64_t seconds, fraction;
    if (!take_suffix(&word, ":") || !parse_number(take_until(&word, '.'), 10, &seconds) ||
        word.size > 9 || !parse_number(word, 10, &fraction) || seconds >= UINT64_MAX / 1000000000)
        return false;
    for (size_t digits = word.size; digits < 9; digits++)
        fraction *= 10;
    *time = seconds * 1000000000 + fraction;
    return true;
}

static bool parse_id(struct bytes word, int32_t *id) {
    uint64_t number;
    bool is_absent = is_text(word, "-1");
    if (!is_absent && (!parse_number(word, 10, &number) || number > INT32_MAX))
        return false;
    *id = is_absent ? NO_ID : (int32_t)number;
    return true;
}

static bool parse_cpu(struct bytes word, int32_t *cpu) {
    return take_prefix(&word, "[") && take_suffix(&word, "]") &&
           parse_id(is_text(word, "-01") ? bytes_of_text("-1") : word, cpu);
}

static bool parse_task(struct bytes word, struct imported_thread *thread) {
    if (!has_byte(word, '/'))
        return parse_id(word, &thread->tid);
    int32_t pid;
    if (!parse_id(take_until(&word, '/'), &pid) || !parse_id(word, &thread->tid))
        return false;
    thread->pid = pid;
    return true;
}

static bool is_task_or_cpu(struct bytes word) {
    return parse_task(word, &NO_THREAD) || parse_cpu(word, &(int32_t){0});
}

/* From the right, since a command may have spaces. */
static void parse_thread(struct bytes text, struct heading *heading) {
    struct bytes rest = text, word = take_last_word(&rest), earlier = rest;
    struct bytes before = take_last_word(&earlier);
    size_t width = rest.size + word.size - earlier.size - before.size;
    heading->has_period = !heading->has_time && parse_number(word, 10, &heading->period) &&
                          (width >= PERIOD_WIDTH || has_suffix(before, "]"));
    text = heading->has_period ? rest : text;
    rest = text;
    word = take_last_word(&rest);
    earlier = rest;
    if (word.size && word.size <= 3 && is_one_of(*word.data, "KUHGg") &&
        is_task_or_cpu(take_last_word(&earlier)))
        text = rest; /* -F misc */
    rest = text;
    if (parse_cpu(take_last_word(&rest), &heading->thread.cpu))
        text = rest;
    rest = text;
    heading->command = trimmed(parse_task(take_last_word(&rest), &heading->thread) ? rest : text);
}

/* Where the sampled address starts, after a tracepoint's text or a data address; or the end. */
static size_t find_place(struct bytes text) {
    size_t found = text.size, least = ADDRESS_WIDTH;
    bool has_object = has_suffix(trimmed(text), ")");
    for (struct bytes rest = text; rest.size; least = ADDRESS_WIDTH + !has_object) {
        size_t start = text.size - rest.size;
        struct bytes word = take_word(&rest);
        if (text.size - rest.size - start >= least && parse_number(word, 16, &(uint64_t){0}))
            found = start;
    }
    return found;
}

/* The time, or else the event. Of words that end in a colon, one after a number is no command. */
static struct bytes find_landmark(struct bytes line, struct heading *heading) {
    struct bytes found = {0}, previous = {0};
    for (struct bytes word; (word = take_word(&line)).size; previous = word) {
        if (!has_suffix(word, ":"))
            continue;
        heading->has_time = parse_time(word, &heading->time);
        if (heading->has_time || is_task_or_cpu(previous))
            return word;
        found = found.size ? found : word;
    }
    return found;
}

static struct heading parse_heading(struct bytes line) {
    struct heading heading = {.thread = NO_THREAD};
    struct bytes landmark = find_landmark(line, &heading);
    size_t end = heading.has_time ? line.size : find_place(line);
    if (landmark.size && (size_t)(landmark.data - line.data) < end)
        end = (size_t)(landmark.data - line.data);
    else
        landmark.size = 0;
    parse_thread(bytes_before(line, end), &heading);
    struct bytes text = bytes_from(line, end + (heading.has_time ? landmark.size : 0)), rest = text;
    if (heading.has_time && parse_number(take_word(&rest), 10, &heading.period) &&
        text.size - rest.size < ADDRESS_WIDTH) {
        heading.has_period = true;
        text = rest;
    }
    rest = text;
    struct bytes word = take_word(&rest);
    heading.is_other_record = has_prefix(word, "PERF_RECORD_");
    if (take_suffix(&word, ":")) {
        heading.event = word;
        text = rest;
    }
    heading.place = trimmed(bytes_from(text, find_place(text)));
    /* Pasting may have squeezed the padding out. */
    if (!heading.place.size && has_suffix(trimmed(text), ")") &&
        parse_number(take_word(&rest), 16, &(uint64_t){0}))
        heading.place = trimmed(text);
    return heading;
}

/* Whether it cannot be a frame, a source line or a remark. */
static bool is_certain(const struct heading *heading) {
    return heading->has_time ||
           (heading->event.size && (heading->has_period || heading->thread.tid != NO_ID));
}

/* A thread's name may start like one. */
static bool is_comment(struct bytes line) {
    if (!has_prefix(line, "# "))
        return is_text(line, "#");
    struct heading heading = parse_heading(line);
    return !heading.has_time || !heading.event.size || heading.thread.tid == NO_ID;
}

bool is_script(struct bytes bytes) {
    enum { MOST_REMARKS = 8 };
    struct lines lines = first_lines_of(bytes);
    bool may_be_folded = false;
    for (size_t seen = 0; seen < MOST_REMARKS && has_line(&lines);) {
        struct bytes line = take_line(&lines), text = trimmed(line), rest = line;
        if (!text.size || is_comment(line))
            continue;
        if (has_byte(line, 0) || is_one_of(*text.data, "{@"))
            return false;
        struct heading heading = parse_heading(line);
        bool has_weight = ends_in_weight(line);
        if (has_prefix(line, "\t") && !has_weight &&
            parse_number(take_word(&rest), 16, &(uint64_t){0}) &&
            line.size - rest.size == ADDRESS_WIDTH)
            return seen < 2 || !may_be_folded;
        may_be_folded |= has_weight;
        if (!may_be_folded && (is_certain(&heading) || (!seen && heading.place.size)))
            return true;
        /* A tracepoint's text may end in a number, too. */
        if (!seen++ && heading.has_time && heading.event.size && !has_byte(heading.command, ';'))
            return true;
    }
    return false;
}

static enum object_kind kind_of_object(struct bytes path, uint64_t address) {
    bool is_high = address >> 48 == 0xffff;
    if (has_prefix(path, "[kernel.") || has_suffix(path, "vmlinux"))
        return OBJECT_KERNEL;
    if (!path.size || is_text(path, "[unknown]"))
        return is_high ? OBJECT_KERNEL : path.size ? OBJECT_UNMAPPED : OBJECT_NONE;
    if (has_prefix(path, "/tmp/perf-") || is_text(path, "[JIT]") || is_text(path, "//anon"))
        return OBJECT_JIT;
    bool is_module = is_high ? !is_text(path, "[vsyscall]") : has_suffix(path, ".ko");
    return is_module ? OBJECT_MODULE : OBJECT_USER;
}

static object_id add_object(struct importer *importer, struct bytes text, enum object_kind kind) {
    struct locations *locations = &importer->profile->locations;
    string_id path = import_text(importer, text);
    if (kind != OBJECT_JIT)
        return import_object(importer, path, kind);
    string_id name = intern(&locations->strings, PRINTED_JIT_NAME);
    return locations_add_object(locations, (struct object){name, path, .kind = kind});
}

/* Fields such as -F insn follow the object. */
static struct bytes up_to_object(struct bytes text) {
    const uint8_t *start = text.size ? memmem(text.data, text.size, " (/", 3) : NULL;
    start = start || !text.size ? start : memmem(text.data, text.size, " ([", 3);
    const uint8_t *end =
        start ? memrchr(start, ')', text.size - (size_t)(start - text.data)) : NULL;
    return end ? bytes_before(text, (size_t)(end - text.data) + 1) : text;
}

static struct place parse_place(struct importer *importer, struct bytes text) {
    struct place place = {0};
    place.is_valid = parse_number(take_word(&text), 16, &place.address);
    text = trimmed(up_to_object(text));
    struct bytes path = without_offset(take_bracketed(&text));
    place.has_object = path.size;
    place.is_inlined = is_text(path, "inlined");
    path.size = place.is_inlined ? 0 : path.size;
    if (!path.size && (!text.size || is_text(text, "[unknown]")))
        path = bytes_of_text("[unknown]");
    enum object_kind kind = kind_of_object(path, place.address);
    place.object = add_object(importer, path, kind);
    place.is_mapped = path.size && !is_text(path, "[unknown]");
    place.is_kernel = is_kernel_code(kind);
    text = without_offset(text);
    place.name = is_text(text, "[unknown]") ? 0 : import_text(importer, text);
    return place;
}

static void spoil_sample(struct script_reader *reader, const char *cause) {
    if (reader->state != IN_BAD_SAMPLE)
        add_flaw(&reader->flaws, cause);
    reader->state = IN_BAD_SAMPLE;
}

static void add_frame(struct script_reader *reader, struct bytes text) {
    uint32_t id = intern_bytes(&reader->texts, (const char *)text.data, text.size) - 1;
    if (id == reader->places.count)
        vector_push(&reader->places, parse_place(&reader->importer, text));
    const struct place *place = &reader->places.items[id];
    reader->has_objects |= place->has_object && !place->is_inlined;
    if (!place->is_valid)
        spoil_sample(reader, "a frame does not start with an address");
    else if (reader->frames.count == MAX_SHOWN_DEPTH)
        spoil_sample(reader, "a stack has more than 65536 frames");
    else
        vector_push(&reader->frames, (struct listed_frame){id, .is_inlined = place->is_inlined});
}

/* "file.c:12", or "??:0" or "object[1f]" where perf found none. False if it is something else. */
static bool add_source(struct script_reader *reader, struct bytes text) {
    struct listed_frame *frame = &vector_last(&reader->frames);
    bool is_inlined = take_suffix(&text, " (inlined)");
    const uint8_t *colon = memrchr(text.data, ':', text.size);
    struct bytes file = bytes_before(text, colon ? (size_t)(colon - text.data) : 0);
    uint64_t line = 0;
    if (!(colon && parse_number(bytes_from(text, file.size + 1), 10, &line)) &&
        !has_suffix(text, "]") && !has_suffix(text, "?"))
        return false;
    frame->is_inlined |= is_inlined;
    if (line && line <= UINT32_MAX && !is_text(file, "??")) {
        frame->file = import_text(&reader->importer, file);
        frame->line = (uint32_t)line;
    }
    return true;
}

/* Takes the outermost frame, and those inlined into it, which have its address. */
static location_id take_location(struct script_reader *reader) {
    const struct listed_frame *listed = &reader->frames.items[--reader->frames.count];
    struct place *places = reader->places.items, *outer = &places[listed->place];
    size_t inlined = 0;
    while (outer->name && inlined < reader->frames.count && (listed - inlined - 1)->is_inlined &&
           places[(listed - inlined - 1)->place].address == outer->address)
        inlined++;
    reader->frames.count -= inlined;
    bool is_plain = outer->name && !inlined && !listed->file;
    if (is_plain && outer->location)
        return outer->location - 1;
    frame_id frame = 0;
    for (size_t i = 0; outer->name && i <= inlined; i++) {
        const struct listed_frame *each = listed - i;
        frame =
            import_frame(&reader->importer, (struct imported_frame){places[each->place].name,
                                                                    each->file, each->line, frame});
    }
    /* As in a capture, a call is at its return address less one. */
    bool is_return = outer->is_mapped && outer->address && reader->frames.count &&
                     places[vector_last(&reader->frames).place].is_kernel == outer->is_kernel;
    location_id location =
        import_location(&reader->importer, outer->object, frame, outer->address - is_return);
    outer->location = is_plain ? location + 1 : outer->location;
    return location;
}

static void add_sample(struct script_reader *reader) {
    struct importer *importer = &reader->importer;
    struct heading *heading = &reader->heading;
    struct bytes name = heading->event.size ? heading->event : bytes_of_text("unknown");
    /* Periods have the unit that the event has in a capture. */
    struct entry sample = {import_event(importer, import_text(importer, name),
                                        heading->has_period ? UNIT_NONE : UNIT_COUNT,
                                        reader->state == IN_STACK ? EVENT_HAS_STACKS : 0),
                           .time = heading->time,
                           .weight = {1, heading->has_period ? heading->period : 1}};
    if (sample.event == NOT_FOUND) {
        spoil_sample(reader, "there are more than 4096 events");
        return;
    }
    heading->thread.name = import_text(importer, heading->command);
    sample.context = import_thread(importer, heading->thread);
    while (reader->frames.count)
        sample.stack = import_call(importer, sample.stack, take_location(reader));
    importer->has_times |= heading->time != 0;
    import_sample(importer, sample);
}

static void end_sample(struct script_reader *reader) {
    if ((reader->state == AFTER_HEADING || reader->state == IN_STACK) &&
        !reader->heading.is_other_record)
        add_sample(reader);
    reader->state = BETWEEN_SAMPLES;
    reader->frames.count = 0;
}

static void read_frame(struct script_reader *reader, struct bytes line) {
    if (reader->state == BETWEEN_SAMPLES && (reader->has_headings || reader->flaws.line == 1))
        spoil_sample(reader, "a stack has no heading");
    if (reader->state == IN_BAD_SAMPLE)
        return;
    if (reader->state != IN_STACK)
        reader->frames.count = 0; /* what the heading had was a data address */
    reader->state = IN_STACK;
    add_frame(reader, line);
}

static bool is_before_frame(struct lines lines) {
    struct bytes next = take_line(&lines);
    return indent_of(next) && parse_number(take_word(&next), 16, &(uint64_t){0});
}

/* Any line but a frame that starts with its tab. */
static void read_other_line(struct script_reader *reader, struct bytes line,
                            const struct lines *following) {
    struct heading heading = parse_heading(line);
    struct bytes rest = line;
    bool is_in_sample = reader->state != BETWEEN_SAMPLES;
    bool awaits_frames = is_in_sample && (reader->state != AFTER_HEADING || !reader->frames.count);
    if (!is_certain(&heading)) {
        if (awaits_frames && parse_number(take_word(&rest), 16, &(uint64_t){0})) {
            read_frame(reader, line);
            return;
        }
        if (reader->frames.count && indent_of(line) && !heading.place.size &&
            add_source(reader, trimmed(line)))
            return;
        if (is_certain(&reader->heading) || !(heading.place.size || is_before_frame(*following))) {
            if (!awaits_frames)
                end_sample(reader);
            spoil_sample(reader, "it is neither a sample's heading nor a frame");
            return;
        }
    }
    end_sample(reader);
    reader->heading = heading;
    reader->has_headings = true;
    reader->state = AFTER_HEADING;
    if (heading.place.size)
        add_frame(reader, heading.place);
}

/* Pasted text often lacks its last line feed, so that alone shows nothing. */
static bool ends_within_line(const struct script_reader *reader, struct bytes all) {
    if (reader->state == BETWEEN_SAMPLES || has_suffix(all, "\n") || has_suffix(all, "\r"))
        return false;
    if (!reader->frames.count || is_blank(all.data[all.size - 1]))
        return reader->places.count;
    const struct listed_frame *last = &vector_last(&reader->frames);
    return reader->has_objects && !reader->places.items[last->place].has_object;
}

bool read_script(const struct input *input, struct profile *profile, struct error *error) {
    struct script_reader reader = {{profile}, {error}, .heading.thread = NO_THREAD};
    for (struct lines lines = lines_of(input->bytes); has_line(&lines);) {
        struct bytes line = take_line(&lines);
        reader.flaws.line++;
        if (indent_of(line) == line.size) {
            if (has_line(&lines) || !line.size)
                end_sample(&reader);
        } else if (has_prefix(line, "\t"))
            read_frame(&reader, line);
        else if (has_prefix(line, " insn:") || has_prefix(line, " ilen:"))
            end_sample(&reader);
        else if (!is_comment(line))
            read_other_line(&reader, line, &lines);
    }
    if (*input->damage.message || ends_within_line(&reader, input->bytes))
        spoil_sample(&reader, "the text ends within a sample");
    end_sample(&reader);
    import_finish(&reader.importer);
    interner_deinit(&reader.texts);
    vector_deinit(&reader.places);
    vector_deinit(&reader.frames);
    return is_flawless(&reader.flaws);
}
