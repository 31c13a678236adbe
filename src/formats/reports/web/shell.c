#include "formats/reports/web/shell.h"

void write_said(struct json *json, const char *key, char *text) {
    char *printable = printable_copy(text ? text : "");
    if (*printable)
        json_text(json, key, printable);
    free(printable);
    free(text);
}

void write_findings_member(struct json *json, const struct comparison *comparison) {
    struct output findings = {0};
    write_findings(comparison, &findings);
    output_char(&findings, 0);
    json_text(json, "findings", findings.buffer);
    output_discard(&findings);
}

/* The process that has the most samples, and so not a shell that started it. Release with free().
 */
static char *program_of(const struct profile *profile) {
    const struct interner *strings = &profile->locations.strings;
    uint64_t *samples = allocate(strings->strings.count + 1, sizeof *samples);
    string_id best = 0;
    vector_each (entry, &profile->entries) {
        const uint32_t *values = profile->contexts.items[entry->context].values;
        string_id name = values[values[ATTRIBUTE_PROCESS] ? ATTRIBUTE_PROCESS : ATTRIBUTE_COMM];
        samples[name] += name ? entry->weight.samples : 0;
        if (samples[name] > samples[best] ||
            (samples[name] == samples[best] && compare_strings(strings, name, best) < 0))
            best = name;
    }
    free(samples);
    return printable_copy(best ? text_of(strings, best) : "Profile");
}

void begin_page(struct page_data *data, struct output *output, const struct naming *naming,
                const char *filters, enum script script) {
    char *program = program_of(naming->profile);
    output_text(output, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>");
    write_markup_text(output, program, strlen(program));
    output_format(output, " \u2013 profconv</title>\n<style>\n%s%s</style>\n%s", flame_css,
                  page_css, page_head);
    output_text(output, script == TREND_SCRIPT ? trend_html : page_html);
    page_data_begin(data, "data", output, &naming->strings);
    write_said(&data->json, "program", program);
    write_said(&data->json, "filters", copy_text(filters ? filters : ""));
}

void end_page(struct output *output, enum script script) {
    output_text(output, "<script>\n");
    write_script(output, script);
    output_text(output, "</script>\n");
}
