/* `profconv batch`: many inputs, each converted by itself to several formats. */
#include <libxml/parser.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/convert.h"

struct batch {
    struct settings common;
    VECTOR(const struct format *) formats;
    const char *folder, *compression;
    struct interner stems; /* one for each input, in order */
    enum exit_status *statuses;
};

static bool option_formats(void *field, const char *text, struct error *error) {
    struct batch *batch = field;
    for (size_t length; *text; text += length + (text[length] != 0)) {
        length = strcspn(text, ",");
        const struct format *format = format_named(text, length, OF_PROFILE, error);
        vector_each (earlier, &batch->formats)
            if (*earlier == format)
                return fail(error, "%s is listed twice", format->name);
        if (!format)
            return false;
        vector_push(&batch->formats, format);
    }
    return true;
}

static bool option_compression(void *field, const char *text, struct error *error) {
    return parse_choice(text, "gz|zst", error) >= 0 && option_text(field, text, error);
}

static const struct option_spec own_option_specs[] = {
    {"format", 0, "A,B", "the formats to write for each input", option_formats, 0},
    {"out-dir", 0, "DIR", "where to write; made if it is missing", option_text,
     offsetof(struct batch, folder)},
    {"compress", 0, "gz|zst", "compress each output", option_compression,
     offsetof(struct batch, compression)},
    {0}};

/* An input's name without its folders and endings; "name-2" and so on where that is taken. */
static void add_stem(struct interner *stems, const char *path) {
    char *name = copy_text(strcmp(path, "-") ? path : "stdin");
    while (ends_with(name, "/"))
        name[strlen(name) - 1] = 0;
    name[uncompressed_name_length(name)] = 0;
    const char *stem = base_name(name), *dot = strrchr(stem, '.');
    int length = (int)(dot && dot != stem ? (size_t)(dot - stem) : strlen(stem));
    size_t known = stems->strings.count;
    for (size_t number = 1; stems->strings.count == known;
         number = number == 1 ? known + 1 : number + 1) {
        char *candidate = number == 1 ? format_text("%.*s", length, stem)
                                      : format_text("%.*s-%zu", length, stem, number);
        intern(stems, candidate);
        free(candidate);
    }
    free(name);
}

static char *output_path(const struct batch *batch, size_t input, const struct format *format) {
    return format_text("%s/%s%s%s%s", batch->folder, batch->stems.strings.items[input].text,
                       format->ending, batch->compression ? "." : "",
                       batch->compression ? batch->compression : "");
}

static void convert_one(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct batch *batch = context;
    const text_list *inputs = &batch->common.inputs;
    struct conversion conversion = {
        .settings = &batch->common,
        .threads = inputs->count > 1 ? 1 : batch->common.format.threads,
        .outputs = allocate(batch->formats.count, sizeof(struct requested_output)),
        .output_count = batch->formats.count};
    for (size_t i = 0; i < batch->formats.count; i++)
        conversion.outputs[i] =
            (struct requested_output){.format = batch->formats.items[i],
                                      .path = output_path(batch, index, batch->formats.items[i])};
    batch->statuses[index] = convert(&conversion, &inputs->items[index], 1, inputs->items[index]);
    for (size_t i = 0; i < batch->formats.count; i++)
        free((void *)conversion.outputs[i].path);
    free(conversion.outputs);
}

struct file_id {
    uint64_t device, inode;
};

static bool spares_inputs(const struct batch *batch, struct error *error) {
    TABLE(struct file_id) inputs = {0};
    struct stat status;
    bool is_safe = true;
    vector_each (path, &batch->common.inputs)
        if (!stat(*path, &status))
            table_intern(&inputs, (&(struct file_id){status.st_dev, status.st_ino}),
                         sizeof(struct file_id));
    for (size_t i = 0; i < batch->common.inputs.count * batch->formats.count && is_safe; i++) {
        char *path = output_path(batch, i / batch->formats.count,
                                 batch->formats.items[i % batch->formats.count]);
        if (!stat(path, &status) &&
            table_find(&inputs, (&(struct file_id){status.st_dev, status.st_ino}),
                       sizeof(struct file_id)) != NOT_FOUND)
            is_safe =
                fail(error, "the output %s would replace an input; choose another --out-dir", path);
        free(path);
    }
    table_deinit(&inputs);
    return is_safe;
}

static enum exit_status convert_all(struct batch *batch) {
    const text_list *inputs = &batch->common.inputs;
    struct error error = {"batch needs inputs, --format and --out-dir"};
    vector_each (path, inputs)
        add_stem(&batch->stems, *path);
    if (!inputs->count || !batch->formats.count || !batch->folder ||
        !settings_settle(&batch->common, &error) || !spares_inputs(batch, &error) ||
        !make_folders(batch->folder, &error)) {
        complain("%s", error.message);
        return STATUS_UNUSABLE;
    }
    xmlInitParser(); /* must come before its use on several threads */
    batch->statuses = allocate(inputs->count, sizeof *batch->statuses);
    parallel_for(batch->common.format.threads, inputs->count, convert_one, batch);
    static const char *const outcomes[] = {"done", "failed a gate", "failed", "damaged"};
    size_t counts[COUNT_OF(outcomes)] = {0};
    enum exit_status worst = STATUS_DONE;
    for (size_t i = 0; i < inputs->count; i++) {
        char *name = printable_copy(inputs->items[i]),
             *stem = printable_copy(batch->stems.strings.items[i].text);
        printf("%s -> %s: %s\n", name, stem, outcomes[batch->statuses[i]]);
        free(name);
        free(stem);
        counts[batch->statuses[i]]++;
        worst = worse_status(worst, batch->statuses[i]);
    }
    printf("%zu inputs: %zu done, %zu damaged, %zu failed a gate, %zu failed\n", inputs->count,
           counts[STATUS_DONE], counts[STATUS_DAMAGED], counts[STATUS_GATE_FAILED],
           counts[STATUS_UNUSABLE]);
    return worst;
}

static int run_batch(const struct command *command, char **arguments) {
    struct batch batch = {0};
    settings_init(&batch.common);
    enum parse_result parsed = parse_options(command, arguments, &batch, &batch.common.inputs);
    enum exit_status status = parsed == PARSE_DONE     ? convert_all(&batch)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    free(batch.statuses);
    interner_deinit(&batch.stems);
    vector_deinit(&batch.formats);
    settings_deinit(&batch.common);
    return status;
}

static const struct option_group groups[] = {{"Output", own_option_specs, 0},
                                             {"General", common_option_specs, 0},
                                             {"Names", name_option_specs, 0},
                                             {"Source", source_option_specs, 0},
                                             {"Instructions", annotate_option_specs, 0},
                                             {"Samples", filter_option_specs, 0},
                                             {"Rows", row_option_specs, 0},
                                             {"Call graphs", graph_option_specs, 0},
                                             {"Cache lines", c2c_option_specs, 0},
                                             {0}};

const struct command batch_command = {
    .name = "batch",
    .usage = "profconv batch INPUT... --format A,B --out-dir DIR [-j N]",
    .summary = "Convert each input by itself, reading it once for all formats.",
    .groups = groups,
    .run = run_batch};
