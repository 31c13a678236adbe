/*
 * The cost of each function in each run. Memory and time follow what the runs hold, and not the
 * number of runs times the number of functions.
 */
#pragma once

#include "aggregate/call_tree.h"
#include "gate/sides.h"

/* A function below this is tested as a part of its caller. */
#define LEAST_PERCENT_OF_A_PART 0.5

/* The samples of one stack in one run. */
struct posting {
    uint64_t run;
    uint32_t entry;
    uint32_t node, symbol_node; /* where it ends, with and without inlined frames */
};

struct function_place {
    function_id caller;  /* the heaviest one that can be blamed; or NOT_FOUND */
    bool has_one_caller; /* nearly all of its cost comes through that one */
    bool is_plumbing;  /* of the kernel or a standard library, so chains of callers leave it out */
    bool is_blameless; /* it has no name, only starts a thread, is a runtime's, or is an inlined
                          part of a standard library */
    bool is_of_system; /* in an object that is not the user's */
    uint32_t depth;    /* the least */
};

struct ledger {
    const struct sides *sides;
    struct naming naming;
    struct call_tree tree;           /* of all runs; the roots are commands */
    VECTOR(struct posting) postings; /* by run */
    function_id *function_at;        /* by node; NOT_FOUND for commands */
    struct function_place *places;   /* by function */
    function_id rest; /* the id after the last function's: what no function is charged with */
};

/* `sides` must outlive the ledger. */
void ledger_init(struct ledger *ledger, const struct sides *sides, struct naming_options options);
void ledger_deinit(struct ledger *ledger);

static inline const char *ledger_name(const struct ledger *ledger, function_id function) {
    return naming_text(&ledger->naming, ledger->naming.functions.items[function].name);
}

static inline struct weight posted_weight(const struct ledger *ledger,
                                          const struct posting *posting) {
    struct weight weight = ledger->sides->profile.entries.items[posting->entry].weight;
    uint64_t whole =
        weight.samples / ledger->sides->trial.runs.items[posting->run].counts_in_a_sample;
    weight.samples = whole ? whole : weight.samples > 0; /* with none, it would have no error */
    return weight;
}

/* What a posting adds to the change of the mean cost. */
double posted_change(const struct ledger *ledger, const struct posting *posting);

/*
 * A charging says, by function, which function its frames are charged to: itself, one that took its
 * place, or NOT_FOUND for whatever its caller's go to. Release it with free().
 */
function_id *charge_to_selves(const struct ledger *ledger);
/* By node: the function that is charged there, or ledger.rest. Release with free(). */
function_id *charged_at_nodes(const struct ledger *ledger, const function_id *charging);

struct account {
    struct cost_tally own;   /* of stacks that end in it */
    struct cost_tally self;  /* likewise, with inlined code given to its symbol */
    struct cost_tally total; /* of stacks that have it */
};

/* By function, with ledger.rest. `counted` is by posting, or NULL for all. Release with free(). */
struct account *ledger_accounts(const struct ledger *ledger, const function_id *charging,
                                const bool *counted);
/* By run, the cost of the counted postings. Release with free(). */
struct cost *ledger_costs(const struct ledger *ledger, const bool *counted);
