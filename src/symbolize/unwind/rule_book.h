/* The unwind tables of one binary, reduced to rules as addresses are met. */
#pragma once

#include "symbolize/files/binary.h"

struct rule_book *rule_book_open(struct binary *binary);
void rule_book_close(struct rule_book *book);
/* The rule at a file offset, or NULL if the tables have none. It lives as long as the book. */
const struct unwind_rule *rule_book_find(struct rule_book *book, uint64_t offset);
/* A virtual address at or before this one where an instruction starts; 0 if the tables have none.
 */
uint64_t rule_book_boundary(struct rule_book *book, uint64_t address);
