/* The options that choose samples. */
#include <ctype.h>
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/settings.h"

/* Commas within brackets belong to a name, as in "map<int, int>::find". */
static void add_names(name_list *names, const char *text, char separator) {
    for (size_t length, depth; *text; text += length + (text[length] != 0)) {
        for (length = depth = 0; text[length] && (depth || text[length] != separator); length++)
            depth += separator == ',' && strchr("<(", text[length]) ? 1
                     : depth && strchr(">)", text[length])          ? -1
                                                                    : 0;
        size_t kept = length - (length && text[length - 1] == '\r');
        if (kept)
            vector_push(names, format_text("%.*s", (int)kept, text));
    }
}

static bool option_names(void *field, const char *text, struct error *error) {
    if (!starts_with(text, "file://")) {
        add_names(field, text, ',');
        return *text || fail(error, "the list is empty");
    }
    char *lines = read_text_file(text + strlen("file://"), 64 << 20);
    if (!lines)
        return fail(error, "cannot read %s: %m", text);
    add_names(field, lines + (starts_with(lines, "\xef\xbb\xbf") ? 3 : 0), '\n');
    free(lines);
    return ((name_list *)field)->count || fail(error, "%s has no names", text);
}

static bool option_where(void *field, const char *text, struct error *error) {
    struct filter_options *filter = field;
    size_t length = strcspn(text, "=");
    if (!is_label(text))
        return fail(error, "'%s' is not KEY=VALUE", text);
    struct wanted_label *label = NULL;
    vector_each (known, &filter->labels)
        label = !strncmp(known->key, text, length) && !known->key[length] ? known : label;
    if (!label) {
        vector_push(&filter->labels, (struct wanted_label){format_text("%.*s", (int)length, text)});
        label = &vector_last(&filter->labels);
    }
    vector_push(&label->values, copy_text(text + length + 1));
    return true;
}

static bool take_seconds(const char **text, uint64_t *nanoseconds) {
    char *end;
    if (!isdigit((unsigned char)**text))
        return true;
    *nanoseconds = strtoull(*text, &end, 10);
    if (__builtin_mul_overflow(*nanoseconds, 1000000000, nanoseconds))
        return false;
    end += *end == '.';
    for (uint64_t place = 100000000; isdigit((unsigned char)*end); place /= 10)
        *nanoseconds += place * (uint64_t)(*end++ - '0');
    *text = end;
    return true;
}

/* "10%" is the first tenth, "10%/2" the second, and "0%-10%" a range. */
static bool take_share(const char **text, struct time_span *span) {
    char *end;
    double first = strtod(*text, &end) / 100;
    if (*end++ != '%')
        return false;
    *span = (struct time_span){.last_share = first, .is_relative = true};
    if (*end == '/') {
        span->last_share = first * (double)strtoul(end + 1, &end, 10);
        span->first_share = span->last_share - first;
    } else if (*end == '-') {
        span->first_share = first;
        span->last_share = strtod(end + 1, &end) / 100;
        if (*end++ != '%')
            return false;
    }
    *text = end + (*end == ',');
    return span->first_share >= 0 && span->first_share < span->last_share &&
           span->last_share <= 1 + 1e-9;
}

/* In a range that has a unit, a bare number is seconds too. */
static bool take_time(const char **text, const struct time_span *span, uint64_t *nanoseconds) {
    bool has_unit = isalpha((unsigned char)(*text)[strspn(*text, "0123456789.")]);
    return span->is_from_start && has_unit ? take_duration(text, nanoseconds)
                                           : take_seconds(text, nanoseconds);
}

static bool take_range(const char **text, struct time_span *span) {
    const char *start = *text;
    *span = (struct time_span){.last = UINT64_MAX};
    span->is_from_start = memchr(start, 's', strcspn(start, " "));
    if (!take_time(text, span, &span->first))
        return false;
    if (**text == ',' && (++*text, !take_time(text, span, &span->last)))
        return false;
    return *text > start && span->first <= span->last && (!**text || **text == ' ');
}

