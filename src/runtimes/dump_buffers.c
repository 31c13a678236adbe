#include "runtimes/dump_buffers.h"

#include <stdio.h>

#include "base/remote.h"
#include "base/text.h"
#include "binary/elf_symbols.h"
#include "symbolize/registry.h"

enum { MOST_STREAMS = 1024, LARGEST_BUFFER = 4 << 20 };

/* The address of glibc's list of streams in a process; 0 if it has another C library. */
static uint64_t find_list(const struct address_space *space, const struct name_sources *sources) {
    const struct mapping *code = address_space_below(space, UINT64_MAX);
    while (code && !(code->is_executable && !strcmp(code->mapped->name, "libc.so.6")))
        code = code->start ? address_space_below(space, code->start - 1) : NULL;
    struct binary *binary = code ? mapped_object_binary(code->mapped, sources) : NULL;
    uint64_t list = binary ? elf_export(binary_elf(binary), "_IO_list_all").st_value : 0;
    return list ? list + binary_load_bias(
                             binary,
                             &(struct map_record){code->start, .file_offset = code->file_offset})
                : 0;
}

static bool writes_dump(const struct jit_files *files, uint64_t stream) {
    struct stat held, theirs;
    char *path = format_text("/proc/%d/fd/%d", files->pid,
                             (int)remote_word(files->pid, stream + offsetof(FILE, _fileno)));
    bool is_same = files->dump.is_held && !fstat(files->dump.descriptor, &held) &&
                   !stat(path, &theirs) && held.st_dev == theirs.st_dev &&
                   held.st_ino == theirs.st_ino;
    free(path);
    return is_same;
}

/* 0 if there is none. */
static uint64_t find_stream(struct symbolizer *symbolizer, const struct jit_files *files) {
    uint64_t list = find_list(symbolizer_space(symbolizer, files->pid),
                              &symbolizer_registry(symbolizer)->sources),
             stream = list ? remote_word(files->pid, list) : 0;
    for (unsigned tried = 0; stream && tried < MOST_STREAMS; tried++) {
        if (writes_dump(files, stream))
            return stream;
        stream = remote_word(files->pid, stream + offsetof(FILE, _chain));
    }
    return 0;
}

void dump_buffers_see(dump_buffers *buffers, struct symbolizer *symbolizer,
                      const struct record *mapping) {
    if (is_jit_dump(mapping->map.path))
        vector_push(buffers, (struct dump_buffer){
                                 &registry_jit(symbolizer_registry(symbolizer), mapping)->jit});
}

/* A reading that a flush or the end of the process has torn is dropped. */
static void read_buffer(const struct dump_buffer *buffer) {
    struct jit_file *dump = &buffer->files->dump;
    int32_t pid = buffer->files->pid;
    struct stat before, after;
    if (fstat(dump->descriptor, &before))
        return;
    uint64_t start = remote_word(pid, buffer->stream + offsetof(FILE, _IO_write_base)),
             size = remote_word(pid, buffer->stream + offsetof(FILE, _IO_write_ptr)) - start;
    if (!start || size > LARGEST_BUFFER)
        return;
    uint8_t *bytes = allocate(size, 1);
    if (read_remote_fully(pid, start, bytes, size) && !fstat(dump->descriptor, &after) &&
        after.st_size == before.st_size) {
        dump->unflushed.count = 0;
        vector_append(&dump->unflushed, bytes, size);
        dump->flushed_size = (size_t)after.st_size;
    }
    free(bytes);
}

void dump_buffers_read(dump_buffers *buffers, struct symbolizer *symbolizer) {
    for (size_t i = buffers->count; i--;) {
        struct dump_buffer *buffer = &buffers->items[i];
        buffer->stream = buffer->stream ? buffer->stream : find_stream(symbolizer, buffer->files);
        if (buffer->stream && writes_dump(buffer->files, buffer->stream))
            read_buffer(buffer);
        else
            *buffer = buffers->items[--buffers->count];
    }
}
