/* The names that V8, CPython, the JVM and .NET give to generated code, taken apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum jit_dialect { JIT_PLAIN, JIT_V8, JIT_PYTHON, JIT_JVM, JIT_DOTNET };

struct name_part {
    const char *text; /* within the raw name, and not terminated */
    int length;       /* 0 if the name has no such part */
};

struct jit_name {
    enum jit_dialect dialect;
    struct name_part type, function, file;
    uint32_t line; /* at which the function is declared, or 0 */
};

struct jit_name jit_name_parse(const char *raw);
/* Takes what differs between builds out of a raw name of V8's. Others stay as they are. */
void drop_tier_and_place(char *raw);
/* As the language writes it, such as "pkg.Parser.parse". Release with free(). */
char *jit_name_text(const struct jit_name *name);
