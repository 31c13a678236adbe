#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/text.h"

/* Substitutions let a short name stand for an enormous one. */
enum { LONGEST_RESULT = 64 << 10 };

struct result {
    VECTOR(char) text;
    jmp_buf too_long;
};

static void append(const char *part, size_t length, void *context) {
    struct result *result = context;
    if (result->text.count + length > LONGEST_RESULT)
        longjmp(result->too_long, 1);
    vector_append(&result->text, part, length);
}

static bool demangle_into(struct result *result, const char *name, int flags) {
    if (setjmp(result->too_long))
        return false;
    /* Old Rust names are valid C++ names too, so Rust goes first. */
    if (rust_demangle_callback(name, flags & DMGL_PARAMS ? DMGL_VERBOSE : 0, append, result))
        return true;
    result->text.count = 0;
    return cplus_demangle_v3_callback(name, flags, append, result);
}

char *demangle(const char *name, enum demangling style) {
    if (style == DEMANGLE_NONE || !(starts_with(name, "_Z") || starts_with(name, "_R")))
        return NULL;
    const char *suffix = strchrnul(name, '@'); /* a version, or "@plt" */
    char *mangled = require_memory(strndup(name, (size_t)(suffix - name)));
    struct result result = {0};
    if (demangle_into(&result, mangled, style == DEMANGLE_FULL ? DMGL_PARAMS | DMGL_ANSI : 0))
        vector_append(&result.text, suffix, strlen(suffix) + 1);
    else
        vector_deinit(&result.text);
    free(mangled);
    return result.text.items;
}
