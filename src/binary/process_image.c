#include "binary/process_image.h"

#include <sys/mman.h>
#include <sys/uio.h>

#include "base/memory.h"

enum { PAGE = 4096, MOST_PAGES_OF_SHIFT = 64, LARGEST_IMAGE = 1 << 30 };

static bool read_memory(int32_t pid, uint64_t address, void *bytes, size_t size) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process */
    struct iovec here = {bytes, size}, there = {(void *)address, size};
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

static bool read_header(int32_t pid, uint64_t address, uint8_t *page) {
    return read_memory(pid, address, page, PAGE) && !memcmp(page, ELFMAG, SELFMAG);
}

/* A linker may load a segment some pages further on than it lies in the file. */
static uint64_t shifted_start(const struct map_record *map, uint64_t pages) {
    return map->start - map->file_offset - pages * PAGE;
}

bool is_elf_in_memory(int32_t pid, const struct map_record *map) {
    uint8_t page[PAGE];
    for (uint64_t shift = 0; shift <= (map->file_offset ? MOST_PAGES_OF_SHIFT : 0); shift++)
        if (read_header(pid, shifted_start(map, shift), page))
            return true;
    return false;
}

static void forget_sections(uint8_t *image) {
    if (image[EI_CLASS] == ELFCLASS32)
        ((Elf32_Ehdr *)image)->e_shoff = ((Elf32_Ehdr *)image)->e_shnum = 0;
    else
        ((Elf64_Ehdr *)image)->e_shoff = ((Elf64_Ehdr *)image)->e_shnum = 0;
}

/* The loader may have added the load address to the pointers there. */
static void restore_dynamic(uint8_t *items, size_t size, size_t word, uint64_t bias) {
    for (size_t at = 0; at + 2 * word <= size; at += 2 * word) {
        uint64_t tag = 0, value = 0;
        memcpy(&tag, items + at, word);
        memcpy(&value, items + at + word, word);
        if ((tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH) &&
            value >= bias)
            value -= bias;
        memcpy(items + at + word, &value, word);
    }
}

static bool copy_segments(struct elf_file *file, Elf *header, int32_t pid, uint64_t start,
                          const struct map_record *map) {
    GElf_Phdr segment;
    uint64_t size = 0, bias = start;
    bool has_mapping = false, is_whole = true;
    for (int i = 0; gelf_getphdr(header, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || segment.p_offset > LARGEST_IMAGE ||
            segment.p_filesz > LARGEST_IMAGE)
            continue;
        bias = size ? bias : start - (segment.p_vaddr - segment.p_offset);
        size =
            segment.p_offset + segment.p_filesz > size ? segment.p_offset + segment.p_filesz : size;
        has_mapping |= bias + segment.p_vaddr - segment.p_offset == map->start - map->file_offset &&
                       (segment.p_flags & PF_X || !(map->protection & PROT_EXEC));
    }
    if (!has_mapping || size < sizeof(Elf64_Ehdr))
        return false;
    uint8_t *image = allocate(size, 1);
    for (int i = 0; gelf_getphdr(header, i, &segment); i++) {
        if (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)
            continue;
        if (segment.p_type == PT_LOAD)
            is_whole &= read_memory(pid, bias + segment.p_vaddr, image + segment.p_offset,
                                    segment.p_filesz);
        else if (segment.p_type == PT_DYNAMIC)
            restore_dynamic(image + segment.p_offset, segment.p_filesz,
                            gelf_fsize(header, ELF_T_ADDR, 1, EV_CURRENT), bias);
    }
    forget_sections(image);
    return elf_file_adopt(file, image, size) && keep_if(file, is_whole);
}

static bool copy_image(struct elf_file *file, int32_t pid, uint64_t start,
                       const struct map_record *map) {
    struct elf_file header;
    uint8_t *page = allocate(PAGE, 1);
    bool has_header = read_header(pid, start, page);
    forget_sections(page);
    bool is_copied = elf_file_adopt(&header, page, PAGE) && has_header &&
                     copy_segments(file, header.elf, pid, start, map);
    elf_file_close(&header);
    return is_copied;
}

bool open_from_memory(struct elf_file *file, int32_t pid, const struct map_record *map) {
    if (!strcmp(map->path, "[vdso]")) { /* it is mapped whole */
        uint8_t *image = allocate(map->size, 1);
        read_memory(pid, map->start, image, map->size);
        return elf_file_adopt(file, image, map->size);
    }
    /* With lld and mold, several segments can begin with the header's page. */
    bool is_copied = false;
    for (uint64_t shift = 0; shift <= MOST_PAGES_OF_SHIFT && !is_copied; shift++)
        is_copied = copy_image(file, pid, shifted_start(map, shift), map);
    return is_copied &&
           keep_if(file, !map->build_id.size || same_build_id(file->build_id, map->build_id));
}
