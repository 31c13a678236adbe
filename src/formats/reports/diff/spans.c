/* Users' text in Markdown. */
#include <ctype.h>

#include "formats/reports/diff/wording.h"

enum { WIDEST_NAME = 200 };

/* A code span, in which nothing is markup, a link or a mention. Its fence outruns any inside. */
void write_span(struct output *output, const char *text, bool in_table) {
    size_t longest = 0, length = text_prefix(text, WIDEST_NAME);
    for (size_t at = 0, run = 0; at < length; at++) {
        run = text[at] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    output_repeat(output, '`', longest + 1);
    output_repeat(output, ' ', longest > 0);
    for (size_t at = 0; at < length; at++) {
        /* A table is split at bars before spans are read; "\|" would then unescape the bar. */
        if (in_table && text[at] == '|')
            output_text(output, at && text[at - 1] == '\\' ? " \\" : "\\");
        output_char(output, text[at]);
    }
    output_text(output, text[length] ? "\u2026" : "");
    output_repeat(output, ' ', longest > 0);
    output_repeat(output, '`', longest + 1);
}

void write_code(struct output *output, const char *text) {
    write_span(output, text, false);
}

void write_word_or_code(struct output *output, const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (length && text[length] == '_'))
        length++;
    bool is_word = length && !text[length] && length <= WIDEST_NAME;
    bool is_own = !strcmp(text, KERNEL_CAUSE_NAME) || !strcmp(text, UNSAMPLED_CAUSE_NAME) ||
                  !strcmp(text, WAITING_CAUSE_NAME);
    (is_word || is_own ? output_text : write_code)(output, text);
}
