/* `--format summary`: the first screen. It has 40 lines at most. */
#include <inttypes.h>
#include <stdio.h>

#include "aggregate/cautions.h"
#include "aggregate/function_weights.h"
#include "aggregate/time_spent.h"
#include "formats/amount.h"
#include "formats/format.h"
#include "writer/grid.h"

enum {
    FUNCTIONS = 10,
    BRIEF_FUNCTIONS = 5,
    PATH_FRAMES = 6,
    PARTS = 4,
    REMARKS = 6,
    WIDEST_NAME = 44
};

struct summary {
    const struct profile *profile;
    const struct format_job *job;
    struct selection selection;
    uint64_t whole;
    struct naming naming;
    struct call_tree tree;
};

struct short_text {
    char text[4 * WIDEST_NAME + 8];
};

static struct short_text clipped(const char *whole) {
    struct short_text shown;
    char *name = brief_name(whole);
    bool fits = text_width(name) <= WIDEST_NAME;
    snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)text_prefix(name, WIDEST_NAME - !fits),
             name, fits ? "" : "\u2026");
    free(name);
    return shown;
}

struct part {
    uint64_t name; /* in naming.strings */
    uint64_t period;
};

typedef TABLE(struct part) part_table;

static void add_part(part_table *parts, string_id name, uint64_t period) {
    table_get(parts, &(struct part){name}, sizeof(uint64_t))->period += period;
}

static int compare_parts(const void *left, const void *right, void *strings) {
    const struct part *a = left, *b = right;
    int order = COMPARE(b->period, a->period);
    return order ? order : compare_strings(strings, (string_id)a->name, (string_id)b->name);
}

/* Releases the table. Nothing is written if the input has no such names. */
static void write_parts(const struct summary *summary, const char *title, part_table *parts) {
    struct output *output = summary->job->output;
    vector_sort(parts, compare_parts, &summary->naming.strings);
    for (size_t i = 0; i < parts->count && i < PARTS && (parts->count > 1 || parts->items->name);
         i++)
        output_format(output, "%s%s %.1f%%%s", i ? ", " : title,
                      clipped(naming_text(&summary->naming, (string_id)parts->items[i].name)).text,
                      percent_of(parts->items[i].period, summary->whole),
                      i + 1 == parts->count ? "\n" : "");
    if (parts->count > PARTS)
        output_format(output, " and %zu more\n", parts->count - PARTS);
    table_deinit(parts);
}

enum split { BY_PROCESS, BY_OBJECT, BY_THREAD };

static void write_split(struct summary *summary, const char *title, enum split split) {
    const struct profile *profile = summary->profile;
    struct naming *naming = &summary->naming;
    string_id *of_context = allocate(profile->contexts.count, sizeof *of_context);
    for (size_t i = 0; split != BY_OBJECT && i < profile->contexts.count; i++) {
        const struct context *context = &profile->contexts.items[i];
        string_id name =
            context->values[split == BY_PROCESS ? ATTRIBUTE_PROCESS : ATTRIBUTE_THREAD];
        const char *text = profile_text(profile, name ? name : context->values[ATTRIBUTE_COMM]);
        of_context[i] =
            split == BY_THREAD && context->values[ATTRIBUTE_TID]
                ? naming_show_owned(
                      naming, format_text("%s (%d)", text, context_number(context, ATTRIBUTE_TID)))
                : naming_show(naming, text);
    }
    part_table parts = {0};
    vector_each (entry, &profile->entries) {
        location_id location = profile->stacks.nodes.items[entry->stack].item;
        bool has_object =
            profile->locations.objects.items[sampled_location(profile, entry)->object].name;
        if (summary->selection.chosen[entry->event])
            add_part(&parts,
                     split != BY_OBJECT ? of_context[entry->context]
                     : has_object ? function_of(naming, names_of(naming, location).items[0])->object
                                  : 0,
                     entry->weight.period);
    }
    write_parts(summary, title, &parts);
    free(of_context);
}

