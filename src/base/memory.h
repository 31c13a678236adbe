/* Allocation that cannot return failure, and arenas. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Has the CPU fetch what is read soon. Without the asm, gcc drops functions that only do this. */
static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

static inline void prefetch_all(const void *start, size_t size) {
    enum { LINE = 64 };
    for (size_t at = 0; at < size; at += LINE)
        prefetch((const char *)start + at);
}

/* Ends the program with status 2, after whatever was given to at_quick_exit. */
_Noreturn void out_of_memory(void);

/* Zeroed room for `count` items. Release with free(). */
void *allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* For results of library calls that return NULL only when memory is short. */
void *require_memory(void *pointer) __attribute__((returns_nonnull));

char *copy_text(const char *text);
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

char *format_text_from(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Memory that never moves and is released all at once. A zeroed arena is empty. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
};

/* Zeroed, and aligned to 8 bytes. */
void *arena_allocate(struct arena *arena, size_t size);
/* Copies `length` bytes and adds a terminator. */
char *arena_text(struct arena *arena, const void *bytes, size_t length);
void arena_deinit(struct arena *arena);
