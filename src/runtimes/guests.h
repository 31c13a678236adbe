/* Which of a recording's processes run a runtime that can be read, through fork, exec and exit. */
#pragma once

#include "perfdata/record.h"
#include "runtimes/goroutine.h"
#include "runtimes/hotspot.h"
#include "runtimes/python.h"

/* It has one runtime at most. */
struct guest {
    int32_t pid;
    uint64_t born, since; /* its fork or exec, and its last record */
    struct python *python;
    struct hotspot *jvm;
    struct go_program *go;
    bool is_mapped; /* its listed functions are, in the capture */
};

/* Zeroed is empty. It must not move. */
struct guests {
    TABLE(struct guest) all;
    VECTOR(struct guest) former; /* ended by an exec at `since`, with samples still to be written */
    struct catalog catalog;
    unsigned met;
    bool has_python;
    VECTOR(int32_t) closed_jvms; /* that may not be read */
    struct notes notes;
};

void guests_deinit(struct guests *guests, struct notes *notes);

/* NULL unless the process has a runtime. */
struct guest *find_guest(struct guests *guests, int32_t pid);

/* Likewise for the program that it ran at a time. */
struct guest *find_guest_at(struct guests *guests, int32_t pid, uint64_t time);

/* The file of a mapping that may be a runtime's; else NULL. */
struct binary *open_if_runtime(const struct record *record);
/* Takes records as they come, which is not quite in time order. Takes over that file. */
void guests_follow(struct guests *guests, const struct record *record, struct binary *binary);
/* Takes an exit or a new name, once all the samples before it are written. */
void guests_take_end(struct guests *guests, const struct record *record);
/* Has the JVMs that could not be read write their perf maps. */
void guests_ask_jvms(const struct guests *guests);
