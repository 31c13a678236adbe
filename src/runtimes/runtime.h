/* What the recorder knows of a language's runtime. Each has a file, and a row in table.c. */
#pragma once

#include "binary/binary.h"
#include "runtimes/catalog.h"
#include "symbolize/symbolizer.h"

/* A file that a process has mapped as code. */
struct runtime_file {
    int32_t pid;
    const char *name;
    struct binary *binary; /* a runtime that keeps it sets this to NULL */
    uint64_t bias;         /* what loading added to its addresses */
    struct function_bounds text;
    struct catalog *catalog;
};

/* What is read of a thread just after its sample. Each runtime says what the words mean. */
typedef VECTOR(uint64_t) runtime_reading;

struct read_time {
    uint64_t now;
    bool is_prompt; /* the thread has given way to the reader, and so is as it was sampled */
};

enum read_result { READ_NEEDLESS, READ_MISSED, READ_DONE };
enum join_result { JOIN_NEEDLESS, JOIN_MISSED, JOIN_DONE };

typedef VECTOR(struct frame_address) frame_list;

/* A sample whose stack copy has been unwound. Frames are innermost first. */
struct stack_join {
    struct resolved_record *sample; /* only its `cut` may be changed */
    const struct frame_address *native;
    uint32_t depth;                 /* at least 1 */
    const runtime_reading *reading; /* NULL if there is none */
    struct registry *registry;
    frame_list *joined; /* starts empty; if it stays so, the native frames stand */
};

/* Reads a runtime from outside. `state` is one process's, and one thread at a time uses it. */
struct runtime_reader {
    enum language language; /* of the functions that it lists, or NO_LANGUAGE */
    bool reads_every_sample;
    bool reads_when_joining; /* so its state is of no use after an exec */
    /* Whether a file of this name is worth opening. */
    bool (*may_be_in)(const char *name);
    /* Returns a new state, or NULL. It must not use the catalog yet. */
    void *(*recognise)(struct runtime_file *file, struct notes *notes);
    /* The state of a forked child. May be NULL, if the runtime does not survive a fork. */
    void *(*fork)(const void *state, int32_t pid);
    /* Takes the workload's CPU, as soon after the sample as can be. */
    enum read_result (*read)(void *state, const struct record *sample, struct read_time time,
                             runtime_reading *reading);
    enum join_result (*join)(void *state, const struct stack_join *join);
    void (*release)(void *state, struct notes *notes);
    /* What is done at the end for a process that may not be read, and that in words. May be NULL.
     */
    void (*fall_back)(int32_t pid);
    const char *fallback;
};

typedef VECTOR(char *) leftover_list;

/* What a runtime needs in the workload's environment. */
struct runtime_variable {
    const char *name, *value, *label;
    bool writes_names; /* to files, which are of use only if the capture stores them */
    /* May be NULL. If it says no, and the runtime is used, the user is told `advice`, if any. */
    bool (*may_set)(void);
    const char *advice;
    /* Whether a mapping shows the runtime in use. Adds what `remove` is to be given at the end. */
    bool (*see)(const struct record *mapping, bool is_set, leftover_list *leftovers);
    void (*remove)(const char *leftover);
};

/* The first three fields of that. */
#define RUNTIME_VARIABLE(name, value) name, value, "profconv." name "=" value

/* Either part may be left zeroed. */
struct runtime {
    const char *name; /* as a sentence has it */
    struct runtime_reader reader;
    struct runtime_variable variable;
};

/* Ends with NULL. The first that recognises a file has it. */
extern const struct runtime *const runtime_table[];

static inline bool is_generated_code(const struct address_space *space, uint64_t address) {
    const struct mapping *mapping = address_space_find(space, address);
    return mapping && mapping->mapped->kind == OBJECT_JIT;
}
