/* The attributes of one element, as libxml2's stream parser gives them, read with their types. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

/* A getter gives 0 for an absent attribute, and for a bad one, whose name `bad` then holds. */
struct attributes {
    const unsigned char **fields; /* five for each attribute */
    int count;
    const char *bad;
};

struct bytes attribute_bytes(const struct attributes *attributes, const char *name);
/* Decimal, or hex after 0x. */
uint64_t attribute_number(struct attributes *attributes, const char *name, uint64_t most);
/* Undoes \xNN. */
string_id attribute_text(struct attributes *attributes, const char *name, struct interner *strings);
/* A bit for each of the words, which are from a list that ends with NULL. */
uint32_t attribute_flags(struct attributes *attributes, const char *name, const char *const *words);
/* The place of its one word in the list. It must be there. */
uint32_t attribute_choice(struct attributes *attributes, const char *name,
                          const char *const *words);

/* The next of some words parted by spaces; empty at the end. */
struct bytes next_word(struct cursor *words);
bool parse_number(struct bytes word, uint64_t *number);
