/* A trend for programs and for its page. schemas/profconv-trend-1.schema.json describes it. */
#pragma once

#include "formats/reports/trend/wording.h"

/* `top` is how many functions each of its comparisons lists. */
void write_trend_members(struct json *json, const struct trend *trend, size_t top);
void write_series(struct json *json, const char *name, const struct cost *costs, size_t count);
