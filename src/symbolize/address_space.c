#include "symbolize/address_space.h"

#include "base/table.h"

/* A treap of disjoint mappings. A node with several users is copied before it is changed. */
struct map_node {
    struct mapping mapping;
    struct map_node *lower, *higher;
    uint32_t priority, users;
};

static struct map_node *share(struct map_node *node) {
    if (node)
        node->users++;
    return node;
}

static void release(struct map_node *node) {
    if (!node || --node->users)
        return;
    release(node->lower);
    release(node->higher);
    free(node);
}

/* These take over the nodes that they are given. */
static struct map_node *own(struct map_node *node) {
    if (node->users == 1)
        return node;
    struct map_node *copy = allocate(1, sizeof *copy);
    *copy = (struct map_node){node->mapping, share(node->lower), share(node->higher),
                              node->priority, 1};
    node->users--;
    return copy;
}

static void split(struct map_node *node, uint64_t start, struct map_node **below,
                  struct map_node **rest) {
    while (node) {
        node = own(node);
        if (node->mapping.start < start) {
            *below = node;
            node = *(below = &node->higher);
        } else {
            *rest = node;
            node = *(rest = &node->lower);
        }
    }
    *below = *rest = NULL;
}

static struct map_node *join(struct map_node *lower, struct map_node *higher) {
    if (!lower || !higher)
        return lower ? lower : higher;
    bool is_lower_on_top = lower->priority > higher->priority;
    struct map_node *top = own(is_lower_on_top ? lower : higher);
    if (is_lower_on_top)
        top->higher = join(top->higher, higher);
    else
        top->lower = join(lower, top->lower);
    return top;
}

static struct map_node *append(struct map_node *tree, struct mapping mapping) {
    if (!mapping.mapped || mapping.end <= mapping.start)
        return tree;
    struct map_node *node = allocate(1, sizeof *node);
    uint64_t unpredictable = (uintptr_t)node ^ mapping.start;
    *node = (struct map_node){mapping, .priority = hash_key(&unpredictable, sizeof unpredictable),
                              .users = 1};
    return join(tree, node);
}

struct address_space address_space_copy(const struct address_space *space) {
    share(space->root);
    return *space;
}

struct address_space address_space_fork(struct address_space *parent) {
    parent->shares_generation = true;
    return address_space_copy(parent);
}

void address_space_release(struct address_space *space) {
    release(space->root);
    *space = (struct address_space){0};
}

static bool all_mean_the_same(const struct map_node *node, const struct mapping *other) {
    if (!node)
        return true;
    const struct mapping *own = &node->mapping;
    return own->mapped == other->mapped &&
           own->file_offset - own->start == other->file_offset - other->start &&
           own->is_executable == other->is_executable && own->is_shared == other->is_shared &&
           all_mean_the_same(node->lower, other) && all_mean_the_same(node->higher, other);
}

void address_space_map(struct address_space *space, struct mapping mapping,
                       uint32_t *last_generation) {
    if (mapping.end <= mapping.start)
        return;
    const struct mapping *first = address_space_find(space, mapping.start),
                         *last = address_space_find(space, mapping.end - 1);
    struct mapping before = first ? *first : mapping, after = last ? *last : mapping;
    before.end = mapping.start;
    after.file_offset = mapping_offset(&after, mapping.end);
    after.start = mapping.end;
    struct map_node *below, *replaced, *above;
    split(space->root, before.start, &below, &above);
    split(above, mapping.end, &replaced, &above);
    if (!space->generation || space->shares_generation || !all_mean_the_same(replaced, &mapping))
        *space = (struct address_space){.generation = ++*last_generation};
    release(replaced);
    space->root = join(append(append(append(below, before), mapping), after), above);
}

const struct mapping *address_space_below(const struct address_space *space, uint64_t address) {
    const struct mapping *found = NULL;
    for (const struct map_node *node = space->root; node;) {
        bool is_below = node->mapping.start <= address;
        found = is_below ? &node->mapping : found;
        node = is_below ? node->higher : node->lower;
    }
    return found;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address) {
    const struct mapping *found = address_space_below(space, address);
    return found && address < found->end ? found : NULL;
}
