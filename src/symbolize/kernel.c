#include "symbolize/kernel.h"

#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "binary/binary.h"
#include "binary/elf_symbols.h"
#include "model/locations.h"

enum { LARGEST_LIST = 256 << 20, LONGEST_FUNCTION = 256 << 10 };

struct kernel {
    struct kernel_request request;
    const struct search *search;
    struct task loading;
    uint32_t problems;
    struct notes notes;

    struct binary *image; /* vmlinux */
    uint64_t image_shift; /* what turns a recorded address into the source's */

    char *list; /* kallsyms, cut into strings: after each name comes its module's, or "" */
    struct symbol_table symbols;
    uint64_t list_shift;
    bool list_has_recorded_end;
    char *loaded_modules; /* set if the list is the running kernel's */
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

/* "ffffffff81000000 T name", then perhaps a tab and "[module]". */
static void read_list_line(struct kernel *kernel, char *line) {
    char *rest;
    struct symbol symbol = {.start = strtoull(line, &rest, 16), .is_unsized = true};
    if (!symbol.start || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
        return;
    char type = rest[1], *name = rest + 2;
    size_t length = strcspn(name + 1, "\t\r");
    memmove(name, name + 1, length); /* makes room for an empty module name */
    name[length] = 0;
    char *module = name + length + 1;
    bool in_module = *module == '\t';
    if (in_module)
        memmove(module, module + 1, strlen(module));
    module[in_module ? strcspn(module, "\r") : 0] = 0;
    if (!in_module && kernel->request.anchor_address && !strcmp(name, kernel->request.anchor))
        kernel->list_shift = symbol.start - kernel->request.anchor_address;
    if (symbol.start == kernel->request.end && starts_with(name, "_e"))
        kernel->list_has_recorded_end = true;
    bool is_code = strchr("tTwW", type) && *name != '$';
    if (!is_code && !in_module)
        return;
    /* A module's data symbol is kept without a name, to end the code before it. */
    symbol.name = is_code ? name : name + length;
    symbol.end = symbol.start + LONGEST_FUNCTION > symbol.start ? symbol.start + LONGEST_FUNCTION
                                                                : UINT64_MAX;
    symbol.binding = type == 'T' ? BINDING_GLOBAL : type == 't' ? BINDING_LOCAL : BINDING_WEAK;
    vector_push(&kernel->symbols.symbols, symbol);
}

static void drop_list(struct kernel *kernel) {
    symbol_table_deinit(&kernel->symbols);
    free(kernel->list);
    kernel->list = NULL;
}

/* Takes over `text`, which may be NULL. */
static bool load_list(struct kernel *kernel, char *text) {
    drop_list(kernel);
    kernel->list = text;
    for (char *line; (line = strsep(&text, "\n"));)
        read_list_line(kernel, line);
    symbol_table_seal(&kernel->symbols);
    return kernel->symbols.symbols.count;
}

static bool load_running_list(struct kernel *kernel) {
    const struct search *search = kernel->search;
    bool has_id = kernel->request.build_id.size;
    bool is_named = has_id || search->os_release;
    if (has_id ? !same_build_id(kernel->request.build_id, running_build_id(NULL))
               : search->other_host || (is_named && !search->same_release))
        return false;
    if (!load_list(kernel, read_text_file("/proc/kallsyms", LARGEST_LIST))) {
        kernel->problems = PROBLEM_RESTRICTED;
        return false;
    }
    /* A capture that was cut off names no kernel, but its bounds tell builds apart. */
    if (!is_named && (kernel->list_shift || !kernel->list_has_recorded_end)) {
        drop_list(kernel);
        return false;
    }
    kernel->loaded_modules = read_text_file("/proc/modules", LARGEST_LIST);
    return true;
}

static bool load_cached_list(struct kernel *kernel) {
    const char *cache = kernel->search->options.build_id_cache;
    struct build_id_text id = build_id_text(kernel->request.build_id);
    if (!cache || !*id.hex)
        return false;
    char *path = format_text("%s/[kernel.kallsyms]/%s/kallsyms", cache, id.hex);
    bool loaded = load_list(kernel, read_text_file(path, LARGEST_LIST));
    free(path);
    return loaded;
}

static bool find_list(struct kernel *kernel) {
    const char *given = kernel->search->options.kallsyms;
    struct bytes embedded = kernel->request.embedded_kallsyms;
    if (given && load_list(kernel, read_text_file(given, LARGEST_LIST)))
        return true;
    if (given)
        note(&kernel->notes, "--kallsyms %s has no kernel symbols with addresses", given);
    if (embedded.size)
        return load_list(kernel,
                         require_memory(strndup((const char *)embedded.data, embedded.size)));
    return load_running_list(kernel) || load_cached_list(kernel);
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
    drop_list(kernel);
    free(kernel->loaded_modules);
    free(kernel);
}

static void frames_from_list(const struct kernel *kernel, const char *module, uint64_t address,
                             uint64_t offset, source_frames *frames) {
    const struct symbol *symbol = symbol_table_find(&kernel->symbols, address);
    bool is_right = symbol && !strcmp(strchr(symbol->name, 0) + 1, module) &&
                    strcmp(symbol->name, "_etext") != 0 && strcmp(symbol->name, "_einittext") != 0;
    frames_of_symbol(is_right ? symbol : NULL, address, offset, frames);
}

uint32_t kernel_frames(struct kernel *kernel, uint64_t address, enum detail detail,
                       source_frames *frames) {
    task_wait(&kernel->loading);
    if (kernel->image)
        binary_frames(kernel->image, address + kernel->image_shift, address, detail, frames);
    else
        frames_from_list(kernel, "", address + kernel->list_shift, address, frames);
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
    uint64_t start = kernel->loaded_modules ? present_start(kernel, module)
                     : kernel->list_shift   ? 0 /* a list from another boot */
                                            : module->start;
    frames->count = 0;
    if (start)
        frames_from_list(kernel, module->name, start + offset, offset, frames);
    return kernel->problems ? kernel->problems : frames->count ? 0 : PROBLEM_MISSING;
}
