/* A trend for a comment in Markdown. */
#include "formats/reports/trend/wording.h"

/* The newest come first, since a comment may not have room for all. */
static void write_trend_markdown(const struct trend_job *job) {
    const struct trend *trend = job->trend;
    struct output text = {0};
    struct wording words = {NULL, &text, write_code};
    output_text(&text, "**");
    say_trend(trend, &(struct wording){NULL, &text, write_word_or_code});
    output_text(&text, "**\n\n");
    write_review_causes(trend->gate, words, "1. ", "   - ");
    for (size_t left = trend->findings.count; left; left--) {
        size_t kept = text.used;
        output_text(&text, "- ");
        say_finding(trend, &trend->findings.items[left - 1], &words);
        output_char(&text, '\n');
        write_review_causes(trend->findings.items[left - 1].review, words, "  - ", "    - ");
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

const struct format markdown_format = {"markdown", ".md", "a comparison for a pull request",
                                       .write_diff = write_diff_markdown,
                                       .write_trend = write_trend_markdown};
