#include "formats/reports/diff/wording.h"

#include <inttypes.h>
#include <math.h>

enum { BRIEF_LINES = 5 };

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void say_function(const struct wording *words, const char *name) {
    char *brief = brief_name(name);
    words->name(words->output, brief);
    free(brief);
}

void say_amount(struct output *output, struct scale scale, double cost) {
    output_text(output, amount_in(scale, fmax(0, cost)).text);
}

static bool is_of_shares(const struct comparison *comparison) {
    return comparison->trial.sides->by_shares;
}

static void say_cost(const struct wording *words, double cost) {
    say_amount(words->output, scale_of_comparison(words->comparison), cost);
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
    if (words->comparison->trial.sides->by_shares)
        output_format(words->output, "%.1f points", change);
    else
        say_cost(words, change);
}

static const char *growth_unit(const struct comparison *comparison) {
    return comparison->trial.sides->by_shares ? " points" : "%";
}

/* Adding zero turns -0.0 into 0.0. */
static double rounded(double number, int decimals) {
    return round(number * pow(10, decimals)) / pow(10, decimals) + 0.0;
}

static void say_runs(const struct wording *words) {
    const struct trial *trial = &words->comparison->trial;
    uint64_t base = trial->sums[SIDE_BASE].run.count, next = trial->sums[SIDE_NEW].run.count;
    if (base == next)
        output_format(words->output, " in %" PRIu64 " run%s a side", base, plural(base));
    else
        output_format(words->output, " in %" PRIu64 " run%s against %" PRIu64, next, plural(next),
                      base);
}

/* With `sign` at -1 it is a loss, and at 0 a change with its sign. */
static void say_growth(const struct wording *words, int sign) {
    const struct comparison *comparison = words->comparison;
    struct growth growth = comparison->verdict.growth;
    if (sign < 0)
        growth = (struct growth){-growth.amount, -growth.high, -growth.low};
    int decimals = fmax(fabs(growth.low), fabs(growth.high)) < 1 ? 2 : 1;
    output_format(words->output, sign ? "%.*f%s (%.*f to %.*f)%s" : "%+.*f%s (%+.*f to %+.*f)%s",
                  decimals, rounded(growth.amount, decimals), growth_unit(comparison), decimals,
                  rounded(growth.low, decimals), decimals, rounded(growth.high, decimals),
                  is_of_shares(comparison)            ? " of share"
                  : comparison->verdict.is_of_elapsed ? " of elapsed time"
                                                      : "");
    say_runs(words);
}

static void say_slower(const struct wording *words) {
    const struct explanation *found = &words->comparison->explanation;
    const struct cause *first = found->causes.count ? found->causes.items : NULL;
    output_text(words->output, "Slower by ");
    say_growth(words, 1);
    if (found->unnamed.unnamed_object &&
        (!first || found->unnamed.cost.change > first->cost.change)) {
        output_text(words->output, ": in code without names, of ");
        words->name(words->output, found->unnamed.unnamed_object);
    } else if (first) {
        output_text(words->output, ": ");
        say_function(words, first->name);
        output_text(words->output, " went from ");
        say_cost(words, first->cost.mean[SIDE_BASE]);
        output_text(words->output, " to ");
        say_cost(words, first->cost.mean[SIDE_NEW]);
        say_wait(words, first);
    } else {
        output_text(words->output, ": no one function stands out");
    }
}

static void say_pass(const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    const struct verdict *verdict = &comparison->verdict;
    struct output *output = words->output;
    double limit = comparison->options.limits.fail_above;
    const char *apart =
        comparison->explanation.accepted.count ? " apart from what is accepted" : "";
    if (verdict->outcome == VERDICT_FASTER) {
        output_text(output, "Faster by ");
        say_growth(words, -1);
        output_text(output, apart);
    } else if (is_of_shares(comparison)) {
        output_format(output, "No share grew%s", apart);
        if (limit)
            output_format(output, " by more than %g points", limit);
        say_runs(words);
    } else {
        if (verdict->growth.low > 0)
            output_format(output, "Within the limit of %g%%%s: ", limit, apart);
        else
            output_format(output, "No slower%s: ", apart);
        say_growth(words, 0);
    }
    if (verdict->unseen > 0 && verdict->growth.low <= 0) {
        output_format(output, "; a %s of up to %.1f%s%s could have been missed",
                      is_of_shares(comparison) ? "growth" : "slowdown",
                      ceil(verdict->unseen * 10 - 1e-6) / 10, growth_unit(comparison),
                      verdict->unseen <= fmax(verdict->growth.high, 0) ||
                              !comparison->costs.measures.elapsed.total
                          ? ""
                      : verdict->is_of_elapsed ? " of CPU time"
                                               : " of elapsed time");
    }
    if (comparison->trial.sums->run.flags & RUN_SERVER)
        output_text(output, "; that is the server's CPU time");
    if (!is_of_shares(comparison) && !comparison->trial.has_usage &&
        follows_cpu_time(comparison->trial.sides->kind))
        output_text(output, "; time that was not sampled is not judged");
}

