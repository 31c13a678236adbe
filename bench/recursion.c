/* Works at the bottom of a recursion whose depth varies up to the argument. */
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void descend(int depth) {
    if (depth)
        descend(depth - 1);
    else
        for (volatile int i = 0; i < 200000; i++)
            ;
    __asm__ volatile("");
}

int main(int count, char **arguments) {
    while (clock() < 2 * CLOCKS_PER_SEC)
        descend(rand() % atoi(arguments[count - 1]));
    return 0;
}
