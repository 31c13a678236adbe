/* gate_work ROUNDS PERCENT STEPS: five functions of equal work; `suspect` does PERCENT of its own.
 */
#include <stdlib.h>

enum { TABLE_SIZE = 1 << 14 };

static unsigned table[TABLE_SIZE];
static volatile unsigned long sink;

#define WORK(name, step)                                                                           \
    __attribute__((noinline)) void name(long steps) {                                              \
        unsigned long value = sink;                                                                \
        for (long i = 0; i < steps; i++) {                                                         \
            value = (value ^ value >> 13) * (step) + table[value % TABLE_SIZE];                    \
            table[i % TABLE_SIZE] = (unsigned)value;                                               \
        }                                                                                          \
        sink = value;                                                                              \
    }

WORK(parse, 3001)
WORK(plan, 5003)
WORK(suspect, 7001)
WORK(encode, 9001)
WORK(store, 11003)

int main(int count, char **arguments) {
    long rounds = atol(arguments[count - 3]), steps = atol(arguments[count - 1]) / 5 / rounds;
    sink = 1;
    for (long round = 0; round < rounds; round++) {
        parse(steps);
        plan(steps);
        suspect((long)((double)steps * atof(arguments[count - 2]) / 100));
        encode(steps);
        store(steps);
    }
    return 0;
}
