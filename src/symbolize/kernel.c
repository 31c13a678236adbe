#include "symbolize/kernel.h"

#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "binary/binary.h"
#include "binary/elf_symbols.h"
#include "model/locations.h"
#include "symbolize/kallsyms.h"

enum { LARGEST_LIST = 256 << 20 };

struct kernel {
    struct kernel_request request;
    const struct search *search;
    struct task loading;
    uint32_t problems;
    struct notes notes;

    struct binary *image; /* vmlinux */
    uint64_t image_shift; /* what turns a recorded address into the source's */

    struct kallsyms stored; /* given, embedded, or from perf's cache */
    struct kallsyms
        running; /* read only if that will not do, since the kernel is slow to give it */
    bool may_read_running;
    char *loaded_modules;
};

struct build_id running_build_id(const char *module) {
    char *path = module ? format_text("/sys/module/%s/notes/.note.gnu.build-id", module)
                        : copy_text("/sys/kernel/notes");
    struct stat status;
    int descriptor = open_regular_file(path, &status);
    free(path);
    if (descriptor < 0)
        return (struct build_id){0};
    uint8_t notes[4096];
    ssize_t size = read(descriptor, notes, sizeof notes);
    close(descriptor);
    return build_id_in_notes((struct bytes){notes, size > 0 ? (size_t)size : 0});
}

static bool read_list(struct kernel *kernel, struct kallsyms *list, char *text) {
    return kallsyms_read(list, text, kernel->request.anchor, kernel->request.end);
}

/* What turns a recorded address into the list's. */
static uint64_t shift_of(const struct kernel *kernel, const struct kallsyms *list) {
    return list->anchor_address && kernel->request.anchor_address
               ? list->anchor_address - kernel->request.anchor_address
               : 0;
}

static bool may_be_running(const struct kernel *kernel) {
    const struct search *search = kernel->search;
    return kernel->request.build_id.size
               ? same_build_id(kernel->request.build_id, running_build_id(NULL))
               : !search->other_host && (!search->os_release || search->same_release);
}

/* Only the first call reads. */
static bool read_running_list(struct kernel *kernel) {
    bool is_named = kernel->request.build_id.size || kernel->search->os_release;
    if (!kernel->may_read_running)
        return kernel->running.text;
    kernel->may_read_running = false;
    bool has_addresses =
        read_list(kernel, &kernel->running, read_text_file("/proc/kallsyms", LARGEST_LIST));
    if (!has_addresses && kernel->problems)
        kernel->problems = PROBLEM_RESTRICTED;
    /* A capture that was cut off names no kernel, but its bounds tell builds apart. */
    if (has_addresses &&
        (is_named || (!shift_of(kernel, &kernel->running) && kernel->running.has_end)))
        kernel->loaded_modules = read_text_file("/proc/modules", LARGEST_LIST);
    else
        kallsyms_deinit(&kernel->running);
    return kernel->running.text;
}

static bool read_cached_list(struct kernel *kernel, struct build_id build_id) {
    const char *cache = kernel->search->options.build_id_cache;
    struct build_id_text id = build_id_text(build_id);
    if (!cache || !*id.hex)
        return false;
    char *path = format_text("%s/[kernel.kallsyms]/%s/kallsyms", cache, id.hex);
    bool has_symbols = read_list(kernel, &kernel->stored, read_text_file(path, LARGEST_LIST));
    free(path);
    return has_symbols;
}

static bool find_list(struct kernel *kernel) {
    const char *given = kernel->search->options.kallsyms;
    struct bytes embedded = kernel->request.embedded_kallsyms;
    if (given && read_list(kernel, &kernel->stored, read_text_file(given, LARGEST_LIST)))
        return true;
    if (given)
        note(&kernel->notes, "--kallsyms %s has no kernel symbols with addresses", given);
    if (embedded.size)
        return read_list(kernel, &kernel->stored,
                         require_memory(strndup((const char *)embedded.data, embedded.size)));
    kernel->may_read_running = may_be_running(kernel);
    bool has_id = kernel->request.build_id.size;
    bool is_cached =
        (has_id || (kernel->may_read_running && kernel->search->os_release)) &&
        read_cached_list(kernel, has_id ? kernel->request.build_id : running_build_id(NULL));
    /* A copy from another boot is as good, if it is whole and the anchor says how far it moved. */
    if (is_cached && kernel->stored.has_text_end && kernel->stored.anchor_address &&
        kernel->request.anchor_address)
        return true;
    return read_running_list(kernel) || is_cached;
}

