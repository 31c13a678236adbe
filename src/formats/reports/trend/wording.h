/* What the formats of a trend say alike. */
#pragma once

#include "formats/reports/diff/wording.h"
#include "gate/trend/trend.h"

/* Each is one line without its end. The words need no comparison. */
void say_trend(const struct trend *trend, const struct wording *words);
void say_finding(const struct trend *trend, const struct finding *finding,
                 const struct wording *words);
void say_trend_scope(const struct trend *trend, const struct wording *words);

/* What say_trend, or say_finding, says as plain text. Release with free(). */
char *trend_sentence(const struct trend *trend);
char *finding_sentence(const struct trend *trend, const struct finding *finding);

static inline struct scale scale_of_trend(const struct trend *trend) {
    const struct history *history = trend->history;
    return scale_of_costs(&history->trial, history->costs.measures.cost.total->amount);
}

extern const char *const finding_words[];

/* The first few, if it found a slowdown. `review` may be NULL. */
void write_review_causes(const struct review *review, struct wording words, const char *start,
                         const char *indent);

trend_writer write_trend_stdio, write_trend_json;
