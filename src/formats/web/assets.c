#include "formats/web/assets.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name                   \
            ":\n.incbin \"src/formats/web/" file "\"\n.byte 0\n.popsection")

EMBED(flame_css, "flame.css");
EMBED(flame_js, "flame.js");
EMBED(svg_js, "svg.js");
EMBED(page_html, "page.html");
EMBED(page_css, "page.css");
EMBED(page_js, "page.js");
