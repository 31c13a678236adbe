#include "writer/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

bool fits_the_screen(int terminal, struct bytes text) {
    struct winsize size;
    if (ioctl(terminal, TIOCGWINSZ, &size) || !size.ws_row || !size.ws_col)
        return true;
    size_t rows = 1; /* for the prompt */
    for (struct cursor rest = cursor_over(text, false); rest.left && rows <= size.ws_row;)
        rows += 1 + cursor_line(&rest).size / (size.ws_col + 1U);
    return rows <= size.ws_row;
}

void pager_start(struct pager *pager, int descriptor) {
    /* A pager that is missing leaves its input to cat. */
    char *script = format_text(
        "trap : INT; export LESS=\"${LESS-FRX}\"; %s; [ $? != 127 ] || exec cat", pager->command);
    int ends[2];
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t usual;
    pager->command = NULL;
    if (!pipe2(ends, O_CLOEXEC)) {
        sigemptyset(&usual);
        sigaddset(&usual, SIGPIPE);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigdefault(&attributes, &usual);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&files, descriptor, STDOUT_FILENO);
        if (posix_spawn(&pager->pid, "/bin/sh", &files, &attributes,
                        (char *[]){"sh", "-c", script, NULL}, environ))
            pager->pid = 0;
        /* Ctrl-C is the pager's, which must not be left alone on the terminal. */
        if (pager->pid && dup3(ends[1], descriptor, O_CLOEXEC) >= 0)
            sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &pager->interrupt);
        posix_spawn_file_actions_destroy(&files);
        posix_spawnattr_destroy(&attributes);
        close(ends[0]);
        close(ends[1]);
    }
    free(script);
}

void pager_wait(struct pager *pager) {
    if (!pager->pid)
        return;
    while (waitpid(pager->pid, NULL, 0) < 0 && errno == EINTR)
        ;
    sigaction(SIGINT, &pager->interrupt, NULL);
}
