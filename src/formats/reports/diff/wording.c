#include "formats/reports/diff/wording.h"

#include <inttypes.h>
#include <math.h>

#include "aggregate/selection.h"

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void say_function(const struct wording *words, const char *name) {
    char *brief = brief_name(name);
    words->name(words->output, brief);
    free(brief);
}

void say_amount(struct output *output, struct shown_unit unit, double cost) {
    double number = fmax(0, cost) / unit.size;
    output_format(output, "%.*f%s", decimals_for(number), number, unit.suffix);
}

static void say_cost(const struct wording *words, double cost) {
    say_amount(words->output, shown_unit(words->comparison), cost);
}

static void say_before_and_after(const struct wording *words, struct estimate cost) {
    say_cost(words, cost.mean[SIDE_BASE]);
    output_text(words->output, " \u2192 ");
    say_cost(words, cost.mean[SIDE_NEW]);
}

static void say_wait(const struct wording *words, const struct cause *cause) {
    if (cause->wait)
        output_format(words->output, " in [wait: %s]", cause->wait);
}

static void say_gain(const struct wording *words, double change) {
    output_char(words->output, '+');
    if (words->comparison->options.by_shares)
        output_format(words->output, "%.1f points", change);
    else
        say_cost(words, change);
}

static const char *growth_unit(const struct comparison *comparison) {
    return comparison->options.by_shares ? " points" : "%";
}

/* Adding zero turns -0.0 into 0.0. */
static double rounded(double number, int decimals) {
    return round(number * pow(10, decimals)) / pow(10, decimals) + 0.0;
}

static void say_growth(const struct wording *words, double sign, bool shows_signs) {
    const struct comparison *comparison = words->comparison;
    double amount = sign * comparison->growth.amount, margin = comparison->growth.margin;
    int decimals = fabs(amount) + margin < 1 ? 2 : 1;
    output_format(words->output,
                  shows_signs ? "%+.*f%s (%+.*f to %+.*f)%s" : "%.*f%s (%.*f to %.*f)%s", decimals,
                  rounded(amount, decimals), growth_unit(comparison), decimals,
                  rounded(amount - margin, decimals), decimals, rounded(amount + margin, decimals),
                  comparison->options.by_shares ? " of share"
                  : comparison->is_of_elapsed   ? " in elapsed time"
                                                : "");
}

static void say_slower(const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    const struct cause *first = comparison->causes.count ? comparison->causes.items : NULL;
    output_text(words->output, "Slower by ");
    say_growth(words, 1, false);
    if (comparison->unnamed.unnamed_object &&
        (!first || comparison->unnamed.cost.change > first->cost.change)) {
        output_text(words->output, ": in code without names, of ");
        words->name(words->output, comparison->unnamed.unnamed_object);
    } else if (first) {
        output_text(words->output, ": ");
        say_function(words, first->name);
        output_text(words->output, ", ");
        say_before_and_after(words, first->cost);
        say_wait(words, first);
    } else {
        output_text(words->output, ": no one function stands out");
    }
}

static void say_pass(const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    struct output *output = words->output;
    const char *apart = comparison->accepted.count ? " apart from what is accepted" : "";
    if (comparison->verdict == VERDICT_FASTER) {
        output_text(output, "Faster by ");
        say_growth(words, -1, false);
        output_text(output, apart);
    } else if (comparison->options.by_shares) {
        output_format(output, "No share grew%s", apart);
        if (comparison->options.threshold)
            output_format(output, " by more than %g points", comparison->options.threshold);
    } else {
        if (comparison->growth.amount > comparison->growth.margin)
            output_format(output, "Within the limit of %g%%%s: ", comparison->options.threshold,
                          apart);
        else
            output_format(output, "No slower%s: ", apart);
        say_growth(words, 1, true);
    }
    output_format(output, "; a %s of up to %.1f%s could have been missed",
                  comparison->options.by_shares ? "growth" : "slowdown",
                  ceil(comparison->unseen * 10 - 1e-6) / 10, growth_unit(comparison));
    if (!comparison->options.by_shares && !comparison->has_usage &&
        follows_cpu_time(comparison->ledger.sides->kind))
        output_text(output, ", and any in time that was not sampled");
}

