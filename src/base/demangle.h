/* C++ and Rust names. */
#pragma once

enum demangling {
    DEMANGLE_SHORT, /* no parameters, return type or Rust hash */
    DEMANGLE_FULL,
    DEMANGLE_NONE
};

/* NULL if the name is to stay as it is. Release with free(). Safe on any thread. */
char *demangle(const char *name, enum demangling style);
/* A long name without its template arguments; else a copy. Release with free(). */
char *brief_name(const char *name);
