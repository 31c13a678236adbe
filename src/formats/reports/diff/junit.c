/* A comparison as one test result, whose name is the same every time so that it has a history. */
#include "formats/reports/diff/wording.h"
#include "formats/xml/markup.h"

static void write_text_of(struct markup *markup, const char *element, const char *message,
                          struct output *text) {
    markup_open(markup, element);
    if (message)
        markup_attribute(markup, "message", message);
    output_char(text, 0);
    markup_content(markup, text->buffer);
    markup_close(markup);
    output_discard(text);
}

static void write_diff_junit(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    bool has_failed = comparison->verdict.outcome == VERDICT_SLOWER,
         is_unknown = comparison->verdict.outcome == VERDICT_UNKNOWN;
    char *verdict = plain_words(comparison, say_verdict);
    struct markup markup;
    markup_begin(&markup, job->output);
    markup_open(&markup, "testsuites");
    markup_open(&markup, "testsuite");
    markup_attribute(&markup, "name", "profconv");
    markup_number(&markup, "tests", 1);
    markup_number(&markup, "failures", has_failed);
    markup_number(&markup, "errors", is_unknown);
    markup_number(&markup, "skipped", 0);
    markup_open(&markup, "properties");
    markup_open(&markup, "property");
    markup_attribute(&markup, "name", "verdict");
    markup_attribute(&markup, "value", verdict);
    markup_close(&markup);
    markup_close(&markup);
    markup_open(&markup, "testcase");
    markup_attribute(&markup, "classname", "profconv.diff");
    markup_attribute(&markup, "name",
                     comparison->trial.sides->by_shares ? "no share grew" : "no slower");
    struct output text = {0};
    if (has_failed || is_unknown) {
        output_format(&text, "%s\n", verdict);
        write_findings(comparison, &text);
        write_text_of(&markup, has_failed ? "failure" : "error", verdict, &text);
    }
    write_diff_stdio(&(struct diff_job){comparison, &text, job->top, .lists_all = job->lists_all});
    write_text_of(&markup, "system-out", NULL, &text);
    markup_end(&markup);
    free(verdict);
}

const struct format junit_format = {"junit", ".xml", "a comparison as a test result",
                                    .write_diff = write_diff_junit};
