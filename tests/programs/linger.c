/* Keeps a program that has done its work faulting, under another name, until its input ends. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((destructor)) static void linger(void) {
    pthread_setname_np(pthread_self(), "lingering");
    kill(getppid(), SIGCONT); /* see launcher.c */
    while (!poll(&(struct pollfd){0, POLLIN}, 1, 20))
        *(volatile char *)mmap(0, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}
