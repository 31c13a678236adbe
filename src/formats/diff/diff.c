#include "formats/diff/diff.h"

const struct diff_format diff_formats[] = {
    {"stdio", ".txt", write_diff_stdio},      {"markdown", ".md", write_diff_markdown},
    {"json", ".json", write_diff_json},       {"junit", ".xml", write_diff_junit},
    {"folded", ".folded", write_diff_folded}, {"svg", ".svg", write_diff_svg},
    {"html", ".html", write_diff_html},       {0}};
