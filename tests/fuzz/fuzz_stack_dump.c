#include "fuzz.h"

extern const struct format stack_dump_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&stack_dump_format, data, size);
}
