#include "formats/reports/trend/wording.h"

#include <math.h>

const char *const finding_words[] = {
    [FOUND_STEP] = "step", [FOUND_DRIFT] = "drift", [FOUND_MACHINE] = "machine"};

static void say_count(struct output *output, size_t count, const char *noun) {
    output_format(output, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static void say_tally(const struct trend *trend, struct output *output) {
    static const char *const nouns[] = {
        [FOUND_STEP] = "step", [FOUND_DRIFT] = "drift", [FOUND_MACHINE] = "new machine"};
    size_t counts[COUNT_OF(nouns)] = {0}, said = 0, points = trend->history->points.count;
    vector_each (finding, &trend->findings)
        counts[finding->kind]++;
    if (points < 2 * (size_t)SHORTEST_LEVEL) {
        output_format(output,
                      "A change shows only with %d points on each side, and this has %zu in all.",
                      SHORTEST_LEVEL, points);
        return;
    }
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++) {
        output_text(output, !said || !counts[kind]                         ? ""
                            : said + counts[kind] == trend->findings.count ? " and "
                                                                           : ", ");
        if (counts[kind])
            say_count(output, counts[kind], nouns[kind]);
        said += counts[kind];
    }
    output_text(output, said ? " in " : "No change stands out from the noise in ");
    say_count(output, trend->history->trial.sums[SIDE_BASE].run.count, "run");
    output_char(output, '.');
}

void say_trend(const struct trend *trend, const struct wording *words) {
    if (trend->gate || trend->lacks_past) {
        words->name(words->output,
                    naming_text(&trend->history->tree.naming, trend->history->newest_name));
        output_text(words->output, ": ");
    }
    const struct finding *drift = failing_drift(trend);
    if (drift) {
        output_format(words->output, "Slower by a drift of %.1f%% since ", drift->percent);
        words->name(words->output, point_name(trend->history, drift->at));
        output_text(words->output, ", in ");
        say_function(words, drift->cause);
        output_char(words->output, '.');
    } else if (trend->gate && outcome_of_trend(trend) == trend->gate->comparison.verdict.outcome)
        say_verdict(&(struct wording){&trend->gate->comparison, words->output, words->name});
    else if (trend->lacks_past)
        output_text(words->output, "Cannot tell: there is no earlier run to compare with.");
    output_text(words->output, trend->gate || trend->lacks_past ? " Steps and drifts: " : "");
    say_tally(trend, words->output);
}

/* With its labels, unless it is named by the only one. */
static void say_point(const struct history *history, size_t point, const struct wording *words) {
    const char *labels = naming_text(&history->tree.naming, history->points.items[point].labels);
    words->name(words->output, point_name(history, point));
    if (!*labels || !strcmp(labels, point_name(history, point)))
        return;
    output_text(words->output, " (");
    words->name(words->output, labels);
    output_char(words->output, ')');
}

static void say_stored(const struct history *history, string_id text, const struct wording *words) {
    char *printable =
        printable_copy(text ? profile_text(&history->sides->profile, text) : "unknown");
    words->name(words->output, printable);
    free(printable);
}

static void say_machine(const struct history *history, const struct finding *finding,
                        const struct wording *words) {
    const struct run *origin = run_at(history, finding->at);
    output_text(words->output, ": a new machine, ");
    say_stored(history, origin->cpu_model, words);
    output_text(words->output, " with ");
    say_count(words->output, origin->cores, "core");
    if (!history->sides->by_shares)
        output_format(words->output, ", on which a run costs %.1f%% %s", fabs(finding->percent),
                      finding->percent < 0 ? "less" : "more");
    output_text(words->output, ". A change of code in the same run cannot be told from it.");
}

static void say_size(const struct finding *finding, const char *gradually, struct output *output) {
    output_format(output, ": a run%s got %.1f%% %s%s", gradually, fabs(finding->percent),
                  finding->percent < 0 ? "faster" : "slower",
                  finding->is_of_elapsed ? " in elapsed time" : "");
    if (finding->review) {
        struct growth growth = finding->review->comparison.verdict.growth;
        output_format(output, " (%.1f to %.1f)", fmin(fabs(growth.low), fabs(growth.high)),
                      fmax(fabs(growth.low), fabs(growth.high)));
    }
    output_text(output, ": ");
}

void say_finding(const struct trend *trend, const struct finding *finding,
                 const struct wording *words) {
    const struct history *history = trend->history;
    struct output *output = words->output;
    output_text(output, finding->kind == FOUND_DRIFT ? "From " : "At ");
    say_point(history, finding->at, words);
    if (finding->kind == FOUND_MACHINE) {
        say_machine(history, finding, words);
        return;
    }
    if (finding->kind == FOUND_STEP && history->points.items[finding->at].follows_gap) {
        output_text(output, ", or in a run that is left out since ");
        say_point(history, finding->at - 1, words);
    }
    if (finding->kind == FOUND_DRIFT) {
        output_text(output, " to ");
        say_point(history, finding->last, words);
    }
    const char *gradually = finding->kind == FOUND_DRIFT ? " gradually" : "";
    if (history->sides->by_shares)
        output_format(output, ": a share%s moved by %+.1f points: ", gradually, finding->percent);
    else
        say_size(finding, gradually, output);
    if (finding->cause)
        say_function(words, finding->cause);
    else
        output_text(output, "no one function stands out");
    output_text(output, finding->cause ? " went from " : ", and a run went from ");
    say_amount(output, scale_of_trend(trend), finding->before);
    output_text(output, " to ");
    say_amount(output, scale_of_trend(trend), finding->after);
    if (finding->has_new_kernel) {
        output_text(output, ". The kernel changed here too, to ");
        say_stored(history, run_at(history, finding->at)->kernel, words);
    }
    output_char(output, '.');
}

void say_trend_scope(const struct trend *trend, const struct wording *words) {
    const struct history *history = trend->history;
    struct output *output = words->output;
    if (history->sides->event) {
        output_text(output, "Event: ");
        words->name(output, history->sides->event);
        output_text(output, ". ");
    }
    say_count(output, history->points.count, "point");
    output_text(output, ", from ");
    words->name(output, point_name(history, 0));
    output_text(output, " to ");
    words->name(output, point_name(history, history->points.count - 1));
    output_text(output, history->sides->by_shares ? ". Figures are shares of a run."
                                                  : ". Costs are for one run.");
    if (trend->gate) {
        output_text(output, " The newest runs are judged against ");
        say_count(output, trend->gate->comparison.trial.sums[SIDE_BASE].run.count, "run");
        output_text(output, " from ");
        words->name(output, point_name(history, trend->gate->first));
        output_text(output, " on.");
    }
    if (history->left_out)
        output_format(output, " Runs left out, since they failed or cannot be judged: %zu.",
                      history->left_out);
}

char *trend_sentence(const struct trend *trend) {
    struct output text = {0};
    say_trend(trend, &(struct wording){NULL, &text, output_text});
    output_char(&text, 0);
    return text.buffer;
}

char *finding_sentence(const struct trend *trend, const struct finding *finding) {
    struct output text = {0};
    say_finding(trend, finding, &(struct wording){NULL, &text, output_text});
    output_char(&text, 0);
    return text.buffer;
}
