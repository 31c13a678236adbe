/* Sorting for the large arrays, where qsort's calls through a pointer would dominate. */
#pragma once

#include <stddef.h>

/* A stable sort of items that each start with a uint64_t key. */
void sort_by_key(void *items, size_t count, size_t size);
/* In items sorted so, how many have a key of at most `key`. */
size_t count_up_to(const void *items, size_t count, size_t size, unsigned long long key);

#define vector_sort_by_key(vector)                                                                 \
    sort_by_key((vector)->items, (vector)->count, sizeof *(vector)->items)
#define vector_count_up_to(vector, key)                                                            \
    count_up_to((vector)->items, (vector)->count, sizeof *(vector)->items, key)
