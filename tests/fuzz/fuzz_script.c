#include "fuzz.h"

#include "formats/import/script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!is_script((struct bytes){data, size}))
        return -1;
    convert_bytes(data, size);
    return 0;
}
