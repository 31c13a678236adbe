/*
 * Stacks as tracers print them, leaf first, each with a number.
 *
 *     DTrace                 BCC                 bpftrace
 *       libc`read+0xa          read                @name[
 *       app`main+0x1f          main                    read+10
 *         12                   -   app (4711)          main+31
 *                                  12              , app]: 12
 */
#include "formats/import/importer.h"
#include "formats/import/words.h"

enum tracer { NO_TRACER, DTRACE, BCC, BPFTRACE };

struct dump_reader {
    struct importer importer;
    struct flaws flaws;
    enum tracer tracer;
    struct interner texts; /* of frames, which repeat, and so are parsed once */
    VECTOR(location_id) location_of_text;
    /* The stack being read. */
    VECTOR(struct bytes) frames;
    struct bytes event;
    struct imported_thread thread;
    size_t second_stack; /* where it starts among the frames, if a key has two */
    bool is_open;
    const char *flaw;
};

static bool opens_map(struct bytes text) {
    return has_prefix(text, "@") && has_byte(text, '[');
}

static bool closes_map(struct bytes text) {
    return text.size && memmem(text.data, text.size, "]:", 2);
}

static enum tracer tracer_of(struct bytes bytes) {
    bool is_first = true, is_in_map = false, follows_frame = false, has_modules = false;
    for (struct lines lines = first_lines_of(bytes); has_line(&lines);) {
        struct bytes line = take_line(&lines), text = trimmed(line);
        if (!text.size || *text.data == '#')
            continue;
        if (has_byte(text, 0) || (is_first && (is_one_of(*text.data, "{[<") ||
                                               (ends_in_weight(text) && !opens_map(text)))))
            return NO_TRACER;
        if (is_in_map && is_one_of(*text.data, ",]") && closes_map(text))
            return BPFTRACE;
        has_modules |= has_byte(text, '`');
        if (follows_frame && !is_in_map &&
            (is_decimal(text) ||
             (has_modules && ends_in_weight(text) && !has_byte(text, ';') && indent_of(line))))
            return has_modules ? DTRACE : BCC;
        is_in_map |= opens_map(text) && !closes_map(text);
        follows_frame = (indent_of(line) || has_byte(text, '`')) && !ends_in_weight(text) &&
                        !is_decimal(text) && !has_suffix(text, ",");
        is_first = false;
    }
    return NO_TRACER;
}

static bool is_stack_dump(struct bytes bytes) {
    return tracer_of(bytes) != NO_TRACER;
}

/* BCC on Python 3 has printed names as b'name'. */
static struct bytes unquoted(struct bytes text) {
    struct bytes inside = text;
    return take_prefix(&inside, "b'") && take_suffix(&inside, "'") ? inside : text;
}

static location_id parse_frame(struct dump_reader *reader, struct bytes text) {
    enum { LEAST_ADDRESS = 0x1000 };
    struct importer *importer = &reader->importer;
    struct bytes module = {0}, rest = text, word = take_word(&rest);
    uint64_t address = 0;
    if (reader->tracer == DTRACE) {
        if (has_byte(text, '`'))
            module = take_until(&text, '`');
    } else if (rest.size && parse_number(word, 16, &address) && address >= LEAST_ADDRESS) {
        text = rest = trimmed(rest);
        module = take_bracketed(&rest);
        if (module.size && is_one_of(*module.data, "/["))
            text = rest;
        else
            module.size = 0;
    }
    text = unquoted(without_offset(text));
    bool is_address = has_prefix(text, "0x") && parse_literal(text, &address);
    struct imported_frame frame = {is_address ? 0 : import_text(importer, text)};
    enum object_kind kind = module.size ? OBJECT_USER : is_address ? OBJECT_UNMAPPED : OBJECT_NONE;
    module = kind == OBJECT_UNMAPPED ? bytes_of_text("[unknown]") : module;
    return import_location(importer, import_object(importer, import_text(importer, module), kind),
                           frame.name ? import_frame(importer, frame) : 0, address);
}

static location_id location_of(struct dump_reader *reader, struct bytes text) {
    uint32_t id = intern_bytes(&reader->texts, (const char *)text.data, text.size) - 1;
    if (id == reader->location_of_text.count)
        vector_push(&reader->location_of_text, parse_frame(reader, text));
    return reader->location_of_text.items[id];
}