static void say_noise(const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    output_text(words->output, "there are too few samples or too much noise");
    if (comparison->unseen < 1000)
        output_format(words->output, " to see a %s of %.0f%s",
                      comparison->options.by_shares ? "growth" : "slowdown", comparison->unseen,
                      growth_unit(comparison));
    output_text(words->output, "; record more or longer runs");
    if (!comparison->trial->varies_alike)
        output_text(words->output, ", or give compare a higher --max-time");
}

static void say_doubt(const struct wording *words) {
    static const char *const reasons[] = {
        [OBSTACLE_FILTERED] = "was filtered and the other side was not; give that filter here too",
        [OBSTACLE_NOTHING_KEPT] =
            "has no sample that passes the filters; see whether a name has changed",
        [OBSTACLE_TOO_LONG] = "took longer than --max-time; raise that, or shorten the run",
        [OBSTACLE_INTERRUPTED] = "was interrupted; compare again"};
    const struct comparison *comparison = words->comparison;
    const char *side = comparison->doubted_side == SIDE_BASE ? "base" : "new";
    output_text(words->output, "Cannot tell: ");
    if (comparison->obstacle == OBSTACLE_NOISE)
        say_noise(words);
    else if (comparison->obstacle == OBSTACLE_MACHINES)
        output_text(
            words->output,
            "the sides ran on different kinds of machine; record both on one, or use --shares");
    else if (comparison->obstacle == OBSTACLE_DOUBT && comparison->doubt == DOUBT_FAILED)
        output_format(words->output,
                      "a %s run failed with status %" PRIu32
                      "; make the command succeed, and record it again",
                      side, comparison->ledger.sides->faults[comparison->doubted_side].status);
    else if (comparison->obstacle == OBSTACLE_DOUBT)
        output_format(words->output, "a %s run %s; %s", side,
                      doubt_descriptions[comparison->doubt].of_run,
                      doubt_descriptions[comparison->doubt].cure);
    else
        output_format(words->output, "a %s run %s", side, reasons[comparison->obstacle]);
}

void say_verdict(const struct wording *words) {
    if (words->comparison->verdict == VERDICT_UNKNOWN)
        say_doubt(words);
    else if (words->comparison->verdict == VERDICT_SLOWER)
        say_slower(words);
    else
        say_pass(words);
    output_char(words->output, '.');
}

void say_scope(const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    if (comparison->ledger.sides->event) {
        output_text(words->output, "Event: ");
        words->name(words->output, comparison->ledger.sides->event);
        output_text(words->output, ". ");
    }
    for (enum side side = 0; side < SIDES; side++) {
        struct side_summary summary = summarise_side(comparison, side);
        output_format(words->output, "%s: %" PRIu64 " run%s, ", side == SIDE_BASE ? "Base" : "New",
                      summary.runs, plural(summary.runs));
        if (comparison->trial->is_exact)
            output_text(words->output, "counted exactly. ");
        else
            output_format(words->output, "%" PRIu64 " sample%s. ", summary.samples,
                          plural(summary.samples));
    }
    output_text(words->output,
                comparison->options.by_shares
                    ? "Figures are percentages of each side's total, with 95% intervals."
                    : "Costs are for one run. Changes are percentages of the base's cost, with 99% "
                      "intervals.");
}

void say_unnamed(const struct wording *words) {
    const struct cause *unnamed = &words->comparison->unnamed;
    output_text(words->output, "Code without names grew, ");
    say_before_and_after(words, unnamed->cost);
    output_text(words->output, ", most of all in ");
    words->name(words->output, unnamed->unnamed_object);
    output_text(words->output, ". Keep its symbols or install its debug package to see where.");
}

