#include "fuzz.h"

extern const struct format folded_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&folded_format, data, size);
}