/* Both commands on one core meet the same machine, which suits those that only compute. */
static bool would_suit_one_core(const struct trial *trial) {
    const struct run_sums *base = &trial->sums[SIDE_BASE];
    struct run_usage usage = base->run.usage;
    return trial->design.is_paired && trial->has_usage && !mostly_waits(base) &&
           !(base->run.flags & (RUN_TOGETHER | RUN_SERVER)) &&
           (double)(usage.user + usage.system) <
               MOST_SAMPLED * (double)(usage.elapsed - usage.cpu_wait);
}

static void say_noise(const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    const struct verdict *verdict = &comparison->verdict;
    struct limits limits = comparison->options.limits;
    struct output *output = words->output;
    if (is_of_shares(comparison) || !verdict->base) {
        output_text(output, "there are too few samples");
        say_runs(words);
    } else if (!freedom_of(&comparison->trial.design) &&
               comparison->trial.design.noise == NOISE_OF_TIME) {
        output_format(output, "%+.1f%%%s", rounded(verdict->growth.amount, 1),
                      verdict->is_of_elapsed ? " of elapsed time" : "");
        say_runs(words);
        output_text(output, ", which cannot show how runs vary");
    } else {
        say_growth(words, 0);
        if (limits.is_gate && verdict->growth.amount > limits.fail_above)
            output_format(output, " is above the limit of %g%%, but may be noise",
                          limits.fail_above);
        else
            output_format(output, " does not rule out a slowdown of %g%%", limits.pass_below);
    }
    output_text(output, !comparison->trial.design.is_paired ? "; record more or longer runs"
                        : would_suit_one_core(&comparison->trial)
                            ? "; try --together, or a higher --max-time"
                            : "; give compare more runs, or a higher --max-time");
}

static void say_obstruction(const struct wording *words) {
    static const char *const reasons[] = {
        [OBSTACLE_FILTERED] = "was filtered and the other side was not; give that filter here too",
        [OBSTACLE_NOTHING_KEPT] =
            "has no sample that passes the filters; see whether a name has changed",
        [OBSTACLE_MACHINES] =
            "the sides ran on different kinds of machine; record both on one, or use --shares",
        [OBSTACLE_WAITS] =
            "a command mostly waits, or waits longer; leave out --together to judge that"};
    struct obstruction why = words->comparison->obstruction;
    struct output *output = words->output;
    output_text(output, "Cannot tell: ");
    if (why.obstacle == OBSTACLE_NOISE) {
        say_noise(words);
        return;
    }
    if (why.obstacle == OBSTACLE_WAITS && words->comparison->trial.sums->run.flags & RUN_SERVER) {
        output_text(output, "the server's CPU time passes, but its load takes longer; to judge "
                            "that, compare two commands that start it and load it");
        return;
    }
    if (why.obstacle < OBSTACLE_MACHINES)
        output_format(output, "a %s run ", why.side == SIDE_BASE ? "base" : "new");
    if (why.obstacle != OBSTACLE_DOUBT) {
        output_text(output, reasons[why.obstacle]);
        return;
    }
    output_text(output, doubt_descriptions[why.doubt].of_run);
    if (why.doubt == DOUBT_FAILED)
        output_format(output, " with status %" PRIu32,
                      words->comparison->trial.sums[why.side].run.status);
    output_format(output, "; %s", doubt_descriptions[why.doubt].cure);
}

void say_verdict(const struct wording *words) {
    if (words->comparison->verdict.outcome == VERDICT_UNKNOWN)
        say_obstruction(words);
    else if (words->comparison->verdict.outcome == VERDICT_SLOWER)
        say_slower(words);
    else
        say_pass(words);
    output_char(words->output, '.');
}

