/* What every HTML page starts and ends with. */
#pragma once

#include "formats/reports/diff/wording.h"
#include "formats/reports/web/assets.h"
#include "formats/reports/web/page_data.h"

/* Leaves the data open, with the members "program" and "filters". The latter may be NULL. */
void begin_page(struct page_data *data, struct output *output, const struct naming *naming,
                const char *filters, enum script script);
void end_page(struct output *output, enum script script);

/* Makes the text printable, and frees it. Nothing is written for an empty one, or NULL. */
void write_said(struct json *json, const char *key, char *text);
/* The member "findings": the causes and moves, as lines of text. */
void write_findings_member(struct json *json, const struct comparison *comparison);
