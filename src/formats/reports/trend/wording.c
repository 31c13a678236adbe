#include "formats/reports/trend/wording.h"

#include <math.h>

#include "gate/trend/course.h"

const char *const finding_words[] = {
    [FOUND_STEP] = "step", [FOUND_DRIFT] = "drift", [FOUND_MACHINE] = "machine"};

static void say_count(struct output *output, size_t count, const char *noun) {
    output_format(output, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static size_t count_recordings(const struct history *history) {
    double count = 0;
    vector_each (point, &history->points)
        count += point->count;
    return (size_t)count;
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
    say_count(output, count_recordings(trend->history), "run");
    output_char(output, '.');
}

void say_trend(const struct trend *trend, const struct wording *words) {
    if (trend->gate || trend->lacks_past) {
        words->name(words->output,
                    naming_text(&trend->history->ledger.naming, trend->history->newest_name));
        output_text(words->output, ": ");
    }
    if (trend->gate)
        say_verdict(&(struct wording){&trend->gate->comparison, words->output, words->name});
    else if (trend->lacks_past)
        output_text(words->output, "Cannot tell: there is no earlier run to compare with.");
    output_text(words->output, trend->gate || trend->lacks_past ? " Steps and drifts: " : "");
    say_tally(trend, words->output);
}

/* With its labels, unless it is named by the only one. */
static void say_point(const struct history *history, size_t point, const struct wording *words) {
    const char *labels = naming_text(&history->ledger.naming, history->points.items[point].labels);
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
    const struct run_origin *origin = origin_at(history, finding->at);
    output_text(words->output, ": a new machine, ");
    say_stored(history, origin->cpu_model, words);
    output_text(words->output, " with ");
    say_count(words->output, origin->cores, "core");
    if (!history->sides->trial.by_shares)
        output_format(words->output, ", on which a run costs %.1f%% %s", fabs(finding->percent),
                      finding->percent < 0 ? "less" : "more");
    output_text(words->output, ". A change of code in the same run cannot be told from it.");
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
    if (finding->kind == FOUND_DRIFT) {
        output_text(output, " to ");
        say_point(history, finding->last, words);
    }
    const char *gradually = finding->kind == FOUND_DRIFT ? " gradually" : "";
    if (history->sides->trial.by_shares)
        output_format(output, ": a share%s moved by %+.1f points: ", gradually, finding->percent);
    else
        output_format(output, ": a run%s got %.1f%% %s%s: ", gradually, fabs(finding->percent),
                      finding->percent < 0 ? "faster" : "slower",
                      finding->is_of_elapsed ? " in elapsed time" : "");
    if (finding->cause)
        say_function(words, finding->cause);
    else
        output_text(output, "no one function stands out");
    output_text(output, ", ");
    say_amount(output, trend_unit(trend), finding->before);
    output_text(output, " \u2192 ");
    say_amount(output, trend_unit(trend), finding->after);
    if (finding->has_new_kernel) {
        output_text(output, ". The kernel changed here too, to ");
        say_stored(history, origin_at(history, finding->at)->kernel, words);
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
    output_text(output, history->sides->trial.by_shares ? ". Figures are shares of a run."
                                                        : ". Costs are for one run.");
    if (trend->gate) {
        output_text(output, " The newest runs are judged against ");
        say_count(output, (size_t)trend->gate->comparison.trial->count[SIDE_BASE], "run");
        output_text(output, " from ");
        words->name(output, point_name(history, trend->gate->first));
        output_text(output, " on.");
    }
    if (history->left_out)
        output_format(output, " Runs left out as failed, damaged, unreadable or partial: %zu.",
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
