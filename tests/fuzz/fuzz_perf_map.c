#include "fuzz.h"
#include "jit_lookups.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct jit jit = {0};
    jit_read_map(&jit, (struct bytes){data, size});
    look_up_all(&jit);
    return 0;
}
