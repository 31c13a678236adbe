#include "base/vector.h"

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    size_t doubled = *capacity ? 2 * *capacity : 8;
    *capacity = needed > doubled ? needed : doubled;
    return reallocate(items, *capacity, size);
}
