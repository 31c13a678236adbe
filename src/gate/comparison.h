/* Did a new build get slower than its base, and where? docs/diff.md has the rules. */
#pragma once

#include "gate/ledger.h"

struct comparison_options {
    struct naming_options naming;
    double threshold;   /* the growth that counts as slower: percent, or points of share */
    text_list accepted; /* patterns of functions whose growth is left out */
    bool by_shares;
    double known_growth; /* if set, causes are sought for this, whatever the total did */
};

enum verdict { VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER, VERDICT_UNKNOWN };

/* Why a verdict is unknown. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NOISE,
    OBSTACLE_DOUBT, /* about a run */
    OBSTACLE_FILTERED,
    OBSTACLE_NOTHING_KEPT,
    OBSTACLE_MACHINES,
    OBSTACLE_TOO_LONG,
    OBSTACLE_INTERRUPTED
};

/* In percent of the base's cost, or in points of share. */
struct growth {
    double amount, margin;
};

/* One kind of cost that is judged: the event's, or elapsed time. */
struct measure {
    double base;           /* its mean before */
    struct estimate total; /* less what is accepted */
    struct estimate moved; /* the sum of the parts that changed beyond their own noise */
    bool has_moved;
};

enum cause_kind {
    CAUSE_OWN,          /* a function's own code, with any unnamed code that it calls */
    CAUSE_WITH_CALLEES, /* and all that it calls, but for other causes */
    CAUSE_KERNEL,       /* CPU time that no sample covers, where system time has changed with it */
    CAUSE_UNSAMPLED,    /* the same, where it has not */
    CAUSE_WAITING       /* elapsed time that CPU time does not explain */
};

#define KERNEL_CAUSE_NAME "[kernel]"
#define UNSAMPLED_CAUSE_NAME "[unsampled]"
#define WAITING_CAUSE_NAME "[waiting]"

/*
 * Threads that do little of the work or none, and those that wait for others to end, wait longer
 * whenever a run is slower.
 */
enum remoteness { REMOTE_NOT, REMOTE_MINOR, REMOTE_IDLE, REMOTE_JOINING };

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

enum move_kind { MOVE_RENAMED, MOVE_INLINED, MOVE_OUTLINED, MOVE_SHIFTED, MOVE_WITHIN };

/* Cost that left one function for another; for MOVE_WITHIN, that came from elsewhere under `from`.
 */
struct move {
    enum move_kind kind;
    function_id from, to;
    double cost;
    double excess; /* of a pair: what `to` gained beyond that */
};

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
    struct estimate self, total;
    enum change_kind kind;
};

struct comparison {
    struct comparison_options options;
    struct ledger ledger;
    const struct trial *trial;
    bool counts_time; /* costs are nanoseconds */
    bool has_usage;   /* so CPU time that was not sampled, and elapsed time, count too */
    size_t tested;    /* functions that have enough samples to stand out */
    /* For a hint; for one estimate; and for any of the tested functions. */
    struct confidence lax, usual, strict;
    double base; /* the mean cost of a base run */

    function_id *charging; /* that undoes renaming and inlining; see ledger.h */
    bool *is_judged;       /* by posting: it is not accepted */
    VECTOR(struct move) moves;

    struct measure cost, elapsed;
    struct cause unsampled; /* CPU time that no sample covers */
    struct estimate waiting;
    struct comparison *of_waits; /* NULL unless waiting grew and was recorded */
    enum verdict verdict;
    enum obstacle obstacle;
    enum doubt doubt;
    enum side doubted_side;
    bool is_of_elapsed; /* `growth` is */
    struct growth growth;
    double unseen; /* the largest slowdown that may have been missed */

    cause_list causes, accepted;   /* by what they add */
    struct cause unnamed;          /* growth that no named function is above, if it has an object */
    VECTOR(struct change) changes; /* by size */
};

/* Each side must have a run. `sides` is settled here, and must outlive the comparison. */
void comparison_init(struct comparison *comparison, struct sides *sides,
                     const struct comparison_options *options);
void comparison_deinit(struct comparison *comparison);

/* Whether CPU time that was not sampled, and elapsed time, count for runs with these faults. */
bool counts_usage(const struct sides *sides, const struct side_faults *faults);
/* What its verdict would rest on. */
enum evidence evidence_of(const struct sides *sides, const struct side_faults *faults);
/* Sets the trial's scale. True if costs are then nanoseconds. */
bool settle_scale(struct sides *sides, bool has_usage);
bool is_accepted(const struct comparison_options *options, const char *name);

/* Makes the verdict unknown, for a reason that the runs do not show. */
void comparison_obstruct(struct comparison *comparison, enum obstacle obstacle, enum side side);

/*
 * For one who adds runs and compares again: may the verdict of look number `look`, from 1, stand?
 * A pass stands once no slowdown above `resolution` percent can have been missed.
 */
bool comparison_is_clear(const struct comparison *comparison, unsigned look, double resolution);

/* A cost as a percentage of the base's. */
static inline double percent_of_base(const struct comparison *comparison, double cost) {
    return comparison->base ? 100 * cost / comparison->base : 0;
}
