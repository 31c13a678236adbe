/* The colours of flame graphs, as 0xRRGGBB. Dark text can be read on each. */
#pragma once

#include "aggregate/labels.h"
#include "writer/json.h"

enum frame_kind { FRAME_USER, FRAME_INLINED, FRAME_KERNEL, FRAME_JIT, FRAME_WAIT, FRAME_COMMAND };

struct legend_entry {
    const char *text; /* NULL ends a list */
    uint32_t colour;
};

extern const struct legend_entry kind_legend[], change_legend[];

enum frame_kind kind_of_label(const struct labels *labels, label_id label);
uint32_t label_colour(const struct labels *labels, label_id label);
/* For a change of so many percent of the base's cost. */
uint32_t change_colour(double points);

/* The members "legend" and, for a comparison, "ramp": each colour with the change that it takes. */
void write_colours(struct json *json, bool of_comparison);