static bool option_times(void *field, const char *text, struct error *error) {
    struct settings *settings = field;
    for (const char *next = text; *next; next += strspn(next, " ")) {
        struct time_span span;
        if (!(strchr(text, '%') ? take_share(&next, &span) : take_range(&next, &span)))
            return fail(error,
                        "'%s' is not START,STOP such as 1.5s,2s or in the clock's seconds, or a "
                        "share such as 10%%/2 or 0%%-10%%",
                        text);
        vector_push(&settings->times, span);
    }
    return true;
}

static bool option_percentage(void *field, const char *text, struct error *error) {
    int choice = parse_choice(text, "absolute|relative", error);
    *(bool *)field = choice == 1;
    return choice >= 0;
}

const struct option_spec filter_option_specs[] = {
    {"comms", 'c', "NAMES", "keep samples of these commands", option_names,
     SETTING(format.filter.names[ATTRIBUTE_COMM]), ECHOED},
    {"dsos", 'd', "NAMES", "keep samples taken in these objects", option_names,
     SETTING(format.filter.objects), ECHOED},
    {"symbols", 'S', "NAMES", "keep samples taken in these functions", option_names,
     SETTING(format.filter.symbols), ECHOED},
    {"pid", 0, "LIST", "keep samples of these processes", option_ranges,
     SETTING(format.filter.numbers[ATTRIBUTE_PID]), ECHOED},
    {"tid", 0, "LIST", "keep samples of these threads", option_ranges,
     SETTING(format.filter.numbers[ATTRIBUTE_TID]), ECHOED},
    {"cpu", 'C', "LIST", "keep samples of these CPUs, such as 0-3,8", option_ranges,
     SETTING(format.filter.numbers[ATTRIBUTE_CPU]), ECHOED},
    {"where", 0, "KEY=VALUE", "keep runs or samples with this label; may be repeated", option_where,
     SETTING(format.filter), ECHOED},
    {"time", 0, "START,STOP", "keep samples of a time such as 1.5s,2s, or 10%/2, 0%-10%",
     option_times, 0, ECHOED},
    {"focus", 0, "REGEX", "keep stacks with a frame that matches", option_pattern,
     SETTING(format.filter.focus), ECHOED},
    {"ignore", 0, "REGEX", "drop stacks with a frame that matches", option_pattern,
     SETTING(format.filter.ignore), ECHOED},
    {"hide-unresolved", 'U', NULL, "drop samples that have no name", option_on,
     SETTING(format.filter.hide_unresolved), ECHOED},
    {"no-idle", 0, NULL, "drop threads that hardly do anything but wait", option_on,
     SETTING(format.filter.hide_idle), ECHOED},
    {"percentage", 0, "absolute|relative", "percent of all samples, or of those kept",
     option_percentage, SETTING(format.view.relative), ECHOED},
    {"max-stack", 0, "N", "keep the innermost N frames of each stack", option_positive,
     SETTING(max_stack), ECHOED},
    {"show-ref-call-graph", 0, NULL, "events without stacks borrow their callers", option_on,
     SETTING(borrow_stacks)},
    {0}};

bool settle_times(const struct settings *settings, struct number_range whole, range_list *times,
                  struct error *error) {
    double length = (double)(whole.last - whole.first);
    vector_each (span, &settings->times) {
        struct number_range range = {span->first, span->last};
        if (span->is_relative && !(length > 0 && length < 1e18))
            return fail(error, "it does not say how long it is, so give --time in seconds");
        if (span->is_relative)
            range = (struct number_range){
                whole.first + (uint64_t)(length * span->first_share),
                span->last_share >= 1 ? UINT64_MAX
                                      : whole.first + (uint64_t)(length * span->last_share) - 1};
        if (span->is_from_start && __builtin_add_overflow(range.first, whole.first, &range.first))
            range.first = UINT64_MAX;
        if (span->is_from_start && __builtin_add_overflow(range.last, whole.first, &range.last))
            range.last = UINT64_MAX;
        vector_push(times, range);
    }
    return true;
}
