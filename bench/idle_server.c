/* idle_server THREADS SECONDS: a pool that waits, and two threads that answer each other. Prints
 * the rate. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int questions[2], answers[2];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *idle(void *unused) {
    pause();
    return unused;
}

static void *serve(void *unused) {
    for (char byte; read(questions[0], &byte, 1) == 1 && write(answers[1], &byte, 1) == 1;)
        for (volatile int i = 0; i < 200000; i++)
            ;
    return unused;
}

int main(int count, char **arguments) {
    pthread_t thread;
    if (count != 3 || pipe(questions) || pipe(answers))
        return 1;
    for (int i = 0; i <= atoi(arguments[1]); i++)
        pthread_create(&thread, NULL, i ? idle : serve, NULL);
    double began = now();
    long served = 0;
    for (char byte = 0; now() - began < atof(arguments[2]); served++)
        if (write(questions[1], &byte, 1) != 1 || read(answers[0], &byte, 1) != 1)
            return 1;
    printf("%.0f\n", (double)served / (now() - began));
    return 0;
}
