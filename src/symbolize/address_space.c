#include "symbolize/address_space.h"

#include "base/sort.h"

struct address_space *address_space_share(struct address_space *space) {
    if (space)
        space->users++;
    return space;
}

void address_space_release(struct address_space *space) {
    if (!space || --space->users)
        return;
    vector_deinit(&space->mappings);
    free(space);
}

static struct address_space *own_copy(struct address_space *shared, uint32_t *last_generation) {
    struct address_space *space = allocate(1, sizeof *space);
    *space = (struct address_space){.generation = ++*last_generation, .users = 1};
    if (shared)
        vector_append(&space->mappings, shared->mappings.items, shared->mappings.count);
    address_space_release(shared);
    return space;
}

static bool means_the_same(const struct mapping *a, const struct mapping *b) {
    return a->module == b->module && a->file_offset - a->start == b->file_offset - b->start &&
           a->is_executable == b->is_executable && a->is_shared == b->is_shared;
}

void address_space_map(struct address_space **space, struct mapping mapping,
                       uint32_t *last_generation) {
    if (mapping.end <= mapping.start)
        return;
    if (!*space || (*space)->users > 1)
        *space = own_copy(*space, last_generation);
    __typeof__((*space)->mappings) *all = &(*space)->mappings;
    vector_reserve(all, all->count + 2); /* it may split one in two */
    size_t first = vector_count_up_to(all, mapping.start),
           after = vector_count_up_to(all, mapping.end - 1);
    if (first && all->items[first - 1].end > mapping.start)
        first--;
    for (size_t i = first; i < after; i++)
        if (!means_the_same(&all->items[i], &mapping))
            (*space)->generation = ++*last_generation;

    struct mapping pieces[3];
    size_t count = 0;
    if (first < after && all->items[first].start < mapping.start) {
        pieces[count] = all->items[first];
        pieces[count++].end = mapping.start;
    }
    if (mapping.module)
        pieces[count++] = mapping;
    if (first < after && all->items[after - 1].end > mapping.end) {
        pieces[count] = all->items[after - 1];
        pieces[count].file_offset = mapping_offset(&pieces[count], mapping.end);
        pieces[count++].start = mapping.end;
    }
    memmove(all->items + first + count, all->items + after, (all->count - after) * sizeof mapping);
    memcpy(all->items + first, pieces, count * sizeof mapping);
    all->count += first + count - after;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address) {
    size_t after = space ? vector_count_up_to(&space->mappings, address) : 0;
    return after && address < space->mappings.items[after - 1].end
               ? &space->mappings.items[after - 1]
               : NULL;
}
