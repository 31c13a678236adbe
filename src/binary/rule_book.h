/* How to unwind through one binary: from its tables, or else from its code. */
#pragma once

#include "binary/binary.h"
#include "unwind/code_walk.h"
#include "unwind/rule.h"

struct rule_book *rule_book_open(struct binary *binary);
void rule_book_close(struct rule_book *book);

/* A place in the code. With `is_return`, the offset is one before the return address. */
struct rule_query {
    const struct architecture *architecture;
    uint64_t offset;
    bool is_return;
};

/* From .eh_frame alone. Any threads may call this at once; the others use the binary. */
bool rule_book_find(const struct rule_book *book, struct rule_query query,
                    struct unwind_rule *rule);
/* For where that fails. */
bool rule_book_find_elsewhere(struct rule_book *book, struct rule_query query,
                              struct unwind_rule *rule);

/* From the stack pointer to the frame address, if the code shows that it is fixed; else 0. */
uint32_t rule_book_frame_size(struct rule_book *book, struct rule_query query);

/* What comes before a return address. */
struct call_site {
    struct code_reach
        reach;        /* in file offsets; open if the code does not say, and empty for no call */
    const char *stub; /* such as "memcpy@plt", if it calls one */
};

/* Release its ranges. */
struct call_site rule_book_call_site(struct rule_book *book, struct rule_query query);
