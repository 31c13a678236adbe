/* A place, name, function or file is defined where its number is first used. */
#include "formats/reports/web/packed_tree.h"

#include "base/divisor.h"
#include "base/sort.h"
#include "formats/amount.h"
#include "formats/reports/web/colours.h"

struct packer {
    struct page_data *data;
    const struct places *places;
    const struct call_tree *tree;
    struct first_uses used_places, names, functions, files;
};

/* True if it must be defined now. */
static bool pack_use(struct packer *packer, struct first_uses *uses, uint32_t id) {
    size_t known = uses->ids.count;
    pack(packer->data, number_by_use(uses, id));
    return uses->ids.count > known;
}

static void pack_frame_name(struct packer *packer, name_id id) {
    const struct naming *naming = packer->places->naming;
    if (!pack_use(packer, &packer->names, id))
        return;
    pack_name(packer->data, naming->all.items[id].text);
    pack(packer->data, name_colour(naming, id));
    if (!pack_use(packer, &packer->functions, naming->all.items[id].function))
        return;
    pack_name(packer->data, function_of(naming, id)->name);
    pack_name(packer->data, function_of(naming, id)->object);
    pack(packer->data, kind_of_name(naming, id));
}

/* Innermost first. Each line is raised by one, so that 0 can end them. */
static void pack_sites(struct packer *packer, uint32_t list) {
    const struct prefix_node *lists = packer->places->lists.nodes.items;
    for (; list; list = lists[list].parent) {
        const struct site *site = &packer->places->sites.items[lists[list].item];
        pack(packer->data, site->line + 1ULL);
        if (site->line)
            pack_use(packer, &packer->files, site->file);
        pack_frame_name(packer, site->name);
    }
    pack(packer->data, 0);
}

static void define_place(struct packer *packer, const struct place *place) {
    pack_sites(packer, place->all);
    pack(packer->data, place->own != place->all);
    if (place->own != place->all)
        pack_sites(packer, place->own);
}

struct pending_node {
    uint32_t node, depth;
};

static int compare_backward(const void *left, const void *right, void *context) {
    const struct packer *packer = context;
    const struct pending_node *a = right, *b = left;
    uint32_t x = packer->tree->nodes[a->node].name, y = packer->tree->nodes[b->node].name;
    return a->depth > 1
               ? compare_places(packer->places, x, y)
               : compare_strings(&packer->places->naming->profile->locations.strings, x, y);
}

/* Its place or command, doubled; plus one, and then by how much, if it climbs from the last node.
 */
static void pack_node(struct packer *packer, struct pending_node next, uint32_t last_depth) {
    uint32_t name = packer->tree->nodes[next.node].name, climb = last_depth + 1 - next.depth;
    size_t known = packer->used_places.ids.count;
    uint64_t number = next.depth > 1
                          ? number_by_use(&packer->used_places, name)
                          : number_by_use(&packer->data->names,
                                          name ? command_name(packer->places->naming, name) : 0);
    pack(packer->data, 2 * number + (climb > 0));
    if (climb)
        pack(packer->data, climb);
    if (packer->used_places.ids.count > known)
        define_place(packer, &packer->places->all.items[name]);
}

static void pack_nodes(struct packer *packer, const uint64_t *weights, uint32_t *numbers) {
    VECTOR(struct pending_node) pending = {0}; /* the next one is last */
    struct pending_node last = {0};
    uint32_t count = 1;
    for (uint32_t node = 1; node < packer->tree->count; node++)
        count += !weights || weights[node];
    pack(packer->data, count);
    for (uint32_t number = 1;; number++) {
        size_t first = pending.count;
        EACH_CHILD (child, packer->tree, last.node)
            if (!weights || weights[child])
                vector_push(&pending, (struct pending_node){child, last.depth + 1});
        if (pending.count - first > 1)
            qsort_r(pending.items + first, pending.count - first, sizeof last, compare_backward,
                    packer);
        if (!pending.count)
            break;
        struct pending_node next = pending.items[--pending.count];
        pack_node(packer, next, last.depth);
        numbers[next.node] = number;
        last = next;
    }
    vector_deinit(&pending);
}

