/* cmocka, with the headers that it expects first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The project has its own; tests use fail_msg's siblings, the assert_* macros. */
#undef fail

#define TEST(name) static void name(void **state __attribute__((unused)))

/* A seeded generator, so that a failing property test fails again. */
static inline uint32_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 33);
}
