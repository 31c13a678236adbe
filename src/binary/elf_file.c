#include "binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"

static void agree_on_version(void) {
    elf_version(EV_CURRENT);
}

static void prepare_libelf(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, agree_on_version);
}

static bool finish_opening(struct elf_file *file) {
    GElf_Ehdr header;
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header)) {
        elf_end(file->elf);
        if (file->descriptor >= 0)
            close(file->descriptor);
        free(file->image);
        *file = (struct elf_file){0};
        errno = ENOEXEC;
        return false;
    }
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (size > 0)
        file->build_id = build_id_of((struct bytes){id, (size_t)size}, (size_t)size);
    return true;
}

bool elf_file_open(struct elf_file *file, const char *path) {
    *file = (struct elf_file){0};
    file->descriptor = open_regular_file(path, &file->status);
    if (file->descriptor < 0)
        return false;
    prepare_libelf();
    char magic[SELFMAG];
    if (pread(file->descriptor, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG))
        file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    return finish_opening(file);
}

bool elf_file_adopt(struct elf_file *file, void *image, size_t size) {
    prepare_libelf();
    *file = (struct elf_file){.elf = elf_memory(image, size), .descriptor = -1, .image = image};
    return finish_opening(file);
}

bool elf_file_has_changed(const struct elf_file *file) {
    struct stat now;
    return file->elf && !file->is_copy && !fstat(file->descriptor, &now) &&
           (now.st_size != file->status.st_size ||
            nanoseconds_of(now.st_mtim) != nanoseconds_of(file->status.st_mtim));
}

void elf_file_detach(struct elf_file *file) {
    enum { LARGEST_COPY = 512 << 20, LEAST_ROOM_PER_BYTE = 8 };
    struct error ignored;
    struct statvfs disk;
    off_t size = file->status.st_size;
    struct elf_file copy = {
        .descriptor = open_scratch_file(&ignored), .status = file->status, .is_copy = true};
    if (size <= LARGEST_COPY && !fstatvfs(copy.descriptor, &disk) &&
        (uint64_t)size * LEAST_ROOM_PER_BYTE < disk.f_bavail * disk.f_frsize &&
        sendfile(copy.descriptor, file->descriptor, &(off_t){0}, (size_t)size) == size &&
        !elf_file_has_changed(file))
        copy.elf = elf_begin(copy.descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (!finish_opening(&copy))
        return;
    elf_file_close(file);
    *file = copy;
}

void elf_file_close(struct elf_file *file) {
    if (!file->elf)
        return;
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->image);
    *file = (struct elf_file){0};
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header) {
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header) {
    GElf_Shdr own;
    header = header ? header : &own;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            !strcmp(elf_section_name(elf, header), name))
            return section;
    return NULL;
}

struct bytes elf_section_bytes(Elf *elf, const char *name) {
    Elf_Data *data = elf_rawdata(elf_section(elf, name, NULL), NULL);
    return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

bool same_build_id(struct build_id a, struct build_id b) {
    return a.size && b.size && !memcmp(a.bytes, b.bytes, sizeof a.bytes);
}

struct build_id_text build_id_text(struct build_id id) {
    struct build_id_text text = {""};
    for (size_t i = 0; i < id.size; i++)
        snprintf(text.hex + 2 * i, 3, "%02x", id.bytes[i]);
    return text;
}

struct build_id build_id_in_notes(struct bytes notes) {
    for (struct cursor cursor = cursor_over(notes, false); cursor.left;) {
        uint64_t name_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
        uint32_t type = cursor_u32(&cursor);
        struct bytes name = cursor_bytes(&cursor, (name_size + 3) & ~3ULL);
        struct bytes content = cursor_bytes(&cursor, (size + 3) & ~3ULL);
        if (type == NT_GNU_BUILD_ID && name.size == 4 && !memcmp(name.data, "GNU", 4))
            return build_id_of(content, size);
    }
    return (struct build_id){0};
}

bool keep_if(struct elf_file *file, bool wanted) {
    if (!wanted)
        elf_file_close(file);
    return wanted;
}

bool open_with_build_id(struct elf_file *file, struct build_id id, const char *format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return id.size && length < PATH_MAX && elf_file_open(file, path) &&
           keep_if(file, same_build_id(file->build_id, id));
}
