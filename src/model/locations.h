/*
 * Places in code, interned by content. A profile's stacks are made of these. Names are raw:
 * demangling, escaping and dropping inline frames are choices of a view.
 */
#pragma once

#include "base/interner.h"

typedef uint32_t object_id, frame_id, location_id;

/* The name of a process's generated code starts with this. */
#define JIT_NAME "[JIT]"
/* Generated code from another tool's text. Its frames are neither renamed nor folded. */
#define PRINTED_JIT_NAME JIT_NAME " as printed"

enum object_kind {
    OBJECT_USER,         /* a file or the vDSO; offsets are file offsets */
    OBJECT_JIT,          /* anonymous executable memory; offsets are runtime addresses */
    OBJECT_UNMAPPED,     /* user addresses in no mapping; runtime addresses */
    OBJECT_KERNEL,       /* the kernel, or kernel addresses in no mapping; runtime addresses */
    OBJECT_MODULE,       /* a kernel module or BPF program; offsets from its start */
    OBJECT_GUEST_KERNEL, /* these three have runtime addresses */
    OBJECT_GUEST_USER,
    OBJECT_HYPERVISOR,
    OBJECT_NONE, /* the input has bare names, as folded stacks do */
    OBJECT_KINDS
};

/* Why an object lent no names, or fewer than it might. */
enum object_problem {
    PROBLEM_MISSING = 1,     /* no such file here */
    PROBLEM_MISMATCH = 2,    /* the file here is not the one that was recorded */
    PROBLEM_UNVERIFIED = 4,  /* nothing shows that the file here is the one that was recorded */
    PROBLEM_STRIPPED = 8,    /* no symbol table, and no debug file was found */
    PROBLEM_DAMAGED = 16,    /* not a readable ELF file */
    PROBLEM_RESTRICTED = 32, /* not readable by this user, or kernel addresses are hidden */
    PROBLEM_INCOMPLETE = 64  /* a .dwo, .dwp or dwz file is missing; archives do not keep this */
};

struct object {
    string_id name;     /* as reports show it: "libc.so.6", "[kernel.kallsyms]" */
    string_id path;     /* as recorded */
    string_id build_id; /* in hex */
    uint32_t kind;      /* enum object_kind */
    uint32_t problems;  /* enum object_problem bits; not part of the identity */
};

/* A function at a location. Frame 0 stands for none. */
struct frame {
    /* On the scale of location offsets. If inlined, 0 or a line that tells it from its overloads.
     */
    uint64_t start;
    string_id name;        /* 0 for one that was stripped */
    frame_id inlined_into; /* 0 for the function that the symbol table knows; else a lower id */
    string_id file;
    uint32_t line;
};

struct location {
    uint64_t offset; /* what was looked up: a return address has had one subtracted */
    object_id object;
    frame_id frame; /* the innermost */
};

struct locations {
    struct interner strings;
    TABLE(struct object) objects;
    TABLE(struct frame) frames;
    TABLE(struct location) all;
    bool has_changed; /* set it after changing some in place. They must still differ */
};

void locations_init(struct locations *locations);
void locations_deinit(struct locations *locations);

/* The problems of an object that is already there are joined with the new ones. */
object_id locations_add_object(struct locations *locations, struct object object);
frame_id locations_add_frame(struct locations *locations, struct frame frame);
location_id locations_add(struct locations *locations, struct location location);

/* The frame that a chain of inlined frames ends in. */
const struct frame *outermost_frame(const struct locations *locations, frame_id frame);
/* True if the kind's offsets differ from run to run. */
bool has_runtime_addresses(enum object_kind kind);
bool is_kernel_code(enum object_kind kind);
/*
 * Of a JIT object: it is a language's, such as "[python]", and not one process's memory. Its frames
 * have their file at every detail, since that tells like-named functions apart.
 */
bool is_language_name(const char *name);
bool is_of_language(const struct locations *locations, const struct object *object);
bool is_as_printed(const struct locations *locations, const struct object *object);

/* Orders by content. */
int compare_objects(const struct locations *locations, object_id a, object_id b);
int compare_frames(const struct locations *locations, frame_id a, frame_id b);
int compare_locations(const struct locations *locations, location_id a, location_id b);
