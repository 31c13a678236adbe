/*
 * The units and entries of DWARF's .debug_info, as far as code is concerned. libdw cannot read
 * packages, nor tell a dropped function's lines from those that they overlap. No I/O.
 */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

enum dwarf_section {
    SECTION_INFO,
    SECTION_ABBREVIATIONS,
    SECTION_STRINGS,
    SECTION_STRING_OFFSETS,
    SECTION_RANGE_LISTS,
    SECTION_LINE_STRINGS,
    SECTION_ADDRESSES,
    SECTION_RANGES,
    DWARF_SECTIONS
};

/* Set the first three fields, and zero the rest. */
struct dwarf_file {
    struct bytes sections[DWARF_SECTIONS];
    bool swapped;
    struct dwarf_file *shared; /* dwz's file of what several have in common, or NULL */
    VECTOR(struct unit) units; /* by offset */
};

struct abbreviation {
    uint64_t code;
    struct cursor body;          /* from the tag on */
    struct entry_layout *layout; /* made of that at first use */
};

struct unit {
    uint64_t offset, first_entry, end; /* in SECTION_INFO */
    struct dwarf_file *file;
    const struct unit *skeleton; /* of a split unit; else NULL */
    uint8_t version, address_size, offset_size;
    bool has_code, is_open;
    uint64_t abbreviation_offset, split_id;
    /* Once it is open. */
    VECTOR(struct abbreviation) abbreviations; /* by code */
    uint64_t base_address, address_base, string_base, range_base;
};

/* A form of 0 is an absent attribute. */
struct dwarf_value {
    uint64_t number;
    const char *text; /* for DW_FORM_string */
    uint16_t form;
};

enum dwarf_attribute {
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_ORIGIN, /* the abstract one, or the declaration */
    AT_SIBLING,
    AT_LOW,
    AT_HIGH,
    AT_RANGES,
    AT_CALL_FILE,
    AT_CALL_LINE,
    AT_DECLARATION_LINE,
    AT_EXTERNAL,
    /* Of a unit. */
    AT_LANGUAGE,
    AT_LINE_TABLE,
    AT_FOLDER,
    AT_SPLIT_FILE,
    AT_SPLIT_ID,
    AT_ADDRESS_BASE,
    AT_STRING_BASE,
    AT_RANGE_BASE,
    DWARF_ATTRIBUTES
};

struct dwarf_entry {
    uint64_t tag;          /* 0 for the end of a list of children */
    uint64_t offset, next; /* its own, and that after it, where any children start */
    bool has_children;
    uint32_t present; /* a bit for each attribute; see entry_value */
    struct dwarf_value values[DWARF_ATTRIBUTES + 1];
};

/* Through all that is within an entry, but for the children of those that are not entered. */
struct entry_walk {
    uint64_t depth;
    bool enters; /* the entry that was read last; the walker sets it at each step */
};

/* Finds the units. */
void dwarf_file_open(struct dwarf_file *file);
void dwarf_file_close(struct dwarf_file *file);

/* Reads the unit's own entry. Any skeleton must be set before. False if it is malformed. */
bool unit_open(struct unit *unit, struct dwarf_entry *root);
/* Lets go of what unit_open took; it can be opened again. */
void unit_close(struct unit *unit);
/* False if the entry is malformed, or outside the open unit. */
bool read_dwarf_entry(const struct unit *unit, uint64_t offset, struct dwarf_entry *entry);
/* Reads the entry that a value refers to, and returns its unit, opened; or NULL. */
struct unit *follow_reference(struct unit *unit, struct dwarf_value value,
                              struct dwarf_entry *entry);

static inline struct entry_walk walk_within(const struct dwarf_entry *entry) {
    return (struct entry_walk){entry->has_children, true};
}

/* Replaces the entry with the next one. False at the end. */
bool walk_on(struct entry_walk *walk, const struct unit *unit, struct dwarf_entry *entry);

static inline struct dwarf_value entry_value(const struct dwarf_entry *entry,
                                             enum dwarf_attribute attribute) {
    return entry->present >> attribute & 1 ? entry->values[attribute] : (struct dwarf_value){0};
}

/* A section from an offset on. */
struct cursor section_at(const struct dwarf_file *file, enum dwarf_section section,
                         uint64_t offset);
/* A number of 1 to 8 bytes. */
uint64_t take_sized(struct cursor *cursor, unsigned size);
/* The contents of a unit of any section. `*offset_size` gets 4 or 8. */
struct cursor take_contribution(struct cursor *cursor, uint8_t *offset_size);
struct dwarf_value take_value(const struct unit *unit, struct cursor *cursor, uint64_t form);
/* NULL if it is absent, or no text. */
const char *value_text(const struct unit *unit, struct dwarf_value value);
uint64_t value_address(const struct unit *unit, struct dwarf_value value);
