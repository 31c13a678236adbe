#include "formats/reports/web/assets.h"

#define FILE_TEXT(file) ".incbin \"src/formats/reports/web/page/" file "\"\n"
#define MODULE(name) FILE_TEXT(#name ".js")
#define EMBED(name, files)                                                                         \
    extern const char(name)[];                                                                     \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n" files       \
            ".byte 0\n.popsection")

EMBED(flame_css, FILE_TEXT("flame.css"));
EMBED(page_head, FILE_TEXT("head.html"));
EMBED(trend_html, FILE_TEXT("trend.html"));
EMBED(page_html, FILE_TEXT("page.html"));
EMBED(page_css, FILE_TEXT("page.css"));
/* Each module comes after those that it imports. */
// clang-format off
EMBED(flame_js, MODULE(text) MODULE(unpack) MODULE(tree) MODULE(search) MODULE(frames) MODULE(flame));
EMBED(svg_js, MODULE(svg));
EMBED(html_js, MODULE(dom) MODULE(address) MODULE(table));
EMBED(page_js, MODULE(weights) MODULE(report) MODULE(actions) MODULE(timeline) MODULE(flame_view)
               MODULE(functions_view) MODULE(source_view) MODULE(hierarchy_view)
               MODULE(tables_view) MODULE(page));
EMBED(trend_js, MODULE(chart) MODULE(trend));
// clang-format on

/* The modules share one scope, so their imports, which are one line each, fall away. */
static void write_modules(struct output *output, const char *line) {
    for (size_t length; (length = strcspn(line, "\n")) || *line;
         line += length + (line[length] != 0)) {
        size_t skipped = starts_with(line, "export ") ? strlen("export ") : 0;
        if (!starts_with(line, "import "))
            output_format(output, "%.*s\n", (int)(length - skipped), line + skipped);
    }
}

void write_script(struct output *output, enum script script) {
    output_text(output, "\"use strict\";\n");
    write_modules(output, flame_js);
    write_modules(output, script == SVG_SCRIPT ? svg_js : html_js);
    if (script != SVG_SCRIPT)
        write_modules(output, script == PAGE_SCRIPT ? page_js : trend_js);
}
