#include "runtimes/environment.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/remote.h"
#include "base/text.h"
#include "symbolize/jit_files.h"

/* node takes underscores too, and they tell these flags from the user's own. */
#define NODE_FLAGS "--perf_prof --interpreted_frames_native_stack"
#define JVM_FLAGS "-XX:+PreserveFramePointer"
#define SWITCH(runtime, variable, value)                                                           \
    { runtime, variable, value, "profconv." variable "=" value }

static const struct {
    const char *runtime, *variable, *value, *label;
} switches[SWITCHED_RUNTIMES] = {SWITCH("node", "NODE_OPTIONS", NODE_FLAGS),
                                 SWITCH("the JVM", "JAVA_TOOL_OPTIONS", JVM_FLAGS),
                                 SWITCH(".NET", "DOTNET_PerfMapEnabled", "3")};

/* What the user has set comes last, and so wins. */
void environment_switch_on(struct environment *environment, bool stores_names) {
    /* Where node cannot write its log, it prints that among the program's output. */
    environment->is_folder_closed = access(".", W_OK) != 0;
    for (enum switched_runtime runtime = 0; runtime < SWITCHED_RUNTIMES; runtime++) {
        const char *old = getenv(switches[runtime].variable);
        if (runtime != SWITCHED_JVM && !stores_names)
            continue;
        if (runtime == SWITCHED_DOTNET ? old || getenv("COMPlus_PerfMapEnabled")
                                       : runtime == SWITCHED_NODE && environment->is_folder_closed)
            continue;
        char *value =
            format_text("%s%s%s", switches[runtime].value, old ? " " : "", old ? old : "");
        environment->is_on[runtime] = !setenv(switches[runtime].variable, value, true);
        free(value);
    }
}

/* Frees `path`. */
static bool file_has_any(char *path, const char *const *words) {
    char text[64 << 10];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, text, sizeof text);
    while (size > 0 && *words && !memmem(text, (size_t)size, *words, strlen(*words)))
        words++;
    if (descriptor >= 0)
        close(descriptor);
    free(path);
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
static size_t remove_files(const char *pattern) {
    static const char *const signs[] = {"\nprofiler,", "\ncode-creation,", "\nshared-library,",
                                        NULL};
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        if (!ends_with(found.gl_pathv[i], ".log") ||
            !file_has_any(copy_text(found.gl_pathv[i]), signs))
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

/* They lie in the program's working folder, so they go at once. Workers make more logs later. */
static void remove_nodes_files(struct environment *environment, const struct record *dump) {
    char *name = format_text("/proc/%d/comm", dump->pid), *command = read_text_file(name, 32);
    bool is_node = command && starts_with(command, "node");
    free(command);
    free(name);
    if (asks_for_files(dump->pid))
        return;
    char *folder = folder_as_pattern(dump->map.path);
    long own_pid = strtol(base_name(dump->map.path) + strlen("jit-"), NULL, 10);
    char *logs = format_text("%sisolate-0x*-%ld-v8.log", folder, own_pid);
    if (remove_files(logs) || is_node) {
        unlink(dump->map.path);
        environment->was_used[SWITCHED_NODE] = true;
    }
    vector_push(&environment->leftovers, logs);
    free(folder);
}

void environment_see(struct environment *environment, const struct record *mapping) {
    const char *name = base_name(mapping->map.path);
    if (environment->is_on[SWITCHED_NODE] && is_jit_dump(name))
        remove_nodes_files(environment, mapping);
    environment->was_used[SWITCHED_NODE] |= !strcmp(name, "node") || starts_with(name, "libnode.");
    environment->was_used[SWITCHED_JVM] |= !strcmp(name, "libjvm.so");
    if (environment->is_on[SWITCHED_DOTNET] && !strcmp(name, "libcoreclr.so")) {
        environment->was_used[SWITCHED_DOTNET] = true;
        vector_push(&environment->leftovers, format_text("/tmp/perf-%d.map", mapping->pid));
        vector_push(&environment->leftovers, format_text("/tmp/perfinfo-%d.map", mapping->pid));
    }
}

void environment_describe(const struct environment *environment, struct notes *notes,
                          text_list *labels) {
    for (enum switched_runtime runtime = 0; runtime < SWITCHED_RUNTIMES; runtime++) {
        if (!environment->is_on[runtime] || !environment->was_used[runtime])
            continue;
        note(notes,
             "%s was given %s in %s, for its names and stacks; --no-runtimes leaves that out",
             switches[runtime].runtime, switches[runtime].value, switches[runtime].variable);
        vector_push(labels, switches[runtime].label);
    }
    if (environment->is_folder_closed && environment->was_used[SWITCHED_NODE])
        note(notes, "node names its code in a file of the working folder, so record in one that "
                    "can be written to");
}

void environment_clean_up(struct environment *environment) {
    vector_each (pattern, &environment->leftovers) {
        remove_files(*pattern);
        free(*pattern);
    }
    vector_deinit(&environment->leftovers);
}
