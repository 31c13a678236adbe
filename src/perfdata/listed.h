/*
 * Functions that the recorder read from a runtime. They get made-up addresses above those of any
 * process, and a mapping record lists each; see docs/capture-format.md.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Captures store these numbers, so a new one comes last. */
enum language { LANGUAGE_PYTHON, LANGUAGE_JAVA, LANGUAGES, NO_LANGUAGE = UINT8_MAX };

enum { LINE_BITS = 21, FUNCTION_SHIFT = LINE_BITS + 1, LANGUAGE_SHIFT = 48 };

#define FIRST_LISTED_ADDRESS (1ULL << 56)

/* A capture of a later version may have a language that this one lacks. */
static inline const char *object_of_language(enum language language) {
    static const char *const objects[LANGUAGES] = {"[python]", "[java]"};
    return language < LANGUAGES ? objects[language] : "[runtime]";
}

static inline uint64_t listed_address(enum language language, uint32_t function) {
    return FIRST_LISTED_ADDRESS | (uint64_t)language << LANGUAGE_SHIFT |
           (uint64_t)function << FUNCTION_SHIFT;
}

/* The lowest bit is set, so that it reads the same as a return address. */
static inline uint64_t address_of_line(uint64_t function, uint64_t line) {
    return function | (line >> LINE_BITS ? 0 : line << 1) | 1;
}

static inline bool is_listed_address(uint64_t address) {
    return address >> 56 == 1;
}

static inline enum language language_at(uint64_t address) {
    return address >> LANGUAGE_SHIFT & UINT8_MAX;
}
