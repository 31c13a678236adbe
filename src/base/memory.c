#include "base/memory.h"

#include <stdio.h>
#include <string.h>

/* Outputs have no name until they are complete, so there is no file to clean up. */
_Noreturn void out_of_memory(void) {
    fputs("profconv: out of memory\n", stderr);
    quick_exit(2);
}

void *require_memory(void *pointer) {
    if (!pointer)
        out_of_memory();
    return pointer;
}

void *allocate(size_t count, size_t size) {
    return require_memory(calloc(count ? count : 1, size));
}

void *reallocate(void *items, size_t count, size_t size) {
    return require_memory(reallocarray(items, count ? count : 1, size));
}

char *copy_text(const char *text) {
    return require_memory(strdup(text));
}

char *format_text_from(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text_from(format, arguments);
    va_end(arguments);
    return text;
}

struct arena_block {
    struct arena_block *previous;
    char bytes[];
};

enum { ARENA_BLOCK_SIZE = 64 << 10 };

void *arena_allocate(struct arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > arena->room || !arena->blocks) {
        arena->room = size > ARENA_BLOCK_SIZE ? size : ARENA_BLOCK_SIZE;
        struct arena_block *block = allocate(1, sizeof *block + arena->room);
        block->previous = arena->blocks;
        arena->blocks = block;
        arena->next = block->bytes;
    }
    arena->next += size;
    arena->room -= size;
    return arena->next - size;
}

char *arena_text(struct arena *arena, const void *bytes, size_t length) {
    char *text = arena_allocate(arena, length + 1);
    return length ? memcpy(text, bytes, length) : text;
}

void arena_deinit(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (struct arena){0};
}
