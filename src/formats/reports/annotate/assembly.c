/* A function's instructions, with their source lines between them. */
#include <inttypes.h>

#include "base/sort.h"
#include "formats/reports/annotate/annotate.h"
#include "listing/loops.h"

/* Of a long function, only what lies near a sample is shown. */
enum { LONGEST_SHOWN_WHOLE = 120, CONTEXT = 4, MOST_SYMBOLS = 4 };

/* A symbol that has code of the function: its own, or one that it is inlined in. */
struct host {
    uint64_t start;
    uint64_t object;
    uint64_t period;
    location_id witness;
};

struct instruction_weight {
    struct tally tally;
    const struct annotated_place *call;
};

struct weighed_code {
    const struct annotate_job *job;
    struct host host;
    instruction_list instructions;
    struct instruction_weight *weights;
    struct loop_marks *loops;
    TABLE(string_id) files; /* whose doubts have been said */
};

static struct host host_of(const struct locations *locations, location_id id) {
    const struct location *location = &locations->all.items[id];
    return (struct host){location->frame ? outermost_frame(locations, location->frame)->start
                                         : location->offset,
                         location->object, .witness = id};
}

static int compare_hosts(const void *left, const void *right, void *locations) {
    const struct host *a = left, *b = right;
    int order = COMPARE(b->period, a->period);
    order = order ? order : compare_objects(locations, (object_id)a->object, (object_id)b->object);
    return order ? order : COMPARE(a->start, b->start);
}

/* A return address less one lies within its call. */
static void weigh(struct weighed_code *code, const struct annotation *annotation) {
    const struct locations *locations = &annotation->naming->profile->locations;
    vector_each (place, &annotation->places) {
        struct host host = host_of(locations, place->location);
        size_t after =
            vector_count_up_to(&code->instructions, locations->all.items[place->location].offset);
        if (!after || host.start != code->host.start || host.object != code->host.object)
            continue;
        struct instruction_weight *weight = &code->weights[after - 1];
        weight_add(&weight->tally.own, place->tally.own);
        weight_add(&weight->tally.total, place->tally.total);
        weight->call = place->callee != NOT_FOUND ? place : weight->call;
    }
}

static void write_name(const struct annotate_job *job, const char *raw) {
    char *demangled = demangle(raw, job->naming->options.demangling),
         *printable = printable_copy(demangled ? demangled : raw);
    write_brief(printable, job->output);
    free(printable);
    free(demangled);
}

/* Beside a source line, loops only go on. */
static void write_loops(const struct weighed_code *code, size_t place, bool is_before) {
    static const char *const glyphs[] = {" ", "\u250c", "\u2502", "\u2514"};
    for (size_t column = LOOP_COLUMNS; column--;) {
        enum loop_mark mark = code->loops[place].columns[column];
        output_text(code->job->output, glyphs[!is_before          ? mark
                                              : mark > LOOP_START ? LOOP_WITHIN
                                                                  : LOOP_NONE]);
    }
}

static void write_source_above(struct weighed_code *code, size_t place) {
    const struct annotate_job *job = code->job;
    const struct instruction *instruction = &code->instructions.items[place];
    const struct source_file *file =
        listing_source(job->listing, instruction->source.file, code->host.witness);
    size_t known = code->files.count;
    if (file->doubt && table_intern(&code->files, &file->id, sizeof file->id) == known)
        write_doubt(job, file);
    char *name = printable_copy(base_name(instruction->source.file));
    output_format(job->output, "%*s", (int)strlen("     Own   Total  Samples "), "");
    write_loops(code, place, true);
    output_format(job->output, " %s%s:%u", job->options->color ? "\033[36m" : "", name,
                  instruction->source.line);
    if (instruction->is_inlined) {
        output_text(job->output, " in ");
        write_name(job, instruction->source.name);
    }
    const char *text = source_line(file, instruction->source.line);
    output_text(job->output, text ? "  " : "");
    write_source_text(text, false, job->output);
    output_text(job->output, job->options->color ? "\033[m\n" : "\n");
    free(name);
}

