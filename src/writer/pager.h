/* The user's pager, for text that is longer than the terminal. */
#pragma once

#include <signal.h>

#include "base/cursor.h"

struct pager {
    const char *command; /* for the shell; NULL for none */
    pid_t pid;           /* 0 until it runs */
    struct sigaction interrupt;
};

bool fits_the_screen(int terminal, struct bytes text);
/* From then on, what is written to the descriptor goes through it. If it cannot start, nothing
 * changes. */
void pager_start(struct pager *pager, int descriptor);
/* Call once the descriptor has been closed. */
void pager_wait(struct pager *pager);
