/* The keys that --sort and --fields name. A new one is a row in one of the two tables. */
#pragma once

#include "aggregate/naming.h"

/* What a key's 64 bits hold, which says how it is ordered and written. */
enum key_kind {
    KEY_NAME,          /* an id in naming.strings */
    KEY_NUMBERED_NAME, /* a number in the upper half, and such a name */
    KEY_CPU,
    KEY_TIME,
    KEY_COUNT,
    KEY_FUNCTION,
    KEY_LINE, /* a line in the upper half, and its file */
    KEY_FILE
};

/*
 * A row has the key's name, another name, the column's title, the kind and the value. keys.c
 * evaluates that, with the arguments of keys_of_sample or keys_of_frame at hand.
 */
#define KEYS_OF_SAMPLES(ROW)                                                                       \
    ROW(COMM, "comm", "command", "Command", KEY_NAME, NAME(COMM))                                  \
    ROW(PID, "pid", "tid", "Pid:Command", KEY_NUMBERED_NAME, PAIR(NUMBER(TID), NAME(THREAD)))      \
    ROW(TGID, "tgid", "", "Tgid:Command", KEY_NUMBERED_NAME, PAIR(NUMBER(PID), NAME(PROCESS)))     \
    ROW(CPU, "cpu", "", "CPU", KEY_CPU, NUMBER(CPU))                                               \
    ROW(LABELS, "labels", "label", "Labels", KEY_NAME, shown_labels(naming, context))              \
    ROW(TIME, "time", "", "Time", KEY_TIME, entry->time)                                           \
    ROW(PARENT, "parent", "", "Parent symbol", KEY_NAME, sources->parent_of_stack[entry->stack])   \
    ROW(DSO_FROM, "dso_from", "", "Source Shared Object", KEY_NAME,                                \
        naming->functions.items[BRANCH_END(true)].object)                                          \
    ROW(DSO_TO, "dso_to", "", "Target Shared Object", KEY_NAME,                                    \
        naming->functions.items[BRANCH_END(false)].object)                                         \
    ROW(SYM_FROM, "symbol_from", "", "Source Symbol", KEY_FUNCTION, BRANCH_END(true))              \
    ROW(SYM_TO, "symbol_to", "", "Target Symbol", KEY_FUNCTION, BRANCH_END(false))                 \
    ROW(LATENCY, "local_weight", "", "Local Weight", KEY_COUNT, access->latency)                   \
    ROW(MEM, "mem", "", "Memory access", KEY_NAME, SOURCE(LEVEL))                                  \
    ROW(SNOOP, "snoop", "", "Snoop", KEY_NAME, SOURCE(SNOOP))                                      \
    ROW(TLB, "tlb", "", "TLB access", KEY_NAME, SOURCE(TLB))                                       \
    ROW(LOCKED, "locked", "", "Locked", KEY_NAME, SOURCE(LOCK))                                    \
    ROW(DATA, "symbol_daddr", "", "Data Symbol", KEY_NAME, shown_data(naming, access))             \
    LABEL_KEY(ROW, 0)                                                                              \
    LABEL_KEY(ROW, 1)                                                                              \
    LABEL_KEY(ROW, 2)                                                                              \
    LABEL_KEY(ROW, 3) LABEL_KEY(ROW, 4) LABEL_KEY(ROW, 5) LABEL_KEY(ROW, 6) LABEL_KEY(ROW, 7)

/* Any other name is that of a label: of a run, a sample, a branch, or a tracepoint's field. */
#define LABEL_KEY(ROW, n)                                                                          \
    ROW(LABEL_##n, "", "", "", KEY_NAME, shown_label(naming, context, sources->label_names[n].text))

enum { LABEL_KEYS = 8 };

struct label_name {
    char text[128];
};

#define KEYS_OF_FRAMES(ROW)                                                                        \
    ROW(DSO, "dso", "", "Shared Object", KEY_NAME, function->object)                               \
    ROW(SYM, "sym", "symbol", "Symbol", KEY_FUNCTION, symbol->function)                            \
    ROW(INNERMOST, "innermost", "", "Innermost Function", KEY_FUNCTION, source->function)          \
    ROW(SRCLINE, "srcline", "", "Source:Line", KEY_LINE, PAIR(source->line, source->file))         \
    ROW(SRCFILE, "srcfile", "", "Source File", KEY_FILE, source->file)

#define FIELD_CONSTANT(id, ...) FIELD_##id,
#define PLUS_ONE(...) +1 // NOLINT(bugprone-macro-parentheses): a term of a sum

/* The keys, and then the figures. */
enum field {
    KEYS_OF_SAMPLES(FIELD_CONSTANT) KEYS_OF_FRAMES(FIELD_CONSTANT) FIELD_CHILDREN,
    FIELD_OVERHEAD,
    FIELD_SAMPLES,
    FIELD_PERIOD,
    FIELDS
};

enum { SAMPLE_KEYS = 0 KEYS_OF_SAMPLES(PLUS_ONE), KEYS = FIELD_CHILDREN };

struct field_description {
    const char *name, *alias, *title;
    enum key_kind kind; /* of a key */
};

extern const struct field_description field_descriptions[FIELDS];

struct sample_keys {
    uint64_t values[SAMPLE_KEYS];
};

struct frame_keys {
    uint64_t values[KEYS - SAMPLE_KEYS];
};

/* A set of keys, with a bit for each. The others have the value 0. */
typedef uint64_t key_set;

static inline key_set keys_between(enum field first, enum field last) {
    return (2ULL << last) - (1ULL << first);
}

#define BRANCH_KEYS keys_between(FIELD_DSO_FROM, FIELD_SYM_TO)
#define MEMORY_KEYS keys_between(FIELD_LATENCY, FIELD_DATA)

/* Each is needed only for its keys. */
struct key_sources {
    string_id *parent_of_stack;
    const struct label_name *label_names;
};

/* Adds names to naming.strings. */
struct sample_keys keys_of_sample(key_set wanted, struct naming *naming, const struct entry *entry,
                                  const struct key_sources *sources);
/* Self goes to the symbol, but to the line of whatever is inlined there: the source. */
struct frame_keys keys_of_frame(key_set wanted, const struct naming *naming,
                                const struct frame_name *symbol, const struct frame_name *source);
/* By stack, the innermost function that matches the valid expression. Release with free(). */
string_id *find_parents(struct naming *naming, const char *pattern);

/* Whether any sample or run has a label of that name. */
bool has_label(const struct profile *profile, const char *name);

int compare_keys(const struct naming *naming, enum field field, uint64_t a, uint64_t b);
