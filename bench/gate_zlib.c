/* gate_zlib LEVEL FILE: compresses the start of a file, and unpacks it again. */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

static Bytef plain[8 << 20], packed[9 << 20];

int main(int count, char **arguments) {
    FILE *file = fopen(arguments[count - 1], "rb");
    uLongf size = file ? fread(plain, 1, sizeof plain, file) : 0, packed_size = sizeof packed;
    return !size || compress2(packed, &packed_size, plain, size, atoi(arguments[1])) ||
           uncompress(plain, &size, packed, packed_size);
}
