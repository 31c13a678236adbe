/* A trend for a terminal. */
#include "formats/reports/trend/wording.h"

enum { SHOWN_CAUSES = 3 };

void write_review_causes(const struct review *review, struct wording words, const char *start,
                         const char *indent) {
    words.comparison = review ? &review->comparison : NULL;
    for (size_t i = 0; review && review->comparison.verdict.outcome == VERDICT_SLOWER &&
                       i < review->comparison.explanation.causes.count && i < SHOWN_CAUSES;
         i++) {
        output_text(words.output, start);
        say_cause(&words, &review->comparison.explanation.causes.items[i], indent);
        output_char(words.output, '\n');
    }
}

void write_trend_stdio(const struct trend_job *job) {
    const struct trend *trend = job->trend;
    struct wording words = {NULL, job->output, output_text};
    say_trend(trend, &words);
    output_char(job->output, '\n');
    if (trend->gate && trend->gate->comparison.verdict.outcome < VERDICT_UNKNOWN)
        say_in_brief(&(struct wording){&trend->gate->comparison, job->output, output_text}, "  ");
    else if (trend->gate)
        write_findings(&trend->gate->comparison, job->output);
    vector_each (finding, &trend->findings) {
        output_char(job->output, '\n');
        say_finding(trend, finding, &words);
        output_char(job->output, '\n');
        write_review_causes(finding->review, words, "  ", "      ");
    }
    output_text(job->output, "\n# ");
    say_trend_scope(trend, &words);
    output_char(job->output, '\n');
}