/* Whether a kernel stack of Linux may start there. */
static bool enters_kernel(struct bytes frame) {
    static const char *const starts[] = {"entry_SYS", "asm_", "ret_from_", "el0", "0xffff", "ffff"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (has_prefix(frame, starts[i]))
            return true;
    return false;
}

static stack_id import_stack(struct dump_reader *reader) {
    size_t count = reader->frames.count, leaf = 0;
    if (count && enters_kernel(trimmed(vector_last(&reader->frames))))
        leaf = reader->second_stack; /* the key was [ustack, kstack] */
    stack_id stack = 0;
    for (size_t i = count; i--;) {
        struct bytes frame = reader->frames.items[leaf ? (leaf + i) % count : i];
        stack = import_call(&reader->importer, stack, location_of(reader, trimmed(frame)));
    }
    return stack;
}

static void forget_stack(struct dump_reader *reader) {
    reader->frames.count = reader->second_stack = 0;
    reader->thread = NO_THREAD;
    reader->is_open = false;
    reader->flaw = NULL;
}

static void end_stack(struct dump_reader *reader, struct bytes value) {
    struct importer *importer = &reader->importer;
    struct entry sample = {0};
    if (!reader->flaw && !parse_number(trimmed(value), 10, &sample.weight.period))
        reader->flaw = "a stack is not followed by a count or a sum";
    if (!reader->flaw) {
        sample.event = import_event(importer, import_text(importer, reader->event), UNIT_NONE,
                                    EVENT_HAS_STACKS | EVENT_NO_COUNTS);
        reader->flaw = sample.event == NOT_FOUND ? "there are more than 4096 maps" : NULL;
    }
    if (reader->flaw) {
        add_flaw(&reader->flaws, reader->flaw);
    } else {
        sample.context = import_thread(importer, reader->thread);
        sample.stack = import_stack(reader);
        import_sample(importer, sample);
    }
    forget_stack(reader);
}

static void add_frame(struct dump_reader *reader, struct bytes line) {
    reader->is_open = true;
    if (reader->frames.count == MAX_SHOWN_DEPTH)
        reader->flaw = "a stack has more than 65536 frames";
    else
        vector_push(&reader->frames, line);
}

/* The first part of a key that is neither a stack nor a number stands as the command. */
static void add_key(struct dump_reader *reader, struct bytes key) {
    if (!reader->thread.name && !is_decimal(trimmed(key)))
        reader->thread.name = import_text(&reader->importer, unquoted(trimmed(key)));
}

/* Returns whether a part is empty, as an empty stack is. */
static bool add_keys(struct dump_reader *reader, struct bytes keys) {
    bool has_empty = !trimmed(keys).size || has_suffix(trimmed(keys), ",");
    while (keys.size) {
        struct bytes key = take_until(&keys, ',');
        has_empty |= !trimmed(key).size;
        add_key(reader, key);
    }
    return has_empty;
}

static void read_bpftrace_line(struct dump_reader *reader, struct bytes text) {
    bool opens = opens_map(text);
    if (opens) {
        if (reader->is_open)
            end_stack(reader, (struct bytes){0});
        reader->event = take_until(&text, '[');
        reader->is_open = true;
    } else if (!reader->is_open) {
        return;
    } else if (*text.data != ',' && *text.data != ']') {
        add_frame(reader, text);
        return;
    }
    if (!closes_map(text)) {
        add_keys(reader, text);
        reader->second_stack = reader->second_stack ? reader->second_stack : reader->frames.count;
        return;
    }
    size_t end = (size_t)((const uint8_t *)memrchr(text.data, ']', text.size) - text.data);
    struct bytes value = bytes_from(text, end + 1);
    take_prefix(&value, ":");
    if (add_keys(reader, bytes_before(text, end)) || !opens)
        end_stack(reader, value);
    else
        forget_stack(reader); /* of a map that has none */
}

/* DTrace's "  0  67113  :tick-60s", and the titles above it. */
static bool is_probe_line(struct bytes text) {
    struct bytes first = take_word(&text);
    if (is_text(first, "CPU"))
        return is_text(take_word(&text), "ID");
    return is_decimal(first) && is_decimal(take_word(&text)) && has_byte(text, ':');
}

/* BCC's "-  app (4711)" or "app [4711]". */
static bool read_process(struct dump_reader *reader, struct bytes text) {
    bool has_dash = take_prefix(&text, "- ");
    struct bytes word = take_last_word(&text);
    uint64_t pid;
    if (!take_prefix(&word, has_dash ? "(" : "[") || !take_suffix(&word, has_dash ? ")" : "]") ||
        !parse_number(word, 10, &pid) || pid > INT32_MAX)
        return false;
    reader->thread.name = import_text(&reader->importer, unquoted(trimmed(text)));
    reader->thread.pid = (int32_t)pid;
    return reader->is_open = true;
}

/* DTrace sets the other parts of a key further left than frames. */
static bool is_dtrace_key(struct bytes line) {
    enum { KEY_INDENT = 2 };
    return indent_of(line) == KEY_INDENT && !has_byte(line, '`') &&
           !has_prefix(trimmed(line), "0x");
}

/* Such as a pid that ends a DTrace key, and then the count. */
static bool is_two_numbers(struct bytes text) {
    return is_decimal(take_word(&text)) && is_decimal(trimmed(text));
}

static void read_block_line(struct dump_reader *reader, struct bytes line, struct lines following) {
    struct bytes text = trimmed(line), number = text;
    bool is_dtrace = reader->tracer == DTRACE;
    take_prefix(&number, "-");
    if (is_decimal(number)) {
        /* A number right above a stack is a part of its key. */
        if (reader->frames.count || !is_dtrace || !trimmed(take_line(&following)).size)
            end_stack(reader, text);
    } else if (is_dtrace && is_two_numbers(text)) {
        end_stack(reader, take_last_word(&text));
    } else if (is_dtrace && is_probe_line(text)) {
        if (reader->is_open)
            end_stack(reader, (struct bytes){0});
    } else if (is_dtrace && is_dtrace_key(line)) {
        struct bytes value = ends_in_weight(text) ? take_last_word(&text) : (struct bytes){0};
        add_key(reader, text);
        reader->is_open = true;
        if (value.size && reader->frames.count)
            end_stack(reader, value);
    } else if (has_prefix(text, "value ") && has_suffix(text, " count")) {
        reader->flaw = "a stack has a histogram, not a count or a sum";
    } else if (has_prefix(text, "waker: ")) {
        reader->flaw = "it joins the stacks of two threads; have offwaketime fold them with -f";
    } else if (!is_text(text, "--") && !has_prefix(line, "dtrace: ") &&
               (is_dtrace || !read_process(reader, text)) &&
               (reader->is_open || indent_of(line) || has_byte(line, '`'))) {
        add_frame(reader, line);
    }
}

static bool read_stack_dump(const struct input *input, struct profile *profile,
                            struct error *error) {
    struct dump_reader reader = {{profile}, {error}, tracer_of(input->bytes), .thread = NO_THREAD};
    reader.event = bytes_of_text(reader.tracer == DTRACE ? "dtrace" : "bcc");
    for (struct lines lines = lines_of(input->bytes); has_line(&lines);) {
        struct bytes line = take_line(&lines), text = trimmed(line);
        reader.flaws.line++;
        /* The end of a broken stream may have lost digits of its count. */
        if (!text.size || (!has_line(&lines) && *input->damage.message))
            continue;
        if (reader.tracer == BPFTRACE)
            read_bpftrace_line(&reader, text);
        else
            read_block_line(&reader, line, lines);
    }
    if (reader.is_open)
        add_flaw(&reader.flaws, reader.flaw ? reader.flaw : "the text ends within a stack");
    import_finish(&reader.importer);
    interner_deinit(&reader.texts);
    vector_deinit(&reader.location_of_text);
    vector_deinit(&reader.frames);
    return is_flawless(&reader.flaws);
}

const struct format stack_dump_format = {"stack-dump", NULL,
                                         "stacks as DTrace, bpftrace and BCC print them",
                                         is_stack_dump, read_stack_dump};
