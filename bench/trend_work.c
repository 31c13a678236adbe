/* trend_work PERCENT...: six unlike jobs, each of which does so many percent of its usual work. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 10, TABLE_SIZE = 1 << 18, ROW = 1000 };

static unsigned table[TABLE_SIZE], row[ROW];
static volatile unsigned long sink = 1;

#define JOB(name) __attribute__((noipa)) static void name(long steps)

JOB(hash) {
    unsigned long value = sink;
    for (long i = 0; i < 30000 * steps; i++)
        value = (value ^ value >> 13) * 7001 + (unsigned long)i;
    sink = value;
}

JOB(look_up) {
    unsigned long value = sink;
    for (long i = 0; i < 8000 * steps; i++) {
        value = value * 3001 + table[(value >> 20) % TABLE_SIZE] + 1;
        table[i % TABLE_SIZE] = (unsigned)value;
    }
    sink = value;
}

static int compare(const void *a, const void *b) {
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

JOB(order) {
    for (long i = 0; i < steps; i++) {
        for (unsigned k = 0; k < ROW; k++)
            row[k] = (unsigned)(sink = sink * 6364136223846793005 + 1) >> 8;
        qsort(row, ROW, sizeof *row, compare);
    }
}

JOB(integrate) {
    double sum = 0;
    for (long i = 0; i < 15000 * steps; i++)
        sum = sum * 0.5 + sqrt((double)i + sum);
    sink += (unsigned long)sum;
}

JOB(encode) {
    char text[64];
    for (long i = 0; i < 700 * steps; i++)
        sink += (unsigned long)snprintf(text, sizeof text, "%ld:%lx", i, sink);
}

JOB(scan) {
    unsigned long count = 0;
    for (long i = 0; i < 40000 * steps; i++)
        count += (((volatile unsigned char *)row)[i % sizeof row] & 3) == 1;
    sink += count;
}

int main(int count, char **arguments) {
    void (*const jobs[])(long) = {hash, look_up, order, integrate, encode, scan};
    for (int round = 0; round < ROUNDS; round++)
        for (int job = 0; job + 1 < count; job++) {
            double steps = atof(arguments[job + 1]);
            jobs[job](lround(steps * (round + 1)) - lround(steps * round));
        }
    return 0;
}
