/* Growable arrays. A zeroed vector is empty; growth moves the items. */
#pragma once

#include <string.h>

#include "base/memory.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Room for `needed` items in all. */
#define vector_reserve(vector, needed)                                                             \
    ((vector)->items = vector_make_room((vector)->items, &(vector)->capacity, (needed),            \
                                        sizeof *(vector)->items))

/* The value must not depend on the vector's own count. */
#define vector_push(vector, ...)                                                                   \
    (vector_reserve(vector, (vector)->count + 1),                                                  \
     (vector)->items[(vector)->count++] = (__VA_ARGS__))

#define vector_append(vector, source, added)                                                       \
    (vector_reserve(vector, (vector)->count + (added)),                                            \
     vector_copy_in((vector)->items, &(vector)->count, (source), (added),                          \
                    sizeof *(vector)->items))

/* Grows to at least `needed` items; new ones are zero. */
#define vector_extend(vector, needed)                                                              \
    (vector_reserve(vector, needed),                                                               \
     vector_zero_up_to((vector)->items, &(vector)->count, (needed), sizeof *(vector)->items))

#define vector_last(vector) ((vector)->items[(vector)->count - 1])

/* `item` is a pointer to each item in turn. Works on tables too. */
#define vector_each(item, vector)                                                                  \
    for (__typeof__(*(vector)->items) *(item) = (vector)->items;                                   \
         (vector)->count && (item) < (vector)->items + (vector)->count; (item)++)

/* `compare` is as for qsort_r. */
#define vector_sort(vector, compare, context)                                                      \
    ((vector)->count > 1 ? qsort_r((vector)->items, (vector)->count, sizeof *(vector)->items,      \
                                   compare, (void *)(context))                                     \
                         : (void)0)

#define vector_deinit(vector) (free((vector)->items), (void)memset(vector, 0, sizeof *(vector)))

typedef VECTOR(const char *) text_list;

/* Three-way comparison of numbers. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

static inline void *vector_make_room(void *items, size_t *capacity, size_t needed, size_t size) {
    return __builtin_expect(items && needed <= *capacity, 1)
               ? items
               : vector_grow(items, capacity, needed, size);
}

static inline void vector_copy_in(void *items, size_t *count, const void *source, size_t added,
                                  size_t size) {
    if (added)
        memcpy((char *)items + *count * size, source, added * size);
    *count += added;
}

static inline void vector_zero_up_to(void *items, size_t *count, size_t needed, size_t size) {
    if (needed <= *count)
        return;
    memset((char *)items + *count * size, 0, (needed - *count) * size);
    *count = needed;
}
