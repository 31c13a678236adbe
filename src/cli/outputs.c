#include "cli/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/diagnostics.h"

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool would_replace(const struct stat *target, const char *input) {
    struct stat status;
    if (strcmp(input, "-") ? stat(input, &status) : fstat(STDIN_FILENO, &status))
        return false;
    bool found = is_same_file(&status, target), is_folder = S_ISDIR(status.st_mode);
    for (int part = -1; is_folder && !found; part++) {
        char *path =
            part < 0 ? format_text("%s/data", input) : format_text("%s/data.%d", input, part);
        is_folder = !stat(path, &status);
        found = is_folder && is_same_file(&status, target);
        free(path);
    }
    return found;
}

bool open_output(struct output *output, const char *path, unsigned mode, const char *const *inputs,
                 size_t count) {
    struct stat target;
    struct error error;
    bool exists =
        !(path && strcmp(path, "-") != 0 ? stat(path, &target) : fstat(STDOUT_FILENO, &target)) &&
        S_ISREG(target.st_mode);
    for (size_t i = 0; exists && i < count; i++) {
        if (would_replace(&target, inputs[i])) {
            complain("the output would replace the input %s", inputs[i]);
            return false;
        }
    }
    if (output_open(output, path, mode, &error))
        return true;
    complain("%s", error.message);
    return false;
}

bool commit_output(struct output *output) {
    struct error error;
    if (output_commit(output, &error))
        return true;
    if (*error.message)
        complain("%s", error.message);
    return false;
}

bool wants_color(const struct settings *settings, const struct output *output) {
    const char *refusal = getenv("NO_COLOR");
    return settings->color ? settings->color == CHOICE_YES
                           : output_is_terminal(output) && !(refusal && *refusal);
}

void page_if_long(const struct settings *settings, struct output *output) {
    const char *pager = getenv("PROFCONV_PAGER") ? getenv("PROFCONV_PAGER") : getenv("PAGER"),
               *terminal = getenv("TERM");
    if (!settings->no_pager && output_is_terminal(output) && terminal &&
        strcmp(terminal, "dumb") != 0 && (!pager || *pager))
        output_use_pager(output, pager ? pager : "less 2>/dev/null");
}