static void write_times(const struct summary *summary) {
    struct output *output = summary->job->output;
    struct run all = {0};
    bool is_measured = true;
    vector_each (run, &summary->profile->runs) {
        run_add(&all, run);
        all.status = run->status > all.status ? run->status : all.status;
        is_measured &= (run->flags & RUN_MEASURED) != 0;
    }
    uint64_t cpu = all.usage.user + all.usage.system;
    if (!all.usage.elapsed)
        return;
    output_format(output, "Time:     %s elapsed",
                  amount_of((double)all.usage.elapsed, UNIT_NANOSECONDS).text);
    if (all.count > 1)
        output_format(output, " in %" PRIu64 " runs", all.count);
    if (is_measured)
        output_format(output, ", %s of CPU (%.0f%%): %s user, %s system",
                      amount_of((double)cpu, UNIT_NANOSECONDS).text,
                      percent_of(cpu, all.usage.elapsed),
                      amount_of((double)all.usage.user, UNIT_NANOSECONDS).text,
                      amount_of((double)all.usage.system, UNIT_NANOSECONDS).text);
    if (all.status)
        output_format(output, "; exit status %u", all.status);
    output_char(output, '\n');
    if (is_measured && all.usage.asleep > all.usage.elapsed / 4)
        output_format(output, "          All threads waited for %.0f%% of that; %s shows where.\n",
                      percent_of(all.usage.asleep, all.usage.elapsed),
                      find_wall(summary->profile) == NOT_FOUND ? "`record --wall`"
                                                               : "--event wall");
}

static void write_opening(struct summary *summary) {
    const struct selection *selection = &summary->selection;
    struct output *output = summary->job->output;
    write_split(summary, "Ran:      ", BY_PROCESS);
    write_times(summary);
    output_format(output, "Weight:   %s%s%s",
                  amount_of((double)selection->total.period, selection->unit).text,
                  selection->unit ? " of " : "",
                  selection->unit ? clipped(selection->name).text : "");
    if (selection->has_counts)
        output_format(output, ", in %" PRIu64 " samples", selection->total.samples);
    if (selection->total.period < summary->whole)
        output_format(output, "; the filters kept %.1f%% of all",
                      percent_of(selection->total.period, summary->whole));
    output_char(output, '\n');
}

/* Own time goes to the symbol, as in stdio. This names the inlined function that folded stacks give
 * it to. */
static void add_hottest_line(struct summary *summary, struct grid *grid, function_id function) {
    struct naming *naming = &summary->naming;
    const struct locations *locations = &summary->profile->locations;
    TABLE(struct part) of_frames = {0};
    part_table lines = {0};
    for (uint32_t i = 0; i < summary->tree.endings.count; i++) {
        location_id location = summary->tree.endings.items[i].sampled;
        if (naming->all.items[names_of(naming, location).items[0]].function == function)
            table_get(&of_frames, &(struct part){location}, sizeof(uint64_t))->period +=
                endings_weight(&summary->tree, i, i + 1).period;
    }
    vector_each (part, &of_frames) {
        const struct frame *frame =
            &locations->frames.items[locations->all.items[part->name].frame];
        struct name_span span = names_of(naming, (location_id)part->name);
        struct output text = {0};
        if (frame->line)
            output_format(&text, "%s:%u%s", base_name(profile_text(summary->profile, frame->file)),
                          frame->line, span.count > 1 ? " " : "");
        if (span.count > 1)
            output_format(
                &text, "in %s (inlined)",
                clipped(naming_text(naming, function_of(naming, span.items[span.count - 1])->name))
                    .text);
        output_char(&text, 0);
        add_part(&lines, naming_show(naming, text.buffer), part->period);
        output_discard(&text);
    }
    vector_sort(&lines, compare_parts, &naming->strings);
    if (lines.count && lines.items->name)
        grid_add(grid, "%.1f%% %s", percent_of(lines.items->period, summary->whole),
                 naming_text(naming, (string_id)lines.items->name));
    table_deinit(&of_frames);
    table_deinit(&lines);
}

static void write_functions(struct summary *summary, size_t most) {
    const struct grid_column columns[] = {
        {"Self"},
        {summary->selection.unit == UNIT_NANOSECONDS ? "Time" : "Weight"},
        {"Total"},
        {"Function", .is_text = true},
        {"Hottest line", .is_text = true},
        {0}};
    struct function_weights weights = {0};
    struct grid grid = {0};
    weigh_functions(&weights, &summary->tree, 0, &summary->naming);
    grid_add_columns(&grid, columns);
    for (size_t i = 0; i < weights.heaviest_first.count && i < most; i++) {
        function_id id = weights.heaviest_first.items[i];
        if (!weights.of[id].self.period)
            break;
        grid_add_row(&grid, GRID_PLAIN);
        grid_add(&grid, "%.1f%%", percent_of(weights.of[id].self.period, summary->whole));
        grid_add(&grid, "%s",
                 amount_of((double)weights.of[id].self.period, summary->selection.unit).text);
        grid_add(&grid, "%.1f%%", percent_of(weights.of[id].total.period, summary->whole));
        grid_add(
            &grid, "%s",
            clipped(naming_text(&summary->naming, summary->naming.functions.items[id].name)).text);
        add_hottest_line(summary, &grid, id);
    }
    write_grid(&grid, summary->job->output);
    grid_deinit(&grid);
    function_weights_deinit(&weights);
}

