#include "base/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

struct keyed {
    uint64_t key;
    size_t place;
};

static uint64_t key_at(const void *items, size_t place, size_t size) {
    return *(const uint64_t *)((const char *)items + place * size);
}

static void insertion_sort(struct keyed *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed moved = keys[i];
        size_t place = i;
        for (; place && keys[place - 1].key > moved.key; place--)
            keys[place] = keys[place - 1];
        keys[place] = moved;
    }
}

/* Returns whichever of the two arrays holds the result. */
static struct keyed *radix_sort(struct keyed *from, struct keyed *to, size_t count,
                                uint64_t varying_bits) {
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(varying_bits >> shift & 0xff))
            continue;
        size_t next[257] = {0};
        for (size_t i = 0; i < count; i++)
            next[(from[i].key >> shift & 0xff) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[next[from[i].key >> shift & 0xff]++] = from[i];
        struct keyed *filled = to;
        to = from;
        from = filled;
    }
    return from;
}

void sort_by_key(void *items, size_t count, size_t size) {
    bool in_order = true;
    uint64_t varying_bits = 0;
    for (size_t i = 1; i < count; i++) {
        in_order &= key_at(items, i - 1, size) <= key_at(items, i, size);
        varying_bits |= key_at(items, i - 1, size) ^ key_at(items, i, size);
    }
    if (in_order)
        return;
    struct keyed *keys = allocate(count, 2 * sizeof *keys), *sorted = keys;
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct keyed){key_at(items, i, size), i};
    if (count < 64)
        insertion_sort(keys, count);
    else
        sorted = radix_sort(keys, keys + count, count, varying_bits);
    char *before = memcpy(reallocate(NULL, count, size), items, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * size, before + sorted[i].place * size, size);
    free(before);
    free(keys);
}

size_t count_up_to(const void *items, size_t count, size_t size, unsigned long long key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (key_at(items, middle, size) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
