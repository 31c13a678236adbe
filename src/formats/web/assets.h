/* The files beside this one, as terminated text. */
#pragma once

extern const char flame_css[], flame_js[], svg_js[], page_html[], page_css[], page_js[];
