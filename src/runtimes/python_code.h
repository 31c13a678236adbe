/* CPython's code objects in another process -> listed functions and lines. */
#pragma once

#include "runtimes/catalog.h"
#include "runtimes/python_layout.h"

struct line_range {
    uint64_t first; /* in code units */
    uint64_t line;
};

struct python_code {
    uint64_t address;
    uint64_t identity[4]; /* a freed object's address is soon used again */
    uint64_t met, read;   /* when it was first and last read */
    uint64_t seen;        /* when it was last on a stack */
    uint64_t function;    /* its listed address; 0 for one of the interpreter's own */
    uint64_t units;
    bool is_module;
    bool is_generated; /* as by exec(), whose next result may reuse every one of its addresses */
    VECTOR(struct line_range) lines;
};

/* Set the first three fields, and zero the rest. */
struct python_codes {
    int32_t pid;
    struct python_layout layout;
    struct catalog *catalog;
    TABLE(struct python_code) known;
};

void python_codes_deinit(struct python_codes *codes);

/* Valid until the next call. NULL if there is no code object there. */
const struct python_code *find_python_code(struct python_codes *codes, uint64_t address,
                                           uint64_t time);
/* 0 if it is not known. */
uint64_t line_of_instruction(const struct python_codes *codes, const struct python_code *code,
                             uint64_t instruction);

static inline uint64_t python_field(const struct python_layout *layout, const uint8_t *object,
                                    enum python_field field) {
    uint64_t value;
    memcpy(&value, object + layout->offsets[field], sizeof value);
    return value;
}
