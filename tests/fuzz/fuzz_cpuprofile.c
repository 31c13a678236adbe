#include "fuzz.h"

extern const struct format cpuprofile_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&cpuprofile_format, data, size);
}
