/* The main thread ends when its input does. A worker takes faults before and after that. */
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>

#include "pages.h"

FUNCTION void leaf(void) {
    FAULT(1);
    usleep(2000);
}

FUNCTION void alone(void) {
    for (;;)
        leaf();
}

FUNCTION void *worker(void *first) {
    reserve_pages();
    write(2, "started\n", 8);
    while (pthread_tryjoin_np((pthread_t)first, 0))
        leaf();
    write(2, "alone\n", 6);
    alone();
    return 0;
}

int main(void) {
    pthread_create(&(pthread_t){0}, 0, worker, (void *)pthread_self());
    read(0, &(char){0}, 1);
    pthread_exit(0);
}
