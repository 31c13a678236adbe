#include "symbolize/tracepoints.h"

#include <ctype.h>
#include <traceevent/event-parse.h>

/* The library trusts offsets and lengths, which have 16 bits each, so payloads are read from a copy
 * that has room. */
enum { FARTHEST = UINT16_MAX, ROOM = 4 * FARTHEST };

struct parsed_format {
    uint64_t id;
    struct tep_event *event; /* NULL if it is missing or unsound */
    bool is_printable;
};

struct tracepoints {
    const struct capture_info *info;
    struct kernel_namer namer;
    struct tep_handle *library;
    TABLE(struct parsed_format) formats;
    struct tep_event *event;
    struct tep_record payload;
    struct trace_seq whole, part;
};

static char *name_function(void *context, unsigned long long *address, char **module) {
    const struct kernel_namer *namer = context;
    uint64_t start = *address;
    const char *name = namer->name(namer->context, &start);
    *address = start;
    *module = NULL;
    return (char *)name;
}

struct tracepoints *tracepoints_create(const struct capture_info *info, struct kernel_namer namer) {
    struct tracepoints *tracepoints = allocate(1, sizeof *tracepoints);
    *tracepoints = (struct tracepoints){info, namer, require_memory(tep_alloc()),
                                        .payload.data = allocate(ROOM, 1)};
    tep_set_loglevel(TEP_LOG_NONE);
    tep_set_long_size(tracepoints->library, info->size_of_long == 4 ? 4 : 8);
    tep_set_file_bigendian(tracepoints->library, tep_is_bigendian() != info->swapped
                                                     ? TEP_BIG_ENDIAN
                                                     : TEP_LITTLE_ENDIAN);
    tep_set_function_resolver(tracepoints->library, name_function, &tracepoints->namer);
    trace_seq_init(&tracepoints->whole);
    trace_seq_init(&tracepoints->part);
    return tracepoints;
}

void tracepoints_destroy(struct tracepoints *tracepoints) {
    if (!tracepoints)
        return;
    trace_seq_destroy(&tracepoints->whole);
    trace_seq_destroy(&tracepoints->part);
    tep_reset_function_resolver(tracepoints->library);
    tep_free(tracepoints->library);
    table_deinit(&tracepoints->formats);
    free(tracepoints->payload.data);
    free(tracepoints);
}

static bool lie_within_reach(const struct tep_format_field *field) {
    while (field && (unsigned)field->offset <= FARTHEST && (unsigned)field->size <= FARTHEST)
        field = field->next;
    return !field;
}

/* The library would stop the program at a division by zero. */
static bool may_divide_by_zero(const char *format) {
    const char *next = strstr(format, "\nprint fmt:");
    for (bool is_quoted = false; next && *next; next++) {
        next += *next == '\\' && next[1];
        is_quoted ^= *next == '"' && next[-1] != '\\';
        const char *divisor = next + 1 + strspn(next + 1, " (");
        if (!is_quoted && (*next == '/' || *next == '%') &&
            !(isdigit((unsigned char)*divisor) && strtoull(divisor, NULL, 0)))
            return true;
    }
    return false;
}

static struct parsed_format format_of(struct tracepoints *tracepoints, uint64_t id) {
    size_t known = tracepoints->formats.count;
    struct parsed_format *parsed =
        table_get(&tracepoints->formats, &(struct parsed_format){id}, sizeof id);
    uint32_t place = table_find(&tracepoints->info->tracepoints, &id, sizeof id);
    if (known == tracepoints->formats.count || place == NOT_FOUND)
        return *parsed;
    const struct tracepoint_format *format = &tracepoints->info->tracepoints.items[place];
    bool divides = may_divide_by_zero(format->text);
    char *text = divides ? format_text("%.*s\nprint fmt: \"\"\n",
                                       (int)(strstr(format->text, "\nprint fmt:") - format->text),
                                       format->text)
                         : copy_text(format->text);
    struct tep_event *event = NULL;
    tep_parse_format(tracepoints->library, &event, text, strlen(text), format->system);
    free(text);
    if (event && lie_within_reach(event->format.common_fields) &&
        lie_within_reach(event->format.fields))
        *parsed =
            (struct parsed_format){id, event, !divides && !(event->flags & TEP_EVENT_FL_FAILED)};
    return *parsed;
}

bool tracepoints_take(struct tracepoints *tracepoints, const struct record *record) {
    const struct perf_event_attr *attr = &tracepoints->info->events.items[record->event].attr;
    struct cursor raw = record->sample.raw;
    if (attr->type != PERF_TYPE_TRACEPOINT || !raw.left || raw.left > FARTHEST)
        return false;
    struct parsed_format format = format_of(tracepoints, attr->config);
    struct tep_record *payload = &tracepoints->payload;
    if (!(tracepoints->event = format.event))
        return false;
    memset(payload->data, 0, (size_t)payload->size);
    memcpy(payload->data, raw.next, raw.left);
    payload->size = (int)raw.left;
    trace_seq_reset(&tracepoints->whole);
    if (format.is_printable &&
        tep_find_event_by_record(tracepoints->library, payload) == format.event)
        tep_print_event(tracepoints->library, &tracepoints->whole, payload, "%s", TEP_PRINT_INFO);
    else
        tep_print_fields(&tracepoints->whole, payload->data, payload->size, format.event);
    trace_seq_terminate(&tracepoints->whole);
    return true;
}

/* The tracepoint's own text has flags and states as words. */
static const char *printed_value(const char *text, const char *name) {
    size_t length = strlen(name);
    for (const char *word = text; (word = strstr(word, name)); word++)
        if ((word == text || word[-1] == ' ') && word[length] == '=')
            return word + length + 1;
    return NULL;
}

const char *tracepoints_field(struct tracepoints *tracepoints, const char *name) {
    const char *whole = tracepoints->whole.buffer + strspn(tracepoints->whole.buffer, " ");
    if (!strcmp(name, "trace"))
        return whole;
    struct tep_format_field *field = tep_find_any_field(tracepoints->event, name);
    if (!field)
        return NULL;
    const char *printed = field->flags & TEP_FIELD_IS_STRING ? NULL : printed_value(whole, name);
    trace_seq_reset(&tracepoints->part);
    if (printed)
        trace_seq_printf(&tracepoints->part, "%.*s", (int)strcspn(printed, " "), printed);
    else if (field->flags & TEP_FIELD_IS_STRING && !(field->flags & TEP_FIELD_IS_DYNAMIC))
        trace_seq_printf(&tracepoints->part, "%.*s", field->size,
                         (char *)tracepoints->payload.data + field->offset);
    else
        tep_print_field_content(&tracepoints->part, tracepoints->payload.data,
                                tracepoints->payload.size, field);
    trace_seq_terminate(&tracepoints->part);
    return tracepoints->part.buffer;
}

void tracepoints_list_fields(const struct tracepoints *tracepoints, struct notes *notes) {
    vector_each (format, &tracepoints->formats) {
        if (!format->event)
            continue;
        struct error list = {""};
        for (const struct tep_format_field *field = format->event->format.fields; field;
             field = field->next)
            error_set(&list, "%s %s", list.message, field->name);
        note(notes, "the fields of %s:%s are:%s", format->event->system, format->event->name,
             list.message);
    }
}
