/* The unwind rules of one binary. */
#pragma once

#include "binary/binary.h"
#include "unwind/rule.h"

struct rule_book *rule_book_open(struct binary *binary);
void rule_book_close(struct rule_book *book);

/*
 * Both look up a file offset. The first has only .eh_frame, and any threads may call it at once.
 * The second is for where that fails. It uses the binary, which takes one thread at a time.
 */
bool rule_book_find(const struct rule_book *book, const struct architecture *architecture,
                    uint64_t offset, struct unwind_rule *rule);
bool rule_book_find_elsewhere(struct rule_book *book, const struct architecture *architecture,
                              uint64_t offset, struct unwind_rule *rule);
/* The start of the function at a virtual address, by the tables; 0 if they have none. */
uint64_t rule_book_function(struct rule_book *book, const struct architecture *architecture,
                            uint64_t address);
