/* The names of a running JVM's code, read through the description of itself that HotSpot exports.
 */
#pragma once

#include "binary/binary.h"
#include "runtimes/catalog.h"

// clang-format off
enum hotspot_field {
    HEAPS, ONLY_HEAP, ARRAY_LENGTH, ARRAY_DATA, HEAP_MEMORY, HEAP_MAP, HEAP_SHIFT, SPACE_LOW, SPACE_HIGH,
    BLOB_NAME, BLOB_SIZE, BLOB_FRAME, BLOB_METHOD, METHOD_CONSTANTS, CONSTANTS_POOL, CONSTANTS_NAME, POOL_CLASS,
    CLASS_NAME, SYMBOL_LENGTH, SYMBOL_BODY, SIZE_OF_BLOCK, SIZE_OF_POOL,
    HOTSPOT_FIELDS
};
// clang-format on

struct code_heap {
    uint64_t address, low;
    uint32_t shift;
};

struct code_blob {
    uint64_t start, end;
    uint64_t function;   /* its listed address */
    uint64_t checked;    /* when it was last seen to be there */
    uint32_t frame_size; /* of a compiled method; else 0 */
    bool is_interpreter;
    bool has_frame; /* of a fixed size, as compiled code and most stubs have */
};

struct named_method {
    uint64_t address, function, checked;
};

/* Set the first four fields, and zero the rest. */
struct hotspot {
    int32_t pid;
    struct binary *library; /* its own */
    uint64_t bias;
    struct catalog *catalog;
    bool has_fields, is_unknown;
    uint64_t fields[HOTSPOT_FIELDS];
    VECTOR(struct code_heap) heaps;
    VECTOR(struct code_blob) blobs; /* by start */
    TABLE(struct named_method) methods;
};

void hotspot_deinit(struct hotspot *jvm);

/* Valid until the next call. NULL if the address is not in the JVM's code. */
const struct code_blob *hotspot_blob(struct hotspot *jvm, uint64_t address, uint64_t time);
/* The listed address of a Method; 0 if there is none there. */
uint64_t hotspot_method(struct hotspot *jvm, uint64_t address, uint64_t time);
