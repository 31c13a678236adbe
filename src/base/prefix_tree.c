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

uint32_t prefix_tree_branch(struct prefix_tree *tree, uint32_t parent, uint32_t item) {
    struct prefix_node node = {parent, item};
    size_t added = tree->nodes.count;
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
    return prefix_tree_add(tree, node);
}

static void advance(struct prefix_path *path, uint32_t node) {
    path->node = *path->nodes++ = node;
    path->items++;
    path->left--;
}

static uint32_t hash_of_next(const struct prefix_path *path) {
    return hash_key(&(struct prefix_node){path->node, *path->items}, sizeof(struct prefix_node));
}

void prefix_tree_add_paths(struct prefix_tree *tree, struct prefix_path *paths, size_t count) {
    hash_index_make_room(&tree->branches);
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            struct prefix_path path = paths[i];
            while (path.left && is_followed_by(tree, path.node, *path.items))
                advance(&path, path.node + 1);
            if (!path.left)
                continue;
            prefetch(hash_index_first(&tree->branches, hash_of_next(&path)));
            paths[kept++] = path;
        }
        count = kept;
        for (size_t i = 0; i < count; i++)
            prefetch(
                &tree->nodes.items[hash_index_guess(&tree->branches, hash_of_next(&paths[i])) + 1]);
        for (struct prefix_path *path = paths; path < paths + count; path++) {
            advance(path, prefix_tree_child(tree, path->node, *path->items));
            while (path->left && path->node + 1 == tree->nodes.count)
                advance(path,
                        prefix_tree_add(tree, (struct prefix_node){path->node, *path->items}));
        }
    }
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
