/* Faults in the assembly of GMP and OpenSSL, which gcc and python3 bring with them. */
#include "pages.h"

void __gmpn_mul(void *product, const void *a, long a_limbs, const void *b, long b_limbs);
void SHA512(const void *data, unsigned long size, void *digest);

FUNCTION void multiply(void) {
    static const long factor[16] = {3, 1, 4, 1, 5, 9, 2, 6};
    for (int i = 0; i < 12; i++, next_page += 4096)
        __gmpn_mul(next_page, factor, 16, factor, 7);
}

FUNCTION void hash(void) {
    char digest[64];
    SHA512(next_page, 20 * 4096, digest);
    next_page += 20 * 4096;
}

/* The first round pages in the libraries. */
FUNCTION void rehearse(void) {
    multiply();
    hash();
    NO_TAIL_CALL();
}

int main(void) {
    reserve_pages();
    rehearse();
    multiply();
    hash();
    return 0;
}
