/* The keeper's own side, and what its owner sends it. */
#pragma once

#include "runner/keeper.h"

/*
 * A start is followed by its command, and answered at once by a pid, or an errno below zero. The
 * command's end is a struct workload.
 */
struct order {
    enum { ORDER_START, ORDER_RELEASE, ORDER_END } kind;
    struct launch launch;
    size_t command_size;
};

/* For the child of a fork by `owner`. */
_Noreturn void be_keeper(pid_t owner, int channel, int messages, struct command_input input);

/* False once the other end has closed. */
bool send_whole(int channel, const void *bytes, size_t size);
bool receive_whole(int channel, void *bytes, size_t size);
