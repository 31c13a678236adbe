/* When a page's samples were taken, and by which threads. */
#pragma once

#include "formats/reports/web/packed_tree.h"

struct page_events {
    const struct selection *selections;
    size_t count;
    const uint32_t *of_event; /* see selection_of_events */
};

/*
 * One line, with a script element of its own, so that the rest of a page does not depend on it.
 * Nothing if the profile has no times. `numbers` are those of page_data_tree.
 */
void write_page_times(const struct call_tree *tree, const uint32_t *numbers,
                      const struct profile *profile, struct page_events events,
                      const struct format_job *job);
