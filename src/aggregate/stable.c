#include "aggregate/stable.h"

#include "base/sort.h"
#include "base/text.h"

enum { PAGE_BYTES = 4096 };

static void settle(ranking *values) {
    size_t kept = 0;
    vector_sort_by_key(values);
    vector_each (value, values)
        if (!kept || values->items[kept - 1] != *value)
            values->items[kept++] = *value;
    values->count = kept;
}

void stable_ranks_init(struct stable_ranks *ranks, const struct profile *profile) {
    *ranks = (struct stable_ranks){0};
    vector_each (entry, &profile->entries) {
        if (!entry->access)
            continue;
        const struct access *access = &profile->accesses.items[entry->access - 1];
        const struct context *context = &profile->contexts.items[entry->context];
        vector_push(&ranks->ids, (uint32_t)context_number(context, ATTRIBUTE_PID));
        vector_push(&ranks->ids, (uint32_t)context_number(context, ATTRIBUTE_TID));
        vector_push(&ranks->pages, access->address / PAGE_BYTES);
        vector_push(&ranks->pages, access->offset / PAGE_BYTES);
    }
    settle(&ranks->ids);
    settle(&ranks->pages);
}

void stable_ranks_deinit(struct stable_ranks *ranks) {
    vector_deinit(&ranks->ids);
    vector_deinit(&ranks->pages);
}

int32_t stable_id(const struct stable_ranks *ranks, int32_t id) {
    size_t rank = vector_count_up_to(&ranks->ids, (uint32_t)id);
    return id != NO_ID && rank && ranks->ids.items[rank - 1] == (uint32_t)id ? (int32_t)rank
                                                                             : NO_ID;
}

static uint64_t stable_address(const struct stable_ranks *ranks, uint64_t address) {
    return vector_count_up_to(&ranks->pages, address / PAGE_BYTES) * PAGE_BYTES +
           address % PAGE_BYTES;
}

void make_access_stable(const struct stable_ranks *ranks, struct access *access, const char *region,
                        struct interner *strings) {
    if (!access->address)
        return;
    access->address = stable_address(ranks, access->address);
    access->offset = stable_address(ranks, access->offset);
    char *name =
        starts_with(region, "pid ")
            ? format_text("pid %d",
                          stable_id(ranks, (int32_t)strtol(region + strlen("pid "), NULL, 10)))
            : copy_text(base_name(region));
    access->region = intern(strings, name);
    free(name);
}

const char *stable_thread_name(const char *name) {
    return name[0] == ':' && name[1] && !name[1 + strspn(name + 1, "-0123456789")] ? "[unnamed]"
                                                                                   : name;
}
