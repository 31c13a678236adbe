#include "symbolize/sample_fields.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "model/data_source.h"
#include "symbolize/tracepoints.h"

static const char *name_in_kernel(void *context, uint64_t *address) {
    const struct sample_fields *fields = context;
    const struct mapping *image = fields->kernel_image;
    source_frames *frames = &fields->registry->frames;
    if (!image->mapped || *address < image->start || *address >= image->end)
        return NULL;
    uint64_t offset = mapping_offset(image, *address);
    mapped_object_frames(image->mapped, &fields->registry->sources, offset, 0, DETAIL_SYMBOLS,
                         frames);
    if (!frames->count)
        return NULL;
    *address -= offset - frames->items->start;
    return frames->items->name;
}

/* Releases the text, and returns all that `part` has. */
static const char *add_part(struct sample_fields *fields, char *text) {
    vector_append(&fields->part, text, strlen(text) + 1);
    fields->part.count--;
    free(text);
    return fields->part.items;
}

static const char *list_branches(struct sample_fields *fields, struct cursor branches) {
    const char *all = NULL;
    for (struct taken_branch branch; next_branch(&branches, &branch);)
        all = add_part(fields, format_text(" 0x%" PRIx64 "/0x%" PRIx64 "/%c/%c/%c/%u/ ",
                                           branch.from, branch.to,
                                           branch.was_missed      ? 'M'
                                           : branch.was_predicted ? 'P'
                                                                  : '-',
                                           branch.is_in_transaction ? 'X' : '-',
                                           branch.aborts ? 'A' : '-', branch.cycles));
    return all;
}

/* As perf script prints them. */
static const char *printed_value(struct sample_fields *fields, const struct record *record,
                                 const char *name) {
    uint64_t recorded =
        fields->registry->sources.info->events.items[record->event].attr.sample_type;
    struct data_access data = record->sample.data;
    fields->part.count = 0;
    if (!strcmp(name, "addr") && recorded & PERF_SAMPLE_ADDR)
        return add_part(fields, format_text("%16" PRIx64, data.address));
    if (!strcmp(name, "weight") && recorded & PERF_SAMPLE_WEIGHT_TYPE)
        return add_part(fields, format_text("%16" PRIu64, data.weight));
    if (!strcmp(name, "data_src") && recorded & PERF_SAMPLE_DATA_SRC)
        return add_part(fields,
                        format_text("%16" PRIx64 " |OP %s|LVL %s|SNP %s|TLB %s|LCK %s", data.source,
                                    describe_source(data.source, SOURCE_OPERATION).text,
                                    describe_source(data.source, SOURCE_LEVEL).text,
                                    describe_source(data.source, SOURCE_SNOOP).text,
                                    describe_source(data.source, SOURCE_TLB).text,
                                    describe_source(data.source, SOURCE_LOCK).text));
    if (!strcmp(name, "brstack"))
        return list_branches(fields, record->sample.branches);
    return fields->has_payload && !strcmp(name, "trace")
               ? tracepoints_field(fields->tracepoints, name)
               : NULL;
}

static void add_line(struct sample_fields *fields, bool is_kept, const char *name,
                     const char *value) {
    if (!value)
        return;
    char *printable = printable_copy(value), *line = format_text("%s=%s\n", name, printable);
    char_list *lines = is_kept ? &fields->kept : &fields->printed;
    vector_append(lines, line, strlen(line) + 1);
    lines->count--;
    free(line);
    free(printable);
}

const char *fields_of_sample(struct sample_fields *fields, const struct record *record,
                             const char **labels) {
    const struct symbolizer_options *options = fields->registry->options;
    const struct capture_info *info = fields->registry->sources.info;
    if (!fields->tracepoints && info->tracepoints.count)
        fields->tracepoints =
            tracepoints_create(info, (struct kernel_namer){name_in_kernel, fields});
    fields->has_payload = fields->tracepoints && tracepoints_take(fields->tracepoints, record);
    fields->kept.count = fields->printed.count = 0;
    for (size_t i = 0; fields->has_payload && i < options->kept_fields.count; i++) {
        const char *name = options->kept_fields.items[i],
                   *value = tracepoints_field(fields->tracepoints, name);
        fields->found |= (uint64_t)(value != NULL) << i;
        add_line(fields, true, name, value);
    }
    vector_each (name, &options->printed_fields)
        add_line(fields, false, *name, printed_value(fields, record, *name));
    *labels = fields->kept.count ? fields->kept.items : NULL;
    return fields->printed.count ? fields->printed.items : NULL;
}

const char *labels_of_branch(struct sample_fields *fields, const struct taken_branch *branch) {
    char cycles[8] = "-";
    if (branch->cycles)
        snprintf(cycles, sizeof cycles, "%u", branch->cycles);
    fields->kept.count = 0;
    add_line(fields, true, "cycles", cycles);
    add_line(fields, true, "mispredict",
             branch->was_predicted ? "N"
             : branch->was_missed  ? "Y"
                                   : "N/A");
    return fields->kept.items;
}

void sample_fields_deinit(struct sample_fields *fields, struct notes *notes) {
    if (fields->tracepoints &&
        (size_t)__builtin_popcountll(fields->found) < fields->registry->options->kept_fields.count)
        tracepoints_list_fields(fields->tracepoints, notes);
    tracepoints_destroy(fields->tracepoints);
    vector_deinit(&fields->kept);
    vector_deinit(&fields->printed);
    vector_deinit(&fields->part);
}