/* 0 where the node's own samples outweigh each child. */
static uint32_t heaviest_child(const struct summary *summary, uint32_t node) {
    const struct call_tree *tree = &summary->tree;
    uint32_t best = 0;
    uint64_t most = node_self(tree, node).period;
    EACH_CHILD (child, tree, node) {
        uint64_t period = node_total(tree, child).period;
        if (period > most || (best && period == most &&
                              compare_names(&summary->naming, tree->nodes[child].name,
                                            tree->nodes[best].name) < 0)) {
            best = child;
            most = period;
        }
    }
    return best;
}

/* It follows the heaviest calls for as long as they have a twentieth of all. A recursion is shown
 * once. */
static void write_path(const struct summary *summary) {
    const struct call_tree *tree = &summary->tree;
    struct output *output = summary->job->output;
    VECTOR(uint32_t) path = {0};
    bool *is_on_path = allocate(summary->naming.all.count, sizeof *is_on_path);
    for (uint32_t node = 1;
         (node = heaviest_child(summary, node)) &&
         (!path.count || node_total(tree, node).period >= summary->selection.total.period / 20);) {
        uint32_t name = tree->nodes[node].name;
        if (!is_on_path[name])
            vector_push(&path, node);
        is_on_path[name] = true;
    }
    free(is_on_path);
    size_t first = path.count > PATH_FRAMES ? path.count - PATH_FRAMES : 0;
    if (path.count > 1)
        output_format(output,
                      first ? "\nHottest path, below %zu outer frame%s\n" : "\nHottest path\n",
                      first, first > 1 ? "s" : "");
    for (size_t i = first; path.count > 1 && i < path.count; i++)
        output_format(
            output, "%6.1f%%  %*s%s\n",
            percent_of(node_total(tree, path.items[i]).period, summary->whole), (int)(i - first),
            "",
            clipped(
                naming_text(&summary->naming,
                            function_of(&summary->naming, tree->nodes[path.items[i]].name)->name))
                .text);
    vector_deinit(&path);
}

static void write_cautions(const struct summary *summary) {
    struct cautions cautions;
    cautions_init(&cautions, summary->profile, summary->selection.chosen, (struct reticence){0});
    size_t count = cautions.sentences.lines.strings.count;
    output_text(
        summary->job->output,
        count ? "\nTake care\n"
              : "\nNo samples were lost, no names are missing and no stacks are cut short.\n");
    for (size_t i = 0; i < count && i < REMARKS; i++) {
        char *remark = printable_copy(cautions.sentences.lines.strings.items[i].text);
        output_format(summary->job->output, "  %s\n",
                      i + 1 == REMARKS && count > REMARKS ? "and more, which the other formats list"
                                                          : remark);
        free(remark);
    }
    cautions_deinit(&cautions);
}

static uint32_t all_chosen(void *chosen, const struct entry *entry) {
    return ((const bool *)chosen)[entry->event] ? 0 : NOT_FOUND;
}

static bool write_summary(const struct profile *profile, const struct format_job *job) {
    struct summary summary = {profile, job};
    if (!select_for_format(&summary.selection, profile, job))
        return false;
    summary.whole = whole_period(&summary.selection, job->options->view.relative);
    naming_init(&summary.naming, profile,
                &(struct naming_options){job->options->naming.demangling,
                                         .no_inline = job->options->naming.no_inline});
    call_tree_init(&summary.tree, &summary.naming,
                   (struct classifier){all_chosen, summary.selection.chosen});
    if (!summary.tree.endings.count) {
        output_text(job->output, "There are no samples.\n");
    } else if (job->options->is_brief) {
        write_times(&summary);
        write_functions(&summary, BRIEF_FUNCTIONS);
    } else {
        write_opening(&summary);
        output_char(job->output, '\n');
        write_functions(&summary, FUNCTIONS);
        write_path(&summary);
        output_text(job->output, summary.selection.unit ? "\n" : "");
        write_split(&summary, "Objects:  ", BY_OBJECT);
        write_split(&summary, "Threads:  ", BY_THREAD);
        char *waits = describe_working_threads(profile);
        if (waits)
            output_format(job->output, "Waits:    %s\n", waits);
        free(waits);
        write_cautions(&summary);
    }
    call_tree_deinit(&summary.tree);
    naming_deinit(&summary.naming);
    selection_deinit(&summary.selection);
    return true;
}

const struct format summary_format = {
    "summary",
    ".summary",
    "one screen: what ran, the hottest functions and lines, what to doubt",
    .write = write_summary,
    .needs = NEEDS_LINES,
    .traits = FORMAT_IS_SCREEN | FORMAT_HAS_CAUTIONS | FORMAT_HAS_ONE_EVENT};
