/* node names its code in a jitdump, if it is asked to, and leaves V8's logs beside that. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "runtimes/runtime.h"
#include "symbolize/jit_files.h"

/* node takes underscores too, and they tell these flags from the user's own. */
#define FLAGS "--perf_prof --interpreted_frames_native_stack"

/* Where node cannot write its log, it prints that among the program's output. */
static bool may_write_here(void) {
    return !access(".", W_OK);
}

static bool file_has_any(const char *path, const char *const *words) {
    char text[64 << 10];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, text, sizeof text);
    while (size > 0 && *words && !memmem(text, (size_t)size, *words, strlen(*words)))
        words++;
    if (descriptor >= 0)
        close(descriptor);
    return size > 0 && *words;
}

/* Whether one of these begins a word of the command line or of NODE_OPTIONS. Words end in a space.
 */
static bool was_given_any(int32_t pid, const char *file, const char *const *flags) {
    char *path = format_text("/proc/%d/%s", pid, file), *word = NULL;
    FILE *words = fopen(path, "re");
    bool is_given = false;
    for (size_t room = 0; words && !is_given && getdelim(&word, &room, 0, words) > 0;) {
        bool is_variable = starts_with(word, "NODE_OPTIONS=");
        if (!is_variable && !strcmp(file, "environ"))
            continue;
        char *text = format_text(" %s ", is_variable ? strchr(word, '=') + 1 : word);
        for (const char *const *flag = flags; *flag; flag++)
            is_given |= strstr(text, *flag) != NULL;
        free(text);
    }
    if (words)
        fclose(words);
    free(word);
    free(path);
    return is_given;
}

/* A program's own options, such as --log-level and --profile, must not pass for these. */
static bool asks_for_files(int32_t pid) {
    static const char *const flags[] = {" --perf-prof",
                                        " --perf-basic-prof",
                                        " --prof ",
                                        " --prof-",
                                        " --log ",
                                        " --logfile=",
                                        " --log-all ",
                                        " --log-code",
                                        " --log-deopt ",
                                        " --log-ic ",
                                        " --log-maps",
                                        " --log-source-",
                                        " --log-feedback-vector ",
                                        " --log-function-events ",
                                        " --log-timer-events ",
                                        " --log-internal-timer-events ",
                                        NULL};
    return was_given_any(pid, "cmdline", flags) || was_given_any(pid, "environ", flags) ||
           was_given_any(pid, "cmdline", (const char *[]){" --perf_prof", NULL});
}

/* A log that has more than V8's notes on its memory was asked for. Returns how many there were. */
static size_t remove_logs(const char *pattern) {
    static const char *const signs[] = {"\nprofiler,", "\ncode-creation,", "\nshared-library,",
                                        NULL};
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        if (!file_has_any(found.gl_pathv[i], signs))
            unlink(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

/* Release with free(). */
static char *folder_as_pattern(const char *path) {
    char *pattern = allocate(2 * strlen(path) + 1, 1), *end = pattern;
    for (const char *next = path, *name = base_name(path); next < name; *end++ = *next++)
        if (strchr("*?[\\", *next))
            *end++ = '\\';
    return pattern;
}

/*
 * They lie in the program's working folder, so they go at once. Workers make more logs later.
 * Returns whether the dump was one that the flags asked for.
 */
static bool remove_files(const struct record *dump, leftover_list *leftovers) {
    char *name = format_text("/proc/%d/comm", dump->pid), *command = read_text_file(name, 32);
    bool is_node = command && starts_with(command, "node");
    free(command);
    free(name);
    if (asks_for_files(dump->pid))
        return false;
    char *folder = folder_as_pattern(dump->map.path);
    long own_pid = strtol(base_name(dump->map.path) + strlen("jit-"), NULL, 10);
    vector_push(leftovers, format_text("%sisolate-0x*-%ld-v8.log", folder, own_pid));
    free(folder);
    if (!remove_logs(vector_last(leftovers)) && !is_node)
        return false;
    unlink(dump->map.path);
    return true;
}

static bool see_node(const struct record *mapping, bool is_set, leftover_list *leftovers) {
    const char *name = base_name(mapping->map.path);
    return (is_set && is_jit_dump(name) && remove_files(mapping, leftovers)) ||
           !strcmp(name, "node") || starts_with(name, "libnode.");
}

static void remove_later_logs(const char *pattern) {
    remove_logs(pattern);
}

const struct runtime node_runtime = {
    "node", .variable = {RUNTIME_VARIABLE("NODE_OPTIONS", FLAGS), .writes_names = true,
                         .may_set = may_write_here,
                         .advice = "node names its code in a file of the working folder, so record "
                                   "in one that can be written to",
                         .see = see_node, .remove = remove_later_logs}};
