#include "base/jit_name.h"

#include <ctype.h>

#include "base/text.h"

static struct name_part part(const char *start, const char *end) {
    return (struct name_part){start, (int)(end - start)};
}

static const char *last_before(const char *start, const char *end, char wanted) {
    return memrchr(start, wanted, (size_t)(end - start));
}

static const char *after_v8_tag(const char *raw) {
    static const char *const tags[] = {
        "JS:", "LazyCompile:", "Function:", "Eval:", "Script:", "InterpretedFunction:"};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (starts_with(raw, tags[i]) && raw[strlen(tags[i])] != ':')
            return raw + strlen(tags[i]);
    return NULL;
}

/* Both a name, such as "get size", and a path may have spaces. */
static const char *space_before_script(const char *text) {
    const char *last = NULL;
    for (const char *space = text; (space = strchr(space, ' ')); last = space++)
        if (space == text || space[1] == '/' || starts_with(space, " file:"))
            return space;
    return last;
}

/* "JS:*parse /a/app.js:3:9", or WebAssembly's "JS:parse-3-turbofan". */
static bool parse_v8(const char *raw, struct jit_name *name) {
    const char *start = after_v8_tag(raw);
    if (!start)
        return false;
    start += strspn(start, "*~^+'");
    const char *end = start + strlen(start), *space = space_before_script(start);
    if (!space && (ends_with(start, "-liftoff") || ends_with(start, "-turbofan")))
        end = last_before(start, end, '-');
    *name = (struct jit_name){JIT_V8, .function = part(start, space ? space : end)};
    for (int numbers = 0; space && numbers < 2; numbers++) {
        const char *colon = last_before(space, end, ':');
        if (!colon || colon + 1 + strspn(colon + 1, "0123456789") != end)
            break;
        name->line = (uint32_t)strtoul(colon + 1, NULL, 10);
        end = colon;
    }
    if (space)
        name->file = part(space + 1, end);
    return true;
}

/* "py::Parser.parse:/a/app.py" */
static bool parse_python(const char *raw, struct jit_name *name) {
    const char *colon = starts_with(raw, "py::") ? strchr(raw += strlen("py::"), ':') : NULL;
    if (!colon || colon == raw || colon[1] == ':')
        return false;
    *name = (struct jit_name){JIT_PYTHON, .function = part(raw, colon),
                              .file = part(colon + 1, colon + strlen(colon))};
    return true;
}

/* "void [App] Ns.Type::Method(int32)[OptimizedTier1]" */
static bool parse_dotnet(const char *raw, struct jit_name *name) {
    const char *colons = strstr(raw, "::"), *type = NULL;
    const char *end = colons ? strchr(colons, '(') : NULL;
    for (const char *next = raw; end && (next = strstr(next, "] ")) && next < colons;)
        type = next += strlen("] ");
    if (type)
        *name = (struct jit_name){JIT_DOTNET, part(type, colons), part(colons + 2, end)};
    return type;
}

/* "Lpkg/Parser;::parse" and "Lpkg/Parser;parse(I)J", from agents. */
static bool parse_jvm_descriptor(const char *raw, struct jit_name *name) {
    const char *semicolon = raw + strcspn(raw, "; ");
    if (*raw != 'L' || *semicolon != ';')
        return false;
    const char *method = semicolon + 1 + strspn(semicolon + 1, ":.");
    *name = (struct jit_name){JIT_JVM, part(raw + 1, semicolon),
                              part(method, method + strcspn(method, "( -"))};
    return name->function.length;
}

/* "long pkg.Parser.parse(int)", from the JVM itself. A hidden class may come without the rest. */
static bool parse_jvm(const char *raw, struct jit_name *name) {
    const char *end = raw + strcspn(raw, "("), *space = last_before(raw, end, ' ');
    const char *type = space ? space + 1 : raw, *dot = last_before(type, end, '.');
    bool is_method = *end ? space && space == strchr(raw, ' ') && ends_with(end, ")")
                          : !space && (strstr(raw, "/0x") || strstr(raw, "+0x"));
    if (!dot || !is_method || strchr(raw, ':'))
        return false;
    *name = (struct jit_name){JIT_JVM, part(type, dot), part(dot + 1, end)};
    return true;
}

struct jit_name jit_name_parse(const char *raw) {
    struct jit_name name;
    if (parse_v8(raw, &name) || parse_python(raw, &name) || parse_dotnet(raw, &name) ||
        parse_jvm_descriptor(raw, &name) || parse_jvm(raw, &name))
        return name;
    return (struct jit_name){JIT_PLAIN, .function = part(raw, raw + strlen(raw))};
}

void drop_tier_and_place(char *raw) {
    const char *tagged = after_v8_tag(raw);
    if (!tagged)
        return;
    char *tier = raw + (tagged - raw), *name = tier + strspn(tier, "*~^+");
    memmove(tier, name, strlen(name) + 1);
    for (char *colon; (colon = strrchr(tier, ':')) && !colon[1 + strspn(colon + 1, "0123456789")];)
        *colon = 0;
}

/* The class of a lambda is named after its address: "Main$$Lambda/0x00007f30a4000a08". */
static void tidy_jvm_name(char *name) {
    char *kept = name;
    for (const char *next = name; *next;) {
        if (strchr("/.+", *next) && starts_with(next + 1, "0x")) {
            for (next += strlen("/0x"); isxdigit((unsigned char)*next);)
                next++;
        } else {
            *kept++ = (char)(*next == '/' ? '.' : *next);
            next++;
        }
    }
    *kept = 0;
}

char *jit_name_text(const struct jit_name *name) {
    struct name_part type = name->type, function = name->function, file = name->file;
    if (!function.length && !file.length)
        return copy_text("(anonymous)");
    if (!function.length) {
        const char *end = file.text + file.length, *slash = last_before(file.text, end, '/');
        file = slash ? part(slash + 1, end) : file;
        return format_text("(anonymous %.*s)", file.length, file.text);
    }
    char *text = type.length ? format_text("%.*s.%.*s", type.length, type.text, function.length,
                                           function.text)
                             : format_text("%.*s", function.length, function.text);
    if (name->dialect == JIT_JVM)
        tidy_jvm_name(text);
    return text;
}
