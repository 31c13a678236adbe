#include "formats/format.h"

/* Each row NAME stands for NAME_format. */
// clang-format off
#define FORMATS(ROW) \
    ROW(stdio) \
    ROW(summary) \
    ROW(annotate) \
    ROW(xml) \
    ROW(jfr) \
    ROW(cpuprofile) \
    ROW(speedscope) \
    ROW(firefox) \
    ROW(callgrind) \
    ROW(script) \
    ROW(stack_dump) \
    ROW(pprof) \
    ROW(folded) \
    ROW(c2c) \
    ROW(svg) \
    ROW(html) \
    ROW(trace) \
    ROW(csv) \
    ROW(json) \
    ROW(perf) \
    ROW(markdown) \
    ROW(junit)
// clang-format on

#define DECLARATION(name) extern const struct format name##_format;
#define ADDRESS(name) &name##_format,

FORMATS(DECLARATION)

const struct format *const formats[] = {FORMATS(ADDRESS) NULL};

const struct format perf_format = {"perf", ".data",
                                   "the capture again: unwound, compressed, with its names",
                                   .is_capture = true, .traits = FORMAT_IS_BINARY};

const struct format *format_named(const char *name, size_t length, enum subject subject,
                                  struct error *error) {
    error_set(error, "unknown format '%.*s'. The formats are:", (int)length, name);
    EACH_FORMAT (format) {
        if (!can_write(format, subject))
            continue;
        if (!strncmp(format->name, name, length) && !format->name[length])
            return format;
        error_set(error, "%s %s", error->message, format->name);
    }
    return NULL;
}

/* The longest ending wins. */
const struct format *format_by_ending(const char *path, enum subject subject) {
    const struct format *found = NULL;
    size_t longest = 0;
    EACH_FORMAT (format) {
        const char *endings[] = {format->ending, format->other_endings[0],
                                 format->other_endings[1]};
        for (size_t i = 0; can_write(format, subject) && i < COUNT_OF(endings) && endings[i]; i++) {
            if (strlen(endings[i]) > longest && has_ending(path, endings[i])) {
                found = format;
                longest = strlen(endings[i]);
            }
        }
    }
    EACH_FORMAT (format)
        if (!found && path && format->name_start && can_write(format, subject) &&
            starts_with(base_name(path), format->name_start))
            found = format;
    return found;
}
