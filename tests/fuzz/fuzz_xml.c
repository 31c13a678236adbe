#include "fuzz.h"

extern const struct format xml_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&xml_format, data, size);
}
