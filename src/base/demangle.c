#include "base/demangle.h"

#include <ctype.h>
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

/* "camlParser__next_271"; from OCaml 5.1 on a dot or a dollar sign ends the module's name. */
static char *demangle_ocaml(const char *name, enum demangling style) {
    char *plain = copy_text(name), *end = plain;
    for (const char *next = name + strlen("caml"); *next; next++) {
        uint64_t byte = (uint8_t)*next;
        if (*next == '$' && strnlen(next, 3) == 3 && read_hex(next + 1, next + 3, &byte) == 2 &&
            ispunct((int)byte))
            next += 2;
        else if (*next == '$' || (starts_with(next, "__") && next++))
            byte = '.';
        *end++ = (char)byte;
    }
    *end = 0;
    char *stamp = strrchr(plain, '_'), *function = strrchr(plain, '.');
    bool is_anonymous =
        function && (starts_with(function, ".fun_") || starts_with(function, ".anon_fn"));
    if (style != DEMANGLE_FULL && !is_anonymous && stamp && stamp[1] &&
        !stamp[1 + strspn(stamp + 1, "0123456789")])
        *stamp = 0;
    if (function)
        return plain;
    free(plain);
    return NULL;
}

/* libiberty sets no bound for D, where each Q can refer back to all that came before. */
static char *demangle_d(const char *name, enum demangling style) {
    enum { MOST_REFERENCES = 32, LONGEST_NAME = 4096 };
    size_t references = 0, depth = 0;
    for (const char *next = name; (next = strchr(next, 'Q')); next++)
        references++;
    char *plain = references <= MOST_REFERENCES && strlen(name) <= LONGEST_NAME
                      ? dlang_demangle(name, 0)
                      : NULL;
    char *end = plain && style != DEMANGLE_FULL ? strrchr(plain, ')') : NULL;
    for (end = end && !strchr(end, '.') ? end : NULL; end && end > plain; end--) {
        depth += *end == ')';
        if (*end == '(' && !--depth) {
            *end = 0;
            break;
        }
    }
    return plain;
}

char *demangle(const char *name, enum demangling style) {
    if (style != DEMANGLE_NONE && starts_with(name, "caml") && isupper((unsigned char)name[4]))
        return demangle_ocaml(name, style);
    if (style != DEMANGLE_NONE && starts_with(name, "_D"))
        return demangle_d(name, style);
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

char *brief_name(const char *name) {
    enum { LONGEST_LEFT_WHOLE = 60 };
    char *brief = allocate(strlen(name) + 1, strlen("<\u2026")), *end = brief;
    int depth = 0;
    for (const char *next = name; *next && depth >= 0; next++) {
        depth -= *next == '>';
        if (!depth)
            *end++ = *next;
        if (*next == '<' && !depth++)
            end = stpcpy(end, "\u2026");
    }
    if (depth || *name == '<' || strlen(name) <= LONGEST_LEFT_WHOLE)
        memcpy(brief, name, strlen(name) + 1);
    return brief;
}