static void write_owned(struct json *json, char *text) {
    json_text(json, NULL, text);
    free(text);
}

/* Folders are left out, since pages get published. */
static void write_files(const struct packer *packer, bool with_source) {
    const struct profile *profile = packer->places->naming->profile;
    const struct first_uses *files = &packer->files;
    struct json *json = &packer->data->json;
    json_open_array(json, "files");
    vector_each (file, &files->ids)
        write_owned(json, printable_copy(base_name(profile_text(profile, *file))));
    json_close_array(json);
    struct source_text *lines = with_source ? profile_sources_in_order(profile) : NULL;
    json_bool(json, "withSource", with_source);
    json_open_array(json, "sources");
    for (size_t i = 0; with_source && i < profile->sources.count; i++) {
        if (lines[i].file >= files->number_of.count || !files->number_of.items[lines[i].file])
            continue;
        json_open_array(json, NULL);
        json_number(json, NULL, files->number_of.items[lines[i].file] - 1);
        json_number(json, NULL, lines[i].line);
        write_owned(json, printable_line(profile_text(profile, lines[i].text), SIZE_MAX));
        json_close_array(json);
    }
    json_close_array(json);
    free(lines);
}

uint32_t *page_data_tree(struct page_data *data, const struct places *places,
                         const struct call_tree *tree, const uint64_t *weights, bool with_source) {
    struct packer packer = {data, places, tree};
    uint32_t *numbers = allocate(tree->count, sizeof *numbers);
    pack_nodes(&packer, weights, numbers);
    page_data_packed(data, "tree");
    write_files(&packer, with_source);
    first_uses_deinit(&packer.used_places);
    first_uses_deinit(&packer.names);
    first_uses_deinit(&packer.functions);
    first_uses_deinit(&packer.files);
    return numbers;
}

/* Their count and their common divisor; then each node, as a step from the last, and its weight. */
void page_data_weights(struct page_data *data, const char *key, node_weights *weights) {
    size_t count = 0;
    uint64_t divisor = 0, last = 0;
    vector_sort_by_key(weights);
    vector_each (item, weights) {
        if (count && weights->items[count - 1].node == item->node)
            weights->items[count - 1].weight += item->weight;
        else if (item->weight)
            weights->items[count++] = *item;
    }
    weights->count = count;
    vector_each (item, weights)
        divisor = common_divisor(item->weight, divisor);
    divisor += !divisor;
    pack(data, count);
    pack(data, divisor);
    vector_each (item, weights) {
        pack(data, item->node - last);
        pack(data, item->weight / divisor);
        last = item->node;
    }
    page_data_packed(data, key);
    vector_deinit(weights);
}

uint64_t excluded_weight(const struct selection *selection, const struct format_options *options) {
    uint64_t weight = 0;
    for (event_id id = 0; id < selection->profile->events.count; id++)
        if (selection->chosen[id] && !options->view.relative)
            weight += format_weight(options, selection->profile->events.items[id].excluded);
    return weight;
}

void page_data_event(struct page_data *data, const struct selection *selection,
                     const struct format_options *options) {
    json_text(&data->json, "name", selection->name);
    json_number(&data->json, "isWall", selection->kind == EVENT_WALL && !options->weigh_by_samples);
    bool is_scaled = !options->weigh_by_samples &&
                     (selection->unit == UNIT_NANOSECONDS || selection->unit == UNIT_BYTES);
    json_open_array(&data->json, "scales");
    for (const struct scale *scale = scales_of(selection->unit); is_scaled && scale->size;
         scale++) {
        json_open_object(&data->json, NULL);
        json_real(&data->json, "size", scale->size);
        json_text(&data->json, "suffix", scale->suffix);
        json_close_object(&data->json);
    }
    json_close_array(&data->json);
    json_text(&data->json, "unit",
              options->weigh_by_samples             ? "samples"
              : selection->unit == UNIT_NANOSECONDS ? "ns"
              : selection->unit == UNIT_BYTES       ? "bytes"
                                                    : "");
    json_number(&data->json, "samples", selection->has_counts ? selection->total.samples : 0);
    json_number(&data->json, "excluded", excluded_weight(selection, options));
}