void say_scope(const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    if (comparison->trial.sides->event) {
        output_text(words->output, "Event: ");
        words->name(words->output, comparison->trial.sides->event);
        output_text(words->output, ". ");
    }
    for (enum side side = 0; side < SIDES; side++) {
        struct side_summary summary = summarise_side(comparison, side);
        output_format(words->output, "%s: %" PRIu64 " run%s, ", side == SIDE_BASE ? "Base" : "New",
                      summary.runs, plural(summary.runs));
        if (comparison->trial.design.noise == NOISE_NONE)
            output_text(words->output, "counted exactly. ");
        else
            output_format(words->output, "%" PRIu64 " sample%s. ", summary.samples,
                          plural(summary.samples));
    }
    output_text(words->output,
                is_of_shares(comparison)
                    ? "Figures are percentages of each side's total, with 95% intervals."
                    : "Costs are for one run, and percentages are of a whole base run, with 99% "
                      "intervals.");
    if (comparison->verdict.is_of_parts)
        output_text(words->output, " The total is too noisy, so the change is that of the "
                                   "functions that changed.");
}

void say_unnamed(const struct wording *words) {
    const struct cause *unnamed = &words->comparison->explanation.unnamed;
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
        [CAUSE_ALIKE] = "; all under it grew alike, so it may be doing the same thing more often",
        [CAUSE_KERNEL] = ", system time that could not be sampled",
        [CAUSE_UNSAMPLED] =
            ", as in threads or processes that end before their first sample; raise -F",
        [CAUSE_WAITING] = ", time asleep, blocked or with fewer threads at work"};
    const struct comparison *comparison = words->comparison;
    say_function(words, cause->name);
    output_text(words->output, ": ");
    say_before_and_after(words, cause->cost);
    say_wait(words, cause);
    if (is_of_shares(comparison))
        output_format(words->output, ", %+.1f points", cause->cost.change);
    else
        output_format(words->output, ", which adds %.1f%% to %s",
                      100 * cause->cost.change /
                          fmax(1, base_cost(comparison, cause->kind == CAUSE_WAITING)),
                      cause->kind == CAUSE_WAITING ? "the elapsed time" : "a run");
    output_text(words->output, cause->wait ? "" : kinds[cause->kind]);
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
    const struct cost_tree *tree = words->comparison->trial.tree;
    say_detail(words, phrases[move->kind][0], function_name(tree, move->from));
    say_detail(words, phrases[move->kind][1], function_name(tree, move->to));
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
    write_causes(&words, "\nCauses\n", &comparison->explanation.causes);
    if (comparison->explanation.unnamed.unnamed_object) {
        output_char(output, '\n');
        say_unnamed(&words);
        output_char(output, '\n');
    }
    write_causes(&words, "\nAccepted\n", &comparison->explanation.accepted);
    for (size_t i = 0; i < comparison->explanation.moves.count && i < MOST_MOVES_SHOWN; i++) {
        output_text(output, i ? "  " : "\nMoved\n  ");
        say_move(&words, &comparison->explanation.moves.items[i]);
        output_char(output, '\n');
    }
    if (comparison->explanation.moves.count > MOST_MOVES_SHOWN)
        output_format(output, "  and %zu smaller moves\n",
                      comparison->explanation.moves.count - MOST_MOVES_SHOWN);
}

/* False once there is no room for another line. */
static bool start_line(const struct wording *words, const char *start, size_t *lines) {
    output_text(words->output, ++*lines <= BRIEF_LINES ? start : "");
    return *lines <= BRIEF_LINES;
}

static void say_change(const struct wording *words, const char *title, const char *name,
                       struct estimate cost) {
    say_detail(words, title, name);
    output_text(words->output, ", ");
    say_before_and_after(words, cost);
    output_char(words->output, '\n');
}

void say_in_brief(const struct wording *words, const char *start) {
    const struct comparison *comparison = words->comparison;
    const struct explanation *found = &comparison->explanation;
    double least = NEGLIGIBLE * base_cost(comparison, false) / 100;
    size_t lines = 0;
    vector_each (cause, &found->accepted)
        if (start_line(words, start, &lines))
            say_change(words, "Accepted: ", cause->name, cause->cost);
    vector_each (cause, &found->causes)
        if (cause->cost.change >= least && start_line(words, start, &lines))
            say_change(words, "Grew: ", cause->name, cause->cost);
    vector_each (change, &found->changes)
        if ((change->kind == CHANGED_UP || change->kind == CHANGED_DOWN) &&
            fabs(change->own.change) >= least && start_line(words, start, &lines))
            say_change(words, change->kind == CHANGED_UP ? "Grew: " : "Shrank: ",
                       function_name(comparison->trial.tree, change->function), change->own);
    vector_each (move, &found->moves) {
        if (move->cost < least || !start_line(words, start, &lines))
            continue;
        output_text(words->output, "Moved: ");
        say_move(words, move);
        output_char(words->output, '\n');
    }
    if (lines > BRIEF_LINES)
        output_format(words->output, "%sand %zu more; --top lists them\n", start,
                      lines - BRIEF_LINES);
}
