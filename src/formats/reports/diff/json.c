/* A comparison for programs. schemas/profconv-diff-1.schema.json describes it. */
#include "formats/reports/diff/wording.h"

enum { SCHEMA_VERSION = 1 };

static void write_costs(struct json *json, struct estimate cost) {
    json_real(json, "before", cost.mean[SIDE_BASE]);
    json_real(json, "after", cost.mean[SIDE_NEW]);
    json_real(json, "margin", cost.margin);
}

static void write_estimate(struct json *json, const char *key, struct estimate cost) {
    json_open_object(json, key);
    write_costs(json, cost);
    json_close_object(json);
}

static void write_cause(struct json *json, const struct cause *cause) {
    static const char *const kinds[] = {
        [CAUSE_OWN] = "own",       [CAUSE_WITH_CALLEES] = "callees", [CAUSE_ALIKE] = "callees",
        [CAUSE_KERNEL] = "kernel", [CAUSE_UNSAMPLED] = "unsampled",  [CAUSE_WAITING] = "waiting"};
    json_open_object(json, NULL);
    json_text(json, "function", cause->name);
    json_text(json, "kind", kinds[cause->kind]);
    write_costs(json, cause->cost);
    if (cause->kind == CAUSE_ALIKE)
        json_bool(json, "alike", true);
    if (cause->wait)
        json_text(json, "wait", cause->wait);
    if (cause->former_name)
        json_text(json, "formerly", cause->former_name);
    if (cause->unnamed_object)
        json_text(json, "unnamed_in", cause->unnamed_object);
    if (cause->file) {
        json_text(json, "file", cause->file);
        json_number(json, "line", cause->line);
    }
    json_open_array(json, "callers");
    for (const struct caller_chain *chain = cause->chains;
         chain < cause->chains + cause->chain_count; chain++) {
        json_open_object(json, NULL);
        json_real(json, "added", chain->change);
        json_open_array(json, "chain");
        for (unsigned i = 0; i < chain->depth; i++)
            json_text(json, NULL, chain->callers[i]);
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_causes(struct json *json, const char *key, const cause_list *causes) {
    json_open_array(json, key);
    vector_each (cause, causes)
        write_cause(json, cause);
    json_close_array(json);
}

static void write_moves(struct json *json, const struct comparison *comparison) {
    static const char *const kinds[] = {[MOVE_RENAMED] = "renamed",
                                        [MOVE_INLINED] = "inlined",
                                        [MOVE_OUTLINED] = "outlined",
                                        [MOVE_SHIFTED] = "shifted",
                                        [MOVE_WITHIN] = "within"};
    json_open_array(json, "moved");
    vector_each (move, &comparison->explanation.moves) {
        json_open_object(json, NULL);
        json_text(json, "kind", kinds[move->kind]);
        json_text(json, "from", function_name(comparison->trial.tree, move->from));
        json_text(json, "to", function_name(comparison->trial.tree, move->to));
        json_real(json, "cost", move->cost);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_side(struct json *json, const char *key, struct side_summary side) {
    json_open_object(json, key);
    json_number(json, "runs", side.runs);
    json_number(json, "samples", side.samples);
    if (side.elapsed) {
        json_real(json, "elapsed", side.elapsed);
        json_real(json, "user", side.user);
        json_real(json, "system", side.system);
        json_real(json, "cpu_wait", side.cpu_wait);
        json_real(json, "peak_memory", side.peak_memory);
    }
    json_close_object(json);
}

static void write_verdict(struct json *json, const struct comparison *comparison) {
    static const char *const obstacles[] = {[OBSTACLE_NOISE] = "noise",
                                            [OBSTACLE_FILTERED] = "filtered",
                                            [OBSTACLE_NOTHING_KEPT] = "nothing-kept",
                                            [OBSTACLE_MACHINES] = "machines",
                                            [OBSTACLE_WAITS] = "waits"};
    const struct verdict *verdict = &comparison->verdict;
    struct obstruction why = comparison->obstruction;
    char *summary = plain_words(comparison, say_verdict);
    json_text(json, "summary", summary);
    json_text(json, "verdict", verdict_words[verdict->outcome]);
    free(summary);
    json_real(json, "threshold", comparison->options.limits.fail_above);
    if (why.obstacle)
        json_text(json, "reason",
                  why.obstacle == OBSTACLE_DOUBT ? doubt_descriptions[why.doubt].word
                                                 : obstacles[why.obstacle]);
    if (!verdict->base)
        return;
    json_open_object(json, "growth");
    json_text(json, "of",
              comparison->trial.sides->by_shares ? "share"
              : verdict->is_of_elapsed           ? "elapsed"
                                                 : "cost");
    json_real(json, "percent", verdict->growth.amount);
    json_real(json, "low", verdict->growth.low);
    json_real(json, "high", verdict->growth.high);
    json_close_object(json);
    if (verdict->outcome < VERDICT_UNKNOWN)
        json_real(json, "could_have_missed", verdict->unseen);
}

void write_comparison_members(struct json *json, const struct comparison *comparison, size_t top) {
    write_verdict(json, comparison);
    json_number(json, "version", SCHEMA_VERSION);
    if (comparison->trial.sides->event)
        json_text(json, "event", comparison->trial.sides->event);
    json_text(json, "unit", unit_word(&comparison->trial));
    write_causes(json, "causes", &comparison->explanation.causes);
    if (comparison->explanation.unnamed.unnamed_object) {
        json_open_object(json, "unnamed");
        json_text(json, "object", comparison->explanation.unnamed.unnamed_object);
        write_costs(json, comparison->explanation.unnamed.cost);
        json_close_object(json);
    }
    write_causes(json, "accepted", &comparison->explanation.accepted);
    write_moves(json, comparison);
    write_side(json, "base", summarise_side(comparison, SIDE_BASE));
    write_side(json, "new", summarise_side(comparison, SIDE_NEW));
    json_open_array(json, "functions");
    for (size_t i = 0; i < comparison->explanation.changes.count && i < top; i++) {
        const struct change *change = &comparison->explanation.changes.items[i];
        json_open_object(json, NULL);
        json_text(json, "function", function_name(comparison->trial.tree, change->function));
        json_text(json, "change", change->kind ? change_words[change->kind] : "none");
        write_estimate(json, "self", change->self);
        write_estimate(json, "total", change->total);
        json_close_object(json);
    }
    json_close_array(json);
}

void write_diff_json(const struct diff_job *job) {
    struct json json;
    json_begin(&json, job->output, JSON_INDENTED);
    write_comparison_members(&json, job->comparison, job->top);
    json_end(&json);
}
