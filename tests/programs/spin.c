/* Uses the CPU in main;mid;leaf for some milliseconds. mid has a 20 KB frame that holds a secret.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void leaf(void) {
    for (volatile int i = 0; i < 1000000; i++)
        ;
}

__attribute__((noinline)) void mid(void) {
    volatile char secret[20 << 10];
    for (unsigned i = 0; i < sizeof secret; i++)
        secret[i] = "password"[i % 8];
    leaf();
    secret[0] = 0;
}

int main(int count, char **arguments) {
    if (count > 2)
        fclose(fopen(arguments[2], "w")); /* says that it has started */
    while (clock() < atol(arguments[1]) * (CLOCKS_PER_SEC / 1000))
        mid();
    return 0;
}
