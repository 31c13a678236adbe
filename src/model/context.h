/* What is known of a sample besides its stack. Merging, filtering and archives follow one table. */
#pragma once

#include "base/interner.h"
#include "model/waits.h"

/* A pid, tid or cpu that was not recorded. */
enum { NO_ID = -1 };

enum { MARKED = 2 }; /* the number 1 */

enum attribute_kind {
    HOLDS_THREAD_NAME, /* a string id */
    HOLDS_TEXT,        /* any other string id */
    HOLDS_TASK_ID,     /* a pid or tid, plus one */
    HOLDS_NUMBER,      /* any other number that differs between runs, plus one */
    HOLDS_MARK,        /* MARKED or 0 */
    HOLDS_WAIT,        /* an enum wait_kind, plus one */
    HOLDS_RUN          /* a run id */
};

/* Each row has its name in archives. Contexts are ordered by the rows, from the first. */
#define ATTRIBUTES(ROW)                                                                            \
    ROW(COMM, "comm", HOLDS_THREAD_NAME)       /* the thread's when sampled */                     \
    ROW(THREAD, "thread", HOLDS_THREAD_NAME)   /* its last */                                      \
    ROW(PROCESS, "process", HOLDS_THREAD_NAME) /* the last of its process's main thread */         \
    ROW(PID, "pid", HOLDS_TASK_ID)                                                                 \
    ROW(TID, "tid", HOLDS_TASK_ID)                                                                 \
    ROW(CPU, "cpu", HOLDS_NUMBER)                                                                  \
    ROW(CUT, "cut", HOLDS_MARK)       /* its stack does not reach the start of the thread */       \
    ROW(IDLE, "idle", HOLDS_MARK)     /* its thread hardly did anything but wait */                \
    ROW(WAIT, "wait", HOLDS_WAIT)     /* what its thread waited for, under `wall` */               \
    ROW(LABELS, "labels", HOLDS_TEXT) /* a line "KEY=VALUE" for each, in order */                  \
    ROW(RUN, "run", HOLDS_RUN)

#define ATTRIBUTE_CONSTANT(id, name, kind) ATTRIBUTE_##id,
enum attribute { ATTRIBUTES(ATTRIBUTE_CONSTANT) ATTRIBUTE_COUNT };

struct attribute_description {
    const char *name;
    enum attribute_kind kind;
};

extern const struct attribute_description attribute_descriptions[ATTRIBUTE_COUNT];

static inline bool holds_text(enum attribute_kind kind) {
    return kind <= HOLDS_TEXT;
}

/* 0 is an absent value, or the first run. */
struct context {
    uint32_t values[ATTRIBUTE_COUNT];
};

static inline uint32_t value_of_number(int32_t number) {
    return (uint32_t)number + 1;
}

/* NO_ID if it is absent. */
static inline int32_t context_number(const struct context *context, enum attribute attribute) {
    return (int32_t)(context->values[attribute] - 1);
}

static inline uint32_t value_of_wait(enum wait_kind kind) {
    return kind == NO_WAIT ? 0 : kind + 1;
}

static inline enum wait_kind wait_of_context(const struct context *context) {
    return context->values[ATTRIBUTE_WAIT] ? context->values[ATTRIBUTE_WAIT] - 1 : NO_WAIT;
}

/* The value of a key among lines "KEY=VALUE", up to the end of its line. Its text is NULL if
 * absent. */
struct string find_label(const char *lines, const char *key);
