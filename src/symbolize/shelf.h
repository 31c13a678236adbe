/*
 * Keeps the binaries and the kernel of one live recording for the next, with the symbols, lines and
 * rules that have been read from them. One registry uses it at a time.
 */
#pragma once

#include "binary/rule_book.h"
#include "symbolize/kernel.h"

struct mapped_object;

struct shelved_binary {
    char *path, *identity;
    struct binary *binary; /* NULL once it has been taken */
    struct rule_book *rules;
};

/* Zeroed is empty. It must not move. */
struct shelf {
    struct search search;  /* which all that it holds refers to */
    struct interner texts; /* likewise */
    VECTOR(struct shelved_binary) binaries;
    struct kernel *kernel;
};

void shelf_deinit(struct shelf *shelf);

/* Gives the object its binary and rules, if they are here and the file is still the same. */
bool shelf_take(struct shelf *shelf, struct mapped_object *mapped);
/* Closes what has not been taken, so that programs which are built for each run do not pile up. */
void shelf_clear(struct shelf *shelf);
/* Takes over the object's binary and rules. */
void shelf_put(struct shelf *shelf, struct mapped_object *mapped);
/* Opened by the first call, and closed with the shelf. */
struct kernel *shelf_kernel(struct shelf *shelf, struct kernel_request request);
