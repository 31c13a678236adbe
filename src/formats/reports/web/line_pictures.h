/* The hottest cache lines as a page draws them: which threads touch which bytes. */
#pragma once

#include "aggregate/c2c/cache_lines.h"
#include "formats/format.h"
#include "formats/reports/web/page_data.h"

/* The member "cacheLines". */
void page_data_line_pictures(struct page_data *data, const struct cache_lines *lines);
