/* Where instructions lead. `code` is the segment that an address is in. */
#pragma once

#include "base/table.h"
#include "unwind/architecture.h"

/* From an address to the end; none if it is outside. */
struct bytes code_at(struct loaded_bytes code, uint64_t address);
bool decode_at(const struct architecture *cpu, struct loaded_bytes code, uint64_t address,
               struct instruction_step *step);
/* Whether a call ends at the address. `*target` is 0 for a computed one. */
bool follows_call(const struct architecture *cpu, struct loaded_bytes code, uint64_t address,
                  uint64_t *target);
/* Whether the code comes to a later address with no jump, and not by calling it. */
bool runs_on_to(const struct architecture *cpu, struct loaded_bytes code, uint64_t address,
                uint64_t goal);
/* Whether the function there soon comes to a return, if it branches only to leave loops. */
bool plainly_returns(const struct architecture *cpu, struct loaded_bytes code, uint64_t address);

/* The addresses that a walk has been to. */
typedef TABLE(uint64_t) visited_set;

/* False if it has been there, or to too many. */
bool visit(visited_set *visited, uint64_t address);

struct code_range {
    uint64_t start, end;
};

/* What runs in the frame that a call makes, tail calls included. */
struct code_reach {
    VECTOR(struct code_range) ranges;
    bool is_open; /* it may also go to places that the code does not show */
};

/* Release `ranges`. */
struct code_reach reach_of(const struct architecture *cpu, struct loaded_bytes code,
                           uint64_t entry);
