/* waits THREADS WORK NAP [lock]: each thread works and sleeps so many milliseconds, perhaps in
 * turn. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static int takes_turns;
static long work_time, nap_time;

__attribute__((noinline)) void work(void) {
    struct timespec used;
    do {
        for (volatile int i = 0; i < 100000; i++)
            ;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < work_time);
}

static void *live(void *has_turn) {
    if (takes_turns && !has_turn)
        pthread_mutex_lock(&turn);
    work();
    usleep(nap_time * 1000);
    if (takes_turns)
        pthread_mutex_unlock(&turn);
    return NULL;
}

int main(int count, char **arguments) {
    pthread_t threads[16];
    int others = atoi(arguments[1]) - 1;
    work_time = atol(arguments[2]);
    nap_time = atol(arguments[3]);
    takes_turns = count > 4;
    if (takes_turns)
        pthread_mutex_lock(&turn);
    for (int i = 0; i < others; i++)
        pthread_create(&threads[i], NULL, live, NULL);
    live(&turn);
    for (int i = 0; i < others; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
