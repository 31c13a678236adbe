/* A comparison as test results: a case for each listed function, failed if it regressed. */
#include "formats/diff/diff.h"
#include "formats/xml/markup.h"

static void write_case(const struct comparison *comparison, const struct change *change,
                       struct markup *markup) {
    markup_open(markup, "testcase");
    markup_attribute(markup, "classname", "profconv.diff");
    markup_attribute(markup, "name", comparison_name(comparison, change->function));
    if (change->verdict == VERDICT_REGRESSION || change->verdict == VERDICT_UNDECIDED) {
        markup_open(markup, change->verdict == VERDICT_REGRESSION ? "failure" : "skipped");
        output_text(&markup->value, change->verdict == VERDICT_REGRESSION
                                        ? "self "
                                        : "too few samples to tell: self ");
        write_estimate(change->self, &markup->value);
        markup_value(markup, "message");
        struct output details = {0};
        output_text(&details, "total ");
        write_estimate(change->total, &details);
        for (unsigned i = 0; i < change->culprit_count; i++) {
            output_char(&details, '\n');
            write_culprit(comparison, &change->culprits[i], output_text, &details);
        }
        output_char(&details, 0);
        markup_content(markup, details.buffer);
        output_discard(&details);
        markup_close(markup);
    }
    markup_close(markup);
}

static bool is_listed(const struct diff_job *job, const struct change *change) {
    return (size_t)(change - job->comparison->changes.items) < job->top ||
           change->verdict == VERDICT_REGRESSION || change->verdict == VERDICT_UNDECIDED;
}

void write_diff_junit(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    size_t cases = 0;
    vector_each (change, &comparison->changes)
        cases += is_listed(job, change);
    struct markup markup;
    markup_begin(&markup, job->output);
    markup_open(&markup, "testsuites");
    markup_open(&markup, "testsuite");
    markup_attribute(&markup, "name", "profconv diff");
    markup_number(&markup, "tests", cases);
    markup_number(&markup, "failures", comparison->verdicts[VERDICT_REGRESSION]);
    markup_number(&markup, "errors", 0);
    markup_number(&markup, "skipped", comparison->verdicts[VERDICT_UNDECIDED]);
    vector_each (change, &comparison->changes)
        if (is_listed(job, change))
            write_case(comparison, change, &markup);
    markup_open(&markup, "system-out");
    write_diff_outcome(comparison, &markup.value);
    output_char(&markup.value, ' ');
    write_diff_scope(comparison, &markup.value);
    output_char(&markup.value, 0);
    markup_content(&markup, markup.value.buffer);
    markup_end(&markup);
}