static void say_detail(const struct wording *words, const char *before, const char *name) {
    if (!name)
        return;
    output_text(words->output, before);
    say_function(words, name);
}

void say_cause(const struct wording *words, const struct cause *cause, const char *indent) {
    static const char *const kinds[] = {
        [CAUSE_OWN] = "",
        [CAUSE_WITH_CALLEES] = ", spread over what it calls",
        [CAUSE_KERNEL] = ", system time that could not be sampled",
        [CAUSE_UNSAMPLED] =
            ", as in threads or processes that end before their first sample; raise -F",
        [CAUSE_WAITING] = ", time asleep, blocked or with fewer threads at work"};
    const struct comparison *comparison = words->comparison;
    say_function(words, cause->name);
    output_text(words->output, ": ");
    say_before_and_after(words, cause->cost);
    say_wait(words, cause);
    output_format(words->output, " (%+.1f%s)%s",
                  cause->kind == CAUSE_WAITING
                      ? 100 * cause->cost.change / fmax(1, comparison->elapsed.base)
                      : percent_of_base(comparison, cause->cost.change),
                  growth_unit(comparison), cause->wait ? "" : kinds[cause->kind]);
    say_detail(words, ", in place of ", cause->former_name);
    say_detail(words, ", in code without names of ", cause->unnamed_object);
    char *line = cause->file ? format_text("%s:%" PRIu32, cause->file, cause->line) : NULL;
    say_detail(words, ", most at ", line);
    free(line);
    for (const struct caller_chain *chain = cause->chains;
         chain < cause->chains + cause->chain_count; chain++) {
        output_format(words->output, "\n%s", indent);
        say_gain(words, chain->change);
        for (unsigned i = 0; i < chain->depth; i++)
            say_detail(words, i ? " \u2190 " : " from ", chain->callers[i]);
    }
}

void say_move(const struct wording *words, const struct move *move) {
    static const char *const phrases[][3] = {
        [MOVE_RENAMED] = {"", " is now ", ""},
        [MOVE_INLINED] = {"", " is inlined into ", ""},
        [MOVE_OUTLINED] = {"part of ", " is now a call to ", ""},
        [MOVE_SHIFTED] = {"", " lost what ", " gained"},
        [MOVE_WITHIN] = {"", " costs no more, though ", " does"}};
    const struct ledger *ledger = &words->comparison->ledger;
    say_detail(words, phrases[move->kind][0], ledger_name(ledger, move->from));
    say_detail(words, phrases[move->kind][1], ledger_name(ledger, move->to));
    output_format(words->output, "%s: ", phrases[move->kind][2]);
    say_cost(words, move->cost);
}

char *plain_words(const struct comparison *comparison, void (*say)(const struct wording *)) {
    struct output text = {0};
    say(&(struct wording){comparison, &text, output_text});
    output_char(&text, 0);
    return text.buffer;
}

static void write_causes(const struct wording *words, const char *title, const cause_list *causes) {
    output_text(words->output, causes->count ? title : "");
    vector_each (cause, causes) {
        output_text(words->output, "  ");
        say_cause(words, cause, "      ");
        output_char(words->output, '\n');
    }
}

void write_findings(const struct comparison *comparison, struct output *output) {
    struct wording words = {comparison, output, output_text};
    write_causes(&words, "\nCauses\n", &comparison->causes);
    if (comparison->unnamed.unnamed_object) {
        output_char(output, '\n');
        say_unnamed(&words);
        output_char(output, '\n');
    }
    write_causes(&words, "\nAccepted\n", &comparison->accepted);
    for (size_t i = 0; i < comparison->moves.count && i < MOST_MOVES_SHOWN; i++) {
        output_text(output, i ? "  " : "\nMoved\n  ");
        say_move(&words, &comparison->moves.items[i]);
        output_char(output, '\n');
    }
    if (comparison->moves.count > MOST_MOVES_SHOWN)
        output_format(output, "  and %zu smaller moves\n",
                      comparison->moves.count - MOST_MOVES_SHOWN);
}
