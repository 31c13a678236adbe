/* XML written through libxml2 to an output, one element a line. For archives and JUnit reports. */
#pragma once

#include <libxml/xmlwriter.h>

#include "writer/output.h"

struct markup {
    xmlTextWriter *writer;
    struct output value; /* for building one attribute */
};

void markup_begin(struct markup *markup, struct output *output);
/* Closes the elements that are open. */
void markup_end(struct markup *markup);

void markup_open(struct markup *markup, const char *element);
void markup_close(struct markup *markup);
/* Both take printable text. */
void markup_attribute(struct markup *markup, const char *name, const char *text);
void markup_content(struct markup *markup, const char *text);
/* The attribute whose text has been written to `value`, which is then empty again. */
void markup_value(struct markup *markup, const char *name);
void markup_number(struct markup *markup, const char *name, uint64_t number);
