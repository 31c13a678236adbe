/* Which functions account for a growth. This is worked out after the verdict, and from it. */
#pragma once

#include "gate/costs.h"

enum cause_kind {
    CAUSE_OWN,          /* a function's own code, with any unnamed code that it calls */
    CAUSE_WITH_CALLEES, /* and all that it calls, but for other causes */
    CAUSE_ALIKE,        /* the same, where all of that grew at one rate */
    CAUSE_KERNEL,       /* CPU time that no sample covers, where system time has changed with it */
    CAUSE_UNSAMPLED,    /* the same, where it has not */
    CAUSE_WAITING       /* elapsed time that CPU time does not explain */
};

/* Callers, the nearest first, and the growth that came through them. */
struct caller_chain {
    const char *callers[6];
    unsigned depth;
    double change;
};

/* Texts are printable, and NULL where unknown. */
struct cause {
    enum cause_kind kind;
    function_id function; /* NOT_FOUND for unsampled time and for waiting */
    const char *name, *former_name;
    struct estimate cost;
    const char *unnamed_object; /* where most of the growth is in code without names */
    const char *file;
    uint32_t line;
    const char *wait; /* such as "lock", if most of the growth is a wait of that kind */
    enum remoteness remoteness;
    struct caller_chain chains[3]; /* the largest first */
    unsigned chain_count;
};

typedef VECTOR(struct cause) cause_list;

enum change_kind {
    CHANGED_NOT,
    CHANGED_DOWN,
    CHANGED_UP,
    CHANGED_PLACE,
    CHANGED_ACCEPTED,
    CHANGED_CAUSE
};

struct change {
    function_id function;
    struct estimate own, self, total; /* see struct function_tally */
    enum change_kind kind;
};

struct explanation {
    cause_list causes, accepted;   /* by what they add */
    struct cause unnamed;          /* growth that no named function is above, if it has an object */
    move_list moves;               /* by size */
    VECTOR(struct change) changes; /* of every function that either side has; by size */
};

/* `verdict` is NULL where the runs cannot be judged, so that nothing is blamed. `limit` is
 * the least growth of a share that is a cause. */
struct explanation explain(const struct trial *trial, const struct costs *costs,
                           const struct verdict *verdict, double limit, text_list accepted);
void explanation_deinit(struct explanation *explanation);
