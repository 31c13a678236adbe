#include "record/processes.h"

#include <dirent.h>
#include <unistd.h>

#include "base/file.h"

enum { LARGEST_FILE = 256 << 20 };

static void add_numbered_entries(const char *folder, task_list *numbers) {
    DIR *entries = opendir(folder);
    for (struct dirent *entry; entries && (entry = readdir(entries));)
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            vector_push(numbers, (int)strtol(entry->d_name, NULL, 10));
    if (entries)
        closedir(entries);
}

void list_processes(task_list *pids) {
    add_numbered_entries("/proc", pids);
}

void list_threads(int pid, task_list *tids) {
    char *folder = format_text("/proc/%d/task", pid);
    add_numbered_entries(folder, tids);
    free(folder);
}

char *task_file(int tid, const char *name) {
    char *path = format_text("/proc/%d/%s", tid, name), *text = read_text_file(path, LARGEST_FILE);
    free(path);
    return text;
}

struct task_status status_of_task(int id, bool of_thread) {
    /* The numbers of the fields in proc_pid_stat(5). */
    enum { PARENT = 4, GROUP, USER = 14, SYSTEM, CHILDREN_USER, CHILDREN_SYSTEM, FIELDS };
    char *name = format_text(of_thread ? "task/%d/stat" : "stat", id), *text = task_file(id, name),
         *name_end = text ? strrchr(text, ')') : NULL;
    struct task_status status = {0};
    if (name_end && strlen(name_end) > strlen(") R")) {
        uint64_t fields[FIELDS], tick = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);
        char *next = name_end + strlen(") R");
        for (int i = PARENT; i < FIELDS; i++)
            fields[i] = strtoull(next, &next, 10);
        status = (struct task_status){id,
                                      (int)fields[PARENT],
                                      (int)fields[GROUP],
                                      name_end[2],
                                      tick * fields[USER],
                                      tick * fields[SYSTEM],
                                      tick * fields[CHILDREN_USER],
                                      tick * fields[CHILDREN_SYSTEM]};
    }
    free(text);
    free(name);
    return status;
}

/* Not every kernel lists a process's children, so all processes are read. */
process_list descendants_of(int pid) {
    task_list pids = {0};
    process_list all = {0}, found = {0};
    list_processes(&pids);
    vector_each (other, &pids)
        if (*other != pid)
            vector_push(&all, status_of_task(*other, false));
    for (size_t searched = 0; searched <= found.count; searched++) {
        int parent = searched ? found.items[searched - 1].id : pid;
        vector_each (process, &all)
            if (process->parent == parent)
                vector_push(&found, *process);
    }
    vector_deinit(&all);
    vector_deinit(&pids);
    return found;
}

/* Its clock is exact. The ticks only say how that divides. */
static void add_own_time(struct run_usage *usage, const struct task_status *process) {
    uint64_t ticked = process->user + process->system, exact = ticked;
    clockid_t clock;
    struct timespec used;
    if (!clock_getcpuclockid(process->id, &clock) && !clock_gettime(clock, &used))
        exact = nanoseconds_of(used);
    uint64_t system =
        ticked ? (uint64_t)((double)exact * (double)process->system / (double)ticked) : 0;
    usage->user += exact - system;
    usage->system += system;
}

struct run_usage usage_of_descendants(int pid) {
    process_list descendants = descendants_of(pid);
    struct task_status root = status_of_task(pid, false);
    struct run_usage usage = {.user = root.children_user, .system = root.children_system};
    vector_each (process, &descendants) {
        add_own_time(&usage, process);
        usage.user += process->children_user;
        usage.system += process->children_system;
    }
    vector_deinit(&descendants);
    return usage;
}
