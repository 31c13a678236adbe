/* The hottest cache lines as a page draws them: which threads touch which bytes. */
#pragma once

#include "formats/format.h"
#include "formats/web/page_data.h"

/* The member "cacheLines". */
void page_data_line_pictures(struct page_data *data, const struct profile *profile,
                             const struct format_options *options);