static bool find_image(struct kernel *kernel, struct elf_file *file) {
    const struct search *search = kernel->search;
    const char *given = search->options.vmlinux,
               *root = search->options.symfs ? search->options.symfs : "";
    const char *release = search->os_release ? search->os_release : "";
    struct build_id id = kernel->request.build_id;
    if (given && (id.size ? open_with_build_id(file, id, "%s", given) : elf_file_open(file, given)))
        return true;
    if (given)
        note(&kernel->notes, "--vmlinux %s is not the kernel that was recorded", given);
    if (search->options.kallsyms || search->live)
        return false;
    return open_with_build_id(file, id, "%s/usr/lib/debug/boot/vmlinux-%s", root, release) ||
           open_with_build_id(file, id, "%s/usr/lib/debug/lib/modules/%s/vmlinux", root, release) ||
           find_debug_file(search, "/vmlinux", id, &(struct elf_file){0}, file, &kernel->notes);
}

static void load(void *context) {
    struct kernel *kernel = context;
    struct elf_file file;
    if (find_image(kernel, &file)) {
        uint64_t anchor = elf_symbol_value(file.elf, kernel->request.anchor);
        if (anchor && kernel->request.anchor_address)
            kernel->image_shift = anchor - kernel->request.anchor_address;
        kernel->image = binary_adopt(file, "/vmlinux", kernel->search);
    }
    if (find_list(kernel) || kernel->image)
        kernel->problems = 0;
}

struct kernel *kernel_open(const struct kernel_request *request, const struct search *search,
                           bool use_thread) {
    struct kernel *kernel = allocate(1, sizeof *kernel);
    *kernel = (struct kernel){.request = *request, .search = search, .problems = PROBLEM_MISSING};
    task_start(&kernel->loading, use_thread, load, kernel);
    return kernel;
}

void kernel_close(struct kernel *kernel, struct notes *notes) {
    if (!kernel)
        return;
    if (kernel->loading.has_thread)
        task_wait(&kernel->loading);
    notes_append(notes, &kernel->notes);
    notes_deinit(&kernel->notes);
    binary_close(kernel->image);
    kallsyms_deinit(&kernel->stored);
    kallsyms_deinit(&kernel->running);
    free(kernel->loaded_modules);
    free(kernel);
}

static void frames_from_list(const struct kallsyms *list, const char *module, uint64_t address,
                             uint64_t offset, source_frames *frames) {
    frames_of_symbol(kallsyms_find(list, module, address), address, offset, frames);
}

static const struct kallsyms *best_list(const struct kernel *kernel) {
    return kernel->running.text ? &kernel->running : &kernel->stored;
}

uint32_t kernel_frames(struct kernel *kernel, uint64_t address, enum detail detail,
                       source_frames *frames) {
    task_wait(&kernel->loading);
    if (kernel->image)
        binary_frames(kernel->image, address + kernel->image_shift, address, detail, frames);
    else
        frames_from_list(best_list(kernel), "", address + shift_of(kernel, best_list(kernel)),
                         address, frames);
    return kernel->problems;
}

/* Where the running kernel has the same module now; 0 if it has not. */
static uint64_t present_start(const struct kernel *kernel, const struct module_request *module) {
    size_t length = strlen(module->name) - 2;
    for (const char *line = kernel->loaded_modules; *line; line += *line == '\n') {
        const char *end = strchrnul(line, '\n');
        const char *address = memmem(line, (size_t)(end - line), " 0x", 3);
        if (address && !strncmp(line, module->name + 1, length) && line[length] == ' ') {
            char *name = format_text("%.*s", (int)length, line);
            bool same =
                !module->build_id.size || same_build_id(module->build_id, running_build_id(name));
            free(name);
            return same ? strtoull(address, NULL, 16) : 0;
        }
        line = end;
    }
    return 0;
}

uint32_t kernel_module_frames(struct kernel *kernel, const struct module_request *module,
                              uint64_t offset, source_frames *frames) {
    task_wait(&kernel->loading);
    read_running_list(kernel);
    uint64_t start = kernel->loaded_modules                ? present_start(kernel, module)
                     : shift_of(kernel, best_list(kernel)) ? 0 /* a list from another boot */
                                                           : module->start;
    frames->count = 0;
    if (start)
        frames_from_list(best_list(kernel), module->name, start + offset, offset, frames);
    return kernel->problems ? kernel->problems : frames->count ? 0 : PROBLEM_MISSING;
}
