/* The steps and the drift in a series of noisy values. docs/trend.md has the method. */
#pragma once

#include "base/table.h"

enum { SHORTEST_LEVEL = 3 };

struct step {
    uint64_t at; /* the first value of the new level */
    double size;
    double strength; /* in standard errors; 0 for a break */
};

/* Values rise evenly from `first` to `last`, and are level before and after. */
struct drift {
    size_t first, last;
    double rise; /* 0 if there is none */
};

struct course {
    VECTOR(struct step) steps; /* in order */
    struct drift drift;
    double *fit;    /* the values without their noise */
    double noise;   /* from one value to the next */
    double net;     /* from the first values to the last */
    double scatter; /* around the fit, which slow moods add to */
};

struct course_options {
    const bool *is_break; /* by value: a level may begin here for another reason */
    double least_step, least_drift;
    double strength; /* that either must have */
};

/* Zeroed is empty. It can be fitted again and again. */
void fit_course(struct course *course, const double *values, size_t count,
                const struct course_options *options);
void course_deinit(struct course *course);

/* What the drift has added by then. */
double drifted(struct drift drift, double at);
/* From the differences of neighbours, which steps and drifts hardly touch. */
double noise_of(const double *values, size_t count);
/* Sorts the values. 0 if there are none. */
double median_of(double *values, size_t count);
