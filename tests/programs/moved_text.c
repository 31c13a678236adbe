/* Linked into a program, this puts an anonymous copy in the place of its code, as for huge pages.
 */
#define _GNU_SOURCE
#include <link.h>
#include <string.h>
#include <sys/mman.h>

static int move_segments(struct dl_phdr_info *program, size_t size, void *unused) {
    for (const Elf64_Phdr *it = program->dlpi_phdr; it < program->dlpi_phdr + program->dlpi_phnum;
         it++) {
        if (it->p_type != PT_LOAD || !(it->p_flags & PF_X))
            continue;
        char *start = (char *)program->dlpi_addr + (it->p_vaddr & -4096);
        size = it->p_vaddr % 4096 + it->p_memsz;
        char *copy = mmap(0, size, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mremap(memcpy(copy, start, size), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
        mprotect(start, size, PROT_READ | PROT_EXEC);
    }
    return 1;
}

__attribute__((constructor)) static void move_text(void) {
    dl_iterate_phdr(move_segments, 0);
}
