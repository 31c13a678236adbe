/*
 * known_waits MICROSECONDS ROUNDS [FILE]: its first thread computes and waits in five ways, and
 * prints the nanoseconds that each took. With FILE, it creates that and starts after a line of
 * input.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline, noclone))
#define CHECK(call) ((call) ? (void)0 : (perror(#call), exit(1)))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t asked;
static int data[2], orders[2];
static long unit, rounds;
static pid_t child;

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void pause_for(long nanoseconds) {
    CHECK(!nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL));
}

FUNCTION void compute(void) {
    for (long end = now() + unit * 3 / 2; now() < end;)
        for (volatile int i = 0; i < 1000; i++)
            ;
}

FUNCTION void nap(void) {
    pause_for(unit);
    __asm__ volatile("");
}

FUNCTION void contend(void) {
    sem_post(&asked);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    __asm__ volatile("");
}

FUNCTION void receive(void) {
    char byte;
    sem_post(&asked);
    CHECK(read(data[0], &byte, 1) == 1);
}

/* A child that stops is as good to wait for as one that ends, and far cheaper. */
FUNCTION void await_child(void) {
    kill(child, SIGCONT);
    CHECK(waitpid(child, NULL, WUNTRACED) == child);
}

static void *help(void *unused) {
    prctl(PR_SET_NAME, "helper");
    for (long round = 0; round < rounds; round++) {
        pthread_mutex_lock(&mutex);
        CHECK(write(round ? data[1] : orders[1], "", 1) == 1);
        sem_wait(&asked);
        pause_for(unit * 2);
        pthread_mutex_unlock(&mutex);
        sem_wait(&asked);
        pause_for(unit / 2);
    }
    CHECK(write(data[1], "", 1) == 1);
    return unused;
}

int main(int count, char **arguments) {
    void (*const steps[])(void) = {compute, nap, contend, receive, await_child};
    long times[5] = {0};
    pthread_t helper;
    char byte;
    unit = atol(arguments[1]) * 1000;
    rounds = atol(arguments[2]);
    prctl(PR_SET_TIMERSLACK, 1000);
    CHECK(!pipe(data) && !pipe(orders) && !sem_init(&asked, 0, 0));
    if (!(child = fork()))
        for (prctl(PR_SET_NAME, "child");; pause_for(unit))
            raise(SIGSTOP);
    waitpid(child, NULL, WUNTRACED);
    pthread_create(&helper, NULL, help, NULL);
    CHECK(read(orders[0], &byte, 1) == 1);
    if (count > 3)
        CHECK(!fclose(fopen(arguments[3], "w")) && getchar() != EOF);
    for (long step = 0, last = now(); step < 5 * rounds; step++) {
        steps[step % 5]();
        times[step % 5] -= last;
        times[step % 5] += last = now();
    }
    kill(child, SIGKILL);
    printf("compute %ld nap %ld contend %ld receive %ld await_child %ld\n", times[0], times[1],
           times[2], times[3], times[4]);
    return pthread_join(helper, NULL) || waitpid(child, NULL, 0) != child;
}
