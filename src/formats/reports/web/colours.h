/* The colours of flame graphs, as 0xRRGGBB. Dark text can be read on each. */
#pragma once

#include "aggregate/naming.h"
#include "writer/json.h"

enum frame_kind { FRAME_USER, FRAME_INLINED, FRAME_KERNEL, FRAME_JIT, FRAME_WAIT, FRAME_COMMAND };

struct legend_entry {
    const char *text; /* NULL ends a list */
    uint32_t colour;
};

extern const struct legend_entry kind_legend[], change_legend[];

enum frame_kind kind_of_name(const struct naming *naming, name_id name);
uint32_t name_colour(const struct naming *naming, name_id name);
/* For a change of so many percent of the base's cost. */
uint32_t change_colour(double points);

/* The members "legend" and, for a comparison, "ramp": each colour with the change that it takes. */
void write_colours(struct json *json, bool of_comparison);
