#include "fuzz.h"

extern const struct format cpuprofile_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!cpuprofile_format.recognise((struct bytes){data, size}))
        return -1;
    convert_bytes(data, size);
    return 0;
}
