/* The files of page/. */
#pragma once

#include "writer/output.h"

extern const char flame_css[], page_css[], page_head[], page_html[], trend_html[];

enum script { SVG_SCRIPT, PAGE_SCRIPT, TREND_SCRIPT };

/* Its modules, as one. */
void write_script(struct output *output, enum script script);
