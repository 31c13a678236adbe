#include "model/waits.h"

#include "base/text.h"

#define WAIT_OBJECT "[wait]"
#define WAIT_PREFIX "[wait: "

const char *wait_word(enum wait_kind kind) {
    static const char *const words[WAIT_KINDS] = {"unknown", "cpu",    "lock",  "sleep", "read",
                                                  "write",   "poll",   "child", "join",  "accept",
                                                  "connect", "signal", "file",  "fault", "other"};
    return words[kind];
}

#define NAMED_WAIT(name, kind) {#name, WAIT_##kind},
// clang-format off
#define OTHER_WAITING_FUNCTIONS(ROW)                                                               \
    ROW(lll_lock_wait, LOCK) ROW(lll_lock_wait_private, LOCK) ROW(futex_wait, LOCK)                \
    ROW(futex_abstimed_wait_common, LOCK) ROW(pthread_mutex_lock, LOCK)                            \
    ROW(pthread_cond_wait, LOCK) ROW(pthread_cond_timedwait, LOCK) ROW(usleep, SLEEP)              \
    ROW(sleep, SLEEP) ROW(recv, READ) ROW(send, WRITE) ROW(pselect, POLL) ROW(waitpid, CHILD)      \
    ROW(sigsuspend, SIGNAL) ROW(sigtimedwait, SIGNAL) ROW(handle_mm_fault, FAULT)
// clang-format on

/* As in __x64_sys_read, __GI___libc_read and read@@GLIBC_2.2.5. */
static size_t decoration_length(const char *name) {
    static const char *const prefixes[] = {"_",      "GI_", "libc_", "x64_",    "ia32_",
                                           "arm64_", "se_", "do_",   "compat_", "sys_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return strlen(prefixes[i]);
    return 0;
}

enum wait_kind wait_of_function(const char *name) {
    static const struct {
        const char *name;
        enum wait_kind kind;
    } known[] = {WAITING_CALLS(NAMED_WAIT) OLDER_WAITING_CALLS(NAMED_WAIT)
                     OTHER_WAITING_FUNCTIONS(NAMED_WAIT)};
    for (size_t skipped; (skipped = decoration_length(name));)
        name += skipped;
    size_t length = strcspn(name, "@.");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (!strncmp(known[i].name, name, length) && !known[i].name[length])
            return known[i].kind;
    return NO_WAIT;
}

location_id wall_location(struct locations *locations, enum wait_kind kind, bool is_in_kernel) {
    char *name = kind == NO_WAIT ? copy_text(is_in_kernel ? KERNEL_FRAME : RUNNING_FRAME)
                                 : format_text(WAIT_PREFIX "%s]", wait_word(kind));
    struct object object = {intern(&locations->strings, kind == NO_WAIT ? name : WAIT_OBJECT),
                            .kind = is_in_kernel ? OBJECT_KERNEL : OBJECT_NONE};
    struct frame frame = {.name = intern(&locations->strings, name)};
    free(name);
    return locations_add(locations, (struct location){0, locations_add_object(locations, object),
                                                      locations_add_frame(locations, frame)});
}

bool is_wait_frame(const char *name) {
    return starts_with(name, WAIT_PREFIX);
}

enum wait_kind wait_at(const struct locations *locations, location_id location) {
    const char *name = text_of(&locations->strings,
                               locations->frames.items[locations->all.items[location].frame].name);
    if (!is_wait_frame(name))
        return NO_WAIT;
    enum wait_kind kind = WAIT_OTHER;
    while (kind && !starts_with(name + strlen(WAIT_PREFIX), wait_word(kind)))
        kind--;
    return kind;
}
