/* The keys that --sort and --fields name. A new one is a row in one of the two tables. */
#pragma once

#include "aggregate/labels.h"

/* What a key's 64 bits hold, which says how it is ordered and written. */
enum key_kind {
    KEY_NAME,          /* an id in the labels' strings */
    KEY_NUMBERED_NAME, /* a number in the upper half, and such a name */
    KEY_CPU,
    KEY_TIME,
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
    ROW(LABELS, "labels", "label", "Labels", KEY_NAME, shown_labels(labels, context))              \
    ROW(TIME, "time", "", "Time", KEY_TIME, entry->time)                                           \
    ROW(PARENT, "parent", "", "Parent symbol", KEY_NAME, parent_of_stack[entry->stack])

#define KEYS_OF_FRAMES(ROW)                                                                        \
    ROW(DSO, "dso", "", "Shared Object", KEY_NAME, function->object)                               \
    ROW(SYM, "sym", "symbol", "Symbol", KEY_FUNCTION, symbol->function)                            \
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

/* Adds names to the labels' strings. `parent_of_stack` is needed only for that key. */
struct sample_keys keys_of_sample(key_set wanted, struct labels *labels, const struct entry *entry,
                                  const string_id *parent_of_stack);
/* Self goes to the symbol, but to the line of whatever is inlined there: the source. */
struct frame_keys keys_of_frame(key_set wanted, const struct labels *labels,
                                const struct label *symbol, const struct label *source);
/* By stack, the innermost function that matches the valid expression. Release with free(). */
string_id *find_parents(struct labels *labels, const char *pattern);

int compare_keys(const struct labels *labels, enum field field, uint64_t a, uint64_t b);