static void write_instruction(const struct weighed_code *code, size_t place) {
    const struct annotate_job *job = code->job;
    const struct instruction *instruction = &code->instructions.items[place];
    const struct instruction_weight *weight = &code->weights[place];
    write_tally(job, &weight->tally);
    output_format(job->output, " %8.0" PRIu64 " ", weight->tally.own.samples);
    write_loops(code, place, false);
    output_format(job->output, " %8" PRIx64 ":  %s", instruction->address, instruction->text);
    if (instruction->callee) {
        output_text(job->output, " <");
        write_name(job, instruction->callee);
        output_char(job->output, '>');
    } else if (instruction->is_call && weight->call) {
        output_text(job->output, " <mostly ");
        write_function_name(job, weight->call->callee);
        output_char(job->output, '>');
    }
    output_char(job->output, '\n');
}

static bool is_near_a_sample(const bool *is_hot, size_t count, size_t place) {
    for (size_t i = place > CONTEXT ? place - CONTEXT : 0; i <= place + CONTEXT && i < count; i++)
        if (is_hot[i])
            return true;
    return false;
}

static void write_host(struct weighed_code *code) {
    const struct annotate_job *job = code->job;
    size_t count = code->instructions.count;
    bool *is_hot = allocate(count, sizeof *is_hot), is_in_gap = false;
    for (size_t i = 0; i < count; i++)
        is_hot[i] = code->weights[i].tally.total.samples &&
                    percent_of(code->weights[i].tally.total.period, job->whole) >=
                        job->options->view.percent_limit;
    code->loops = mark_loops(&code->instructions, is_hot);
    name_id symbol = names_of(job->naming, code->host.witness).items[0];
    output_text(job->output, "\n     Own   Total  Samples      Address  ");
    write_function_name(job, job->naming->all.items[symbol].function);
    output_char(job->output, '\n');
    struct source_frame last = {0};
    for (size_t i = 0; i < count; i++) {
        struct source_frame source = code->instructions.items[i].source;
        if (count > LONGEST_SHOWN_WHOLE && !is_near_a_sample(is_hot, count, i)) {
            output_format(job->output, "%*s", is_in_gap ? 0 : 40, is_in_gap ? "" : "\u22ee\n");
            is_in_gap = true;
            continue;
        }
        if (source.file && source.line &&
            (is_in_gap || source.file != last.file || source.line != last.line))
            write_source_above(code, i);
        write_instruction(code, i);
        last = source;
        is_in_gap = false;
    }
    free(is_hot);
}

bool write_instructions(const struct annotate_job *job, const struct annotation *annotation,
                        struct error *error) {
    const struct locations *locations = &job->naming->profile->locations;
    TABLE(struct host) hosts = {0};
    vector_each (place, &annotation->places) {
        struct host host = host_of(locations, place->location);
        if (place->tally.total.samples)
            table_get(&hosts, &host, offsetof(struct host, period))->period +=
                place->tally.total.period;
    }
    vector_sort(&hosts, compare_hosts, locations);
    bool any = false;
    error_set(error, "no sample of this event is in it");
    for (size_t i = 0; i < hosts.count && i < MOST_SYMBOLS; i++) {
        struct weighed_code code = {job, hosts.items[i]};
        if (list_instructions(job->listing, code.host.witness, job->options->as_intel,
                              &code.instructions, error)) {
            code.weights = allocate(code.instructions.count, sizeof *code.weights);
            weigh(&code, annotation);
            write_host(&code);
            any = true;
        }
        free(code.weights);
        free(code.loops);
        table_deinit(&code.files);
        vector_deinit(&code.instructions);
    }
    if (any && hosts.count > MOST_SYMBOLS)
        output_format(job->output, "\nIt also has code in %zu other functions.\n",
                      hosts.count - MOST_SYMBOLS);
    table_deinit(&hosts);
    return any;
}
