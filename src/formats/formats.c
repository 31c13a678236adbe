#include "formats/format.h"

/* Each row NAME stands for NAME_format. */
#define FORMATS(ROW)                                                                               \
    ROW(stdio)                                                                                     \
    ROW(xml)                                                                                       \
    ROW(folded)                                                                                    \
    ROW(c2c) ROW(svg) ROW(html) ROW(pprof) ROW(script) ROW(perf) ROW(markdown) ROW(json) ROW(junit)

#define DECLARATION(name) extern const struct format name##_format;
#define ADDRESS(name) &name##_format,

FORMATS(DECLARATION)

const struct format *const formats[] = {FORMATS(ADDRESS) NULL};

const struct format perf_format = {"perf", ".data",
                                   "the capture again: unwound, compressed, with its names",
                                   .is_capture = true, .is_binary = true};

const struct format *format_named(const char *name, size_t length, bool of_comparison,
                                  struct error *error) {
    error_set(error, "unknown format '%.*s'. The formats are:", (int)length, name);
    EACH_FORMAT (format) {
        if (!can_write(format, of_comparison))
            continue;
        if (!strncmp(format->name, name, length) && !format->name[length])
            return format;
        error_set(error, "%s %s", error->message, format->name);
    }
    return NULL;
}

const struct format *format_by_ending(const char *path, bool of_comparison) {
    EACH_FORMAT (format)
        if (can_write(format, of_comparison) && has_ending(path, format->ending))
            return format;
    return NULL;
}
