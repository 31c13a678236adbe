#include "record/event_syntax.h"

#include <errno.h>

#include "base/text.h"
#include "perfdata/capture_info.h"
#include "perfdata/event_names.h"
#include "record/pmu.h"

enum { LARGEST_STACK_COPY = 65528, DEEPEST_ALIAS = 1 };

struct event_parser {
    const char *sysfs;
    event_list *events;
    struct error *error;
    const char *half; /* on a hybrid CPU, the PMU that generic events are for; else NULL */
    bool met_generic_hardware;
};

static bool parse_value(const char *text, uint64_t *value, struct error *error) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, starts_with(text, "0x") ? 16 : 10);
    return (end != text && !*end && !errno && *text != '-') ||
           fail(error, "'%s' is not a number", text);
}

static bool parse_stack_size(const char *text, unsigned *size, struct error *error) {
    uint64_t value;
    if (!parse_value(text, &value, error) || !value || value > LARGEST_STACK_COPY)
        return fail(error, "a stack size is from 1 to %d bytes, not '%s'", LARGEST_STACK_COPY,
                    text);
    *size = ((unsigned)value + 7) & ~7U;
    return true;
}

bool parse_stack_request(const char *text, struct stack_request *request, struct error *error) {
    static const char *const modes[] = {"", "unwind", "fp", "dwarf", "lbr", "no", "ref"};
    size_t length = strcspn(text, ",");
    for (enum stack_mode mode = STACKS_UNWOUND; mode < COUNT_OF(modes); mode++) {
        if (strlen(modes[mode]) != length || strncmp(text, modes[mode], length) != 0)
            continue;
        request->mode = mode;
        if (text[length] && mode != STACKS_UNWOUND && mode != STACKS_COPIED)
            return fail(error, "only unwind and dwarf take a size");
        return !text[length] || parse_stack_size(text + length + 1, &request->size, error);
    }
    return fail(error, "'%s' is not one of unwind|fp|dwarf|lbr|no|ref", text);
}

static bool apply_terms(struct event_parser *parser, const char *pmu, char *terms,
                        struct event_request *event, unsigned depth);

static bool is_raw_code(const char *name) {
    return name[0] == 'r' && name[1] && strlen(name) <= 17 &&
           !name[1 + strspn(name + 1, "0123456789abcdefABCDEF")];
}

