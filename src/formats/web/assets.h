/* The files of page/. */
#pragma once

#include "writer/output.h"

extern const char flame_css[], page_html[], page_css[];

/* The modules of the HTML page or of the SVG picture, as one script. */
void write_script(struct output *output, bool of_page);
