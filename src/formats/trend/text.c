/* A trend for a terminal, and for a comment in Markdown. */
#include "formats/trend/wording.h"

enum { MOST_CAUSES = 3 };

static void write_causes(const struct review *review, struct wording words, const char *start,
                         const char *indent) {
    words.comparison = review ? &review->comparison : NULL;
    for (size_t i = 0; review && review->comparison.verdict == VERDICT_SLOWER &&
                       i < review->comparison.causes.count && i < MOST_CAUSES;
         i++) {
        output_text(words.output, start);
        say_cause(&words, &review->comparison.causes.items[i], indent);
        output_char(words.output, '\n');
    }
}

void write_trend_stdio(const struct trend_job *job) {
    const struct trend *trend = job->trend;
    struct wording words = {NULL, job->output, output_text};
    say_trend(trend, &words);
    output_char(job->output, '\n');
    if (trend->gate)
        write_findings(&trend->gate->comparison, job->output);
    vector_each (finding, &trend->findings) {
        output_char(job->output, '\n');
        say_finding(trend, finding, &words);
        output_char(job->output, '\n');
        write_causes(finding->review, words, "  ", "      ");
    }
    output_text(job->output, "\n# ");
    say_trend_scope(trend, &words);
    output_char(job->output, '\n');
}

/* The newest come first, since a comment may not have room for all. */
void write_trend_markdown(const struct trend_job *job) {
    const struct trend *trend = job->trend;
    struct output text = {0};
    struct wording words = {NULL, &text, write_code};
    output_text(&text, "**");
    say_trend(trend, &(struct wording){NULL, &text, write_word_or_code});
    output_text(&text, "**\n\n");
    write_causes(trend->gate, words, "1. ", "   - ");
    for (size_t left = trend->findings.count; left; left--) {
        size_t kept = text.used;
        output_text(&text, "- ");
        say_finding(trend, &trend->findings.items[left - 1], &words);
        output_char(&text, '\n');
        write_causes(trend->findings.items[left - 1].review, words, "  - ", "    - ");
        if (text.used > LONGEST_COMMENT) {
            text.used = kept;
            output_format(&text, "- and %zu earlier ones, which the other formats have\n", left);
            break;
        }
    }
    output_char(&text, '\n');
    say_trend_scope(trend, &words);
    output_char(&text, '\n');
    output_bytes(job->output, text.buffer, text.used);
    output_discard(&text);
}