static bool is_generic_hardware(const struct perf_event_attr *attr) {
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* The CPU's PMUs also take generic names and raw codes as terms, as in cpu_core/cycles/. */
static bool apply_core_event(const char *pmu, const char *name, struct perf_event_attr *attr) {
    struct perf_event_attr generic = {0};
    if (!pmu || !starts_with(pmu, "cpu"))
        return false;
    if (is_raw_code(name)) {
        attr->config = strtoull(name + 1, NULL, 16);
        return true;
    }
    if (!generic_event_named(name, &generic) || !is_generic_hardware(&generic))
        return false;
    attr->config = generic.config | (strcmp(pmu, "cpu") ? (uint64_t)attr->type << 32 : 0);
    attr->type = generic.type;
    return true;
}

/* A term of the PMU's own: a field of its format, or one of its named events. */
static bool apply_pmu_term(struct event_parser *parser, const char *pmu, const char *name,
                           uint64_t value, struct event_request *event, unsigned depth) {
    char *format = pmu_file(parser->sysfs, pmu, "format", name);
    char *alias =
        format || depth >= DEEPEST_ALIAS ? NULL : pmu_file(parser->sysfs, pmu, "events", name);
    bool done = format ? pmu_set_field(format, value, &event->attr) ||
                             fail(parser->error, "%llu does not fit term '%s'",
                                  (unsigned long long)value, name)
                : alias ? apply_terms(parser, pmu, alias, event, depth + 1)
                        : apply_core_event(pmu, name, &event->attr) ||
                              fail(parser->error,
                                   "unknown term '%s'. The terms are period, freq, name, time, "
                                   "call-graph, stack-size, "
                                   "config, config1, config2 and those of the PMU's format",
                                   name);
    free(format);
    free(alias);
    return done;
}

static bool apply_term(struct event_parser *parser, const char *pmu, const char *name,
                       const char *text, struct event_request *event, unsigned depth) {
    struct perf_event_attr *attr = &event->attr;
    uint64_t value = 1;
    if (text && !strcmp(name, "name")) {
        size_t quoted = strlen(text) > 1 && *text == '\'' && ends_with(text, "'");
        free(event->name);
        event->name = format_text("%.*s", (int)(strlen(text) - 2 * quoted), text + quoted);
        return event->has_own_name = true;
    }
    if (text && !strcmp(name, "call-graph"))
        return parse_stack_request(text, &event->stacks, parser->error);
    if (text && !strcmp(name, "stack-size"))
        return parse_stack_size(text, &event->stacks.size, parser->error);
    if (text && !parse_value(text, &value, parser->error))
        return false;
    if (!strcmp(name, "period") || !strcmp(name, "freq")) {
        attr->freq = *name == 'f';
        attr->sample_period = value;
        return value || fail(parser->error, "%s must be at least 1", name);
    }
    /* Times are recorded anyway: without them no sample can be placed among maps and execs. */
    if (!strcmp(name, "time"))
        return true;
    return pmu_set_field(name, value, attr) ||
           apply_pmu_term(parser, pmu, name, value, event, depth);
}

static bool apply_terms(struct event_parser *parser, const char *pmu, char *terms,
                        struct event_request *event, unsigned depth) {
    for (char *value; (value = strsep(&terms, ",\n"));) {
        const char *name = strsep(&value, "=");
        if (*name && !apply_term(parser, pmu, name, value, event, depth))
            return false;
    }
    return true;
}

static bool apply_modifiers(const char *letters, struct event_request *event, struct error *error) {
    struct perf_event_attr *attr = &event->attr;
    if (letters[strspn(letters, "ukhpPGHIDS")])
        return fail(error, "'%s' is not made of the modifiers u, k, h, p, P, G, H, I, D and S",
                    letters);
    if (strpbrk(letters, "ukh")) {
        attr->exclude_user = !strchr(letters, 'u');
        attr->exclude_kernel = !strchr(letters, 'k');
        attr->exclude_hv = !strchr(letters, 'h');
        event->has_own_privileges = true;
    }
    if (strpbrk(letters, "GH")) {
        attr->exclude_guest = !strchr(letters, 'G');
        attr->exclude_host = !strchr(letters, 'H');
    }
    for (const char *letter = letters; *letter; letter++)
        attr->precise_ip += *letter == 'p' && attr->precise_ip < 3;
    event->wants_best_precision |= strchr(letters, 'P') != NULL;
    attr->exclude_idle |= strchr(letters, 'I') != NULL;
    attr->pinned |= strchr(letters, 'D') && event->leader == event->place;
    attr->sample_type |= strchr(letters, 'S') ? PERF_SAMPLE_READ : 0;
    return true;
}

static void confine_to_half(struct event_parser *parser, struct event_request *event) {
    struct perf_event_attr half = {0};
    bool is_raw = event->attr.type == PERF_TYPE_RAW,
         is_hardware = is_raw || is_generic_hardware(&event->attr);
    parser->met_generic_hardware |= is_hardware;
    if (!is_hardware || !parser->half ||
        !pmu_describe(parser->sysfs, parser->half, &half, &event->cpus))
        return;
    if (is_raw)
        event->attr.type = half.type;
    else
        event->attr.config |= (uint64_t)half.type << 32;
    size_t length = strcspn(event->name, "/:");
    char *plain = event->name, *rest = plain + length;
    event->name = format_text("%s/%.*s%s%s", parser->half, (int)length, plain,
                              *rest == '/' ? "," : "/", rest + (*rest != 0));
    free(plain);
}

/* NAME, SYSTEM:TRACEPOINT or PMU, then perhaps /TERMS/, then perhaps modifiers. Changes `text`. */
static bool parse_event(struct event_parser *parser, char *text, struct event_request *event) {
    char *rest = text, *head = strsep(&rest, "/"), *terms = rest ? strsep(&rest, "/") : NULL;
    if (terms && !rest)
        return fail(parser->error, "its terms need a closing slash");
    char *after_colon = head, *name = strsep(&after_colon, ":");
    const char *pmu = NULL;
    if (terms && !after_colon && pmu_describe(parser->sysfs, name, &event->attr, &event->cpus)) {
        pmu = name;
        event->is_ibs = starts_with(pmu, "ibs_");
        struct perf_event_attr filtered = {0};
        char *format = pmu_file(parser->sysfs, pmu, "format", "swfilt");
        event->software_filter =
            format && pmu_set_field(format, 1, &filtered) ? filtered.config2 : 0;
        free(format);
    } else if (generic_event_named(name, &event->attr)) {
        confine_to_half(parser, event);
    } else if (is_raw_code(name)) {
        event->attr.type = PERF_TYPE_RAW;
        event->attr.config = strtoull(name + 1, NULL, 16);
        confine_to_half(parser, event);
    } else if (!after_colon || !after_colon[strspn(after_colon, "ukhpPGHIDS")]) {
        return fail(parser->error, "there is no such event or PMU; see `profconv record --list`");
    } else if (!tracepoint_describe(parser->sysfs, name, strsep(&after_colon, ":"), &event->attr,
                                    parser->error)) {
        return false;
    }
    return apply_terms(parser, pmu, terms, event, 0) &&
           apply_modifiers(after_colon ? after_colon : "", event, parser->error) &&
           apply_modifiers(rest ? rest + (*rest == ':') : "", event, parser->error);
}

/* Up to the next comma that is outside terms and braces. */
static size_t item_length(const char *text) {
    bool in_terms = false, in_group = false;
    size_t length = 0;
    for (; text[length] && (text[length] != ',' || in_terms || in_group); length++) {
        in_terms ^= text[length] == '/';
        in_group = text[length] == '{' || (in_group && text[length] != '}');
    }
    return length;
}

static bool add_event(struct event_parser *parser, const char *text, size_t length, uint32_t leader,
                      const char *group_modifiers) {
    if (parser->events->count == MAX_EVENTS)
        return fail(parser->error, "there are more than %d events", MAX_EVENTS);
    struct event_request blank = {.name = require_memory(strndup(text, length)),
                                  .leader = leader,
                                  .place = (uint32_t)parser->events->count,
                                  .is_grouped = group_modifiers};
    vector_push(parser->events, blank);
    struct event_request *event = &vector_last(parser->events);
    char *copy = copy_text(event->name);
    bool done = parse_event(parser, copy, event) &&
                apply_modifiers(group_modifiers ? group_modifiers : "", event, parser->error);
    free(copy);
    if (!done)
        error_set(parser->error, "event '%.*s': %s", (int)length, text, parser->error->message);
    return done;
}

static bool add_item(struct event_parser *parser, const char *text, size_t length) {
    uint32_t leader = (uint32_t)parser->events->count;
    if (*text != '{')
        return add_event(parser, text, length, leader, NULL);
    char *members = require_memory(strndup(text + 1, length - 1)), *modifiers = members;
    strsep(&modifiers, "}");
    bool done = (modifiers && *members) || fail(parser->error, "a group is events within { and }");
    for (const char *next = members; done && *next; next += *next == ',') {
        next += strspn(next, " ");
        done = add_event(parser, next, item_length(next), leader, modifiers + (*modifiers == ':'));
        next += item_length(next);
    }
    free(members);
    return done;
}

bool parse_events(const char *text, const char *sysfs, event_list *events, struct error *error) {
    static const char *const halves[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    bool has_half[COUNT_OF(halves)];
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        char *type = pmu_file(sysfs, halves[i], ".", "type");
        has_half[i] = type;
        free(type);
    }
    do {
        text += strspn(text, " ");
        size_t length = item_length(text);
        struct event_parser parser = {sysfs, events, error, has_half[1] ? halves[0] : NULL, false};
        if (!add_item(&parser, text, length))
            return false;
        for (size_t i = 1; i < COUNT_OF(halves) && parser.half && parser.met_generic_hardware;
             i++) {
            parser.half = halves[i];
            if (has_half[i] && !add_item(&parser, text, length))
                return false;
        }
        text += length;
    } while (*text++);
    return true;
}

void event_list_deinit(event_list *events) {
    vector_each (event, events) {
        free(event->name);
        vector_deinit(&event->cpus);
    }
    vector_deinit(events);
}
