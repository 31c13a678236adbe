#include "base/prefix_tree.h"

void prefix_tree_init(struct prefix_tree *tree) {
    *tree = (struct prefix_tree){0};
    vector_push(&tree->nodes, (struct prefix_node){0});
}

void prefix_tree_seal(struct prefix_tree *tree) {
    free(tree->branches.slots);
    tree->branches = (struct hash_index){0};
}

void prefix_tree_deinit(struct prefix_tree *tree) {
    prefix_tree_seal(tree);
    vector_deinit(&tree->nodes);
}

uint32_t prefix_tree_branch(struct prefix_tree *tree, uint32_t parent, uint32_t label) {
    struct prefix_node node = {parent, label};
    size_t added = tree->nodes.count;
    if (added >= NOT_FOUND - 1)
        out_of_memory();
    if (parent + 1 != added) {
        hash_index_make_room(&tree->branches);
        uint32_t hash = hash_key(&node, sizeof node);
        struct hash_slot *slot = hash_index_first(&tree->branches, hash);
        for (; slot->successor; slot = hash_index_next(&tree->branches, slot))
            if (slot->hash == hash &&
                !memcmp(&tree->nodes.items[slot->successor - 1], &node, sizeof node))
                return slot->successor - 1;
        hash_index_fill(&tree->branches, slot, hash, added);
    }
    vector_push(&tree->nodes, node);
    return (uint32_t)added;
}

void prefix_children_init(struct prefix_children *children, const struct prefix_tree *tree) {
    size_t count = tree->nodes.count;
    uint32_t *first = allocate(count + 1, sizeof *first);
    uint32_t *nodes = allocate(count, sizeof *nodes);
    for (size_t node = 1; node < count; node++)
        first[tree->nodes.items[node].parent]++;
    for (size_t node = 1; node <= count; node++)
        first[node] += first[node - 1];
    for (size_t node = count - 1; node > 0; node--)
        nodes[--first[tree->nodes.items[node].parent]] = (uint32_t)node;
    *children = (struct prefix_children){first, nodes};
}

void prefix_children_deinit(struct prefix_children *children) {
    free(children->first);
    free(children->nodes);
    *children = (struct prefix_children){0};
}
