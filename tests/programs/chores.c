/*
 * Commands that are hard to compare. Times are milliseconds of CPU, unless they elapse.
 *   until TIME            works until that much has elapsed
 *   ignore TIME           has a child work, with SIGCHLD ignored
 *   abandon TIME          has a child work, and ends without waiting for it
 *   volley COUNT          hands a byte to a child and back
 *   serve START REQUEST   a server on ./socket
 *   ask COUNT TIME        its client, which works for each request; stops early after a third
 * argument
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const struct sockaddr_un address = {AF_UNIX, "socket"};
static char byte;

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

#define SPIN(clock, time)                                                                          \
    for (double end = now(clock) + (time); now(clock) < end;)                                      \
        for (volatile int i = 0; i < 20000; i++)

__attribute__((noinline)) void work(double time) {
    SPIN(CLOCK_THREAD_CPUTIME_ID, time);
}

__attribute__((noinline)) void reply(double time) {
    SPIN(CLOCK_THREAD_CPUTIME_ID, time);
}

/* The pipe closes when the child has ended. */
static int outlive_child(double time) {
    int ends[2];
    if (pipe(ends))
        return 1;
    if (!fork()) {
        work(time);
        _exit(0);
    }
    close(ends[1]);
    return read(ends[0], &byte, 1);
}

static int volley(int count) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    int is_child = !fork();
    while (count--)
        if (write(ends[is_child], &byte, 1) < 1 || read(ends[is_child], &byte, 1) < 1)
            return 1;
    return !is_child && wait(NULL) < 0;
}

static int serve(double start, double request) {
    int own = socket(AF_UNIX, SOCK_STREAM, 0);
    alarm(100);
    work(start);
    unlink(address.sun_path);
    if (bind(own, (const void *)&address, sizeof address) || listen(own, 8))
        return 1;
    for (int client; (client = accept(own, NULL, NULL)) >= 0; close(client)) {
        while (read(client, &byte, 1) == 1) {
            reply(request);
            send(client, &byte, 1, MSG_NOSIGNAL);
        }
    }
    return 1;
}

static int ask(int count, double time, double most) {
    int own = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(own, (const void *)&address, sizeof address))
        return 1;
    for (double end = now(CLOCK_MONOTONIC) + most; count-- && now(CLOCK_MONOTONIC) < end;) {
        work(time);
        if (write(own, &byte, 1) < 1 || read(own, &byte, 1) < 1)
            return 1;
    }
    return 0;
}

int main(int count, char **arguments) {
    const char *chore = arguments[1];
    double first = atof(arguments[2]), second = count > 3 ? atof(arguments[3]) : 0;
    if (!strcmp(chore, "until")) {
        SPIN(CLOCK_MONOTONIC, first);
        return 0;
    }
    if (!strcmp(chore, "ignore"))
        signal(SIGCHLD, SIG_IGN);
    return !strcmp(chore, "volley")  ? volley((int)first)
           : !strcmp(chore, "serve") ? serve(first, second)
           : !strcmp(chore, "ask")   ? ask((int)first, second, count > 4 ? atof(arguments[4]) : 1e9)
                                     : outlive_child(first);
}
