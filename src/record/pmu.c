#include "record/pmu.h"

#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { LARGEST_FILE = 1 << 20 };

/* Frees `path`. */
static char *read_owned(char *path) {
    char *text = read_text_file(path, LARGEST_FILE);
    int cause = errno;
    free(path);
    errno = cause;
    return text;
}

char *pmu_file(const char *sysfs, const char *pmu, const char *folder, const char *name) {
    return pmu ? read_owned(format_text("%s/" PMU_FOLDER "/%s/%s/%s", sysfs, pmu, folder, name))
               : NULL;
}

bool pmu_describe(const char *sysfs, const char *pmu, struct perf_event_attr *attr,
                  range_list *cpus) {
    char *type = pmu_file(sysfs, pmu, ".", "type");
    if (!type)
        return false;
    attr->type = (uint32_t)strtoul(type, NULL, 10);
    char *list = pmu_file(sysfs, pmu, ".", "cpus");
    if (list || (list = pmu_file(sysfs, pmu, ".", "cpumask")))
        parse_ranges(list, cpus);
    free(list);
    free(type);
    return true;
}

bool pmu_set_field(const char *format, uint64_t value, struct perf_event_attr *attr) {
    if (!starts_with(format, "config"))
        return false;
    format += strlen("config");
    __u64 *word = *format == '1' ? &attr->config1 : *format == '2' ? &attr->config2 : &attr->config;
    format += word != &attr->config;
    range_list bits = {0};
    bool valid = (!*format || *format == ':') && parse_ranges(*format ? format + 1 : "0-63", &bits);
    for (unsigned bit = 0; valid && bit < 64; bit++) {
        if (ranges_have(&bits, bit)) {
            *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
            value >>= 1;
        }
    }
    vector_deinit(&bits);
    return valid && !value;
}

/* Release with free(). */
static char *tracefs_events(const char *sysfs) {
    char *folder = format_text("%s/kernel/tracing/events", sysfs);
    if (!access(folder, F_OK) || errno != ENOENT)
        return folder;
    free(folder);
    return format_text("%s/kernel/debug/tracing/events", sysfs);
}

bool tracepoint_describe(const char *sysfs, const char *system, const char *name,
                         struct perf_event_attr *attr, struct error *error) {
    char *folder = tracefs_events(sysfs),
         *id = read_owned(format_text("%s/%s/%s/id", folder, system, name));
    bool found = id;
    if (found) {
        attr->type = PERF_TYPE_TRACEPOINT;
        attr->config = strtoull(id, NULL, 10);
    } else if (errno == EACCES) {
        error_set(error, "this user cannot read tracefs, so tracepoints need root");
    } else {
        error_set(error, "there is no such tracepoint%s",
                  access(folder, F_OK) ? "; tracefs is not mounted at /sys/kernel/tracing" : "");
    }
    free(id);
    free(folder);
    return found;
}

/* Frees `pattern`. */
static glob_t find_files(char *pattern) {
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == GLOB_NOSPACE)
        out_of_memory();
    free(pattern);
    return found;
}

static void put_sized_file(byte_list *list, char *path) {
    char *text = read_owned(path);
    put_u64(list, text ? strlen(text) : 0);
    put_bytes(list, text, text ? strlen(text) : 0);
    free(text);
}

void put_tracing_data(byte_list *list, const char *sysfs, const range_list *ids) {
    char *folder = tracefs_events(sysfs);
    put_padded_text(list, "\x17\x08\x44tracing0.6", 1);
    put_bytes(list, (uint8_t[]){__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, sizeof(long)}, 2);
    put_u32(list, (uint32_t)getpagesize());
    put_padded_text(list, "header_page", 1);
    put_sized_file(list, format_text("%s/header_page", folder));
    put_padded_text(list, "header_event", 1);
    put_sized_file(list, format_text("%s/header_event", folder));
    put_u32(list, 0); /* ftrace's own formats */
    byte_list systems = {0};
    uint32_t count = 0;
    glob_t found = find_files(format_text("%s/*/*/id", folder));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i], *id = read_text_file(path, LARGEST_FILE),
             *system = path + strlen(folder) + 1;
        if (id && ranges_have(ids, strtoull(id, NULL, 10))) {
            put_bytes(&systems, system, strcspn(system, "/"));
            vector_push(&systems, 0);
            put_u32(&systems, 1);
            put_sized_file(&systems,
                           format_text("%.*sformat", (int)(base_name(path) - path), path));
            count++;
        }
        free(id);
    }
    put_u32(list, count);
    put_bytes(list, systems.items, systems.count);
    put_bytes(list, (uint8_t[16]){0}, 16); /* no symbols, printk formats or command names */
    vector_deinit(&systems);
    globfree(&found);
    free(folder);
}

/* Frees `name`. */
static void add_name(struct interner *names, char *name) {
    intern(names, name);
    free(name);
}

void list_sysfs_events(const char *sysfs, struct interner *names) {
    glob_t found = find_files(format_text("%s/" PMU_FOLDER "/*/events/*", sysfs));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *pmu = found.gl_pathv[i] + strlen(sysfs) + strlen("/" PMU_FOLDER "/");
        if (!strchr(base_name(pmu), '.')) /* else a unit or scale */
            add_name(names, format_text("%.*s/%s/", (int)strcspn(pmu, "/"), pmu, base_name(pmu)));
    }
    globfree(&found);
    char *folder = tracefs_events(sysfs);
    found = find_files(format_text("%s/*/*/id", folder));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *system = found.gl_pathv[i] + strlen(folder) + 1,
                   *name = strchr(system, '/') + 1;
        add_name(names, format_text("%.*s:%.*s", (int)strcspn(system, "/"), system,
                                    (int)strcspn(name, "/"), name));
    }
    globfree(&found);
    free(folder);
}
