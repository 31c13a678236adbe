/*
 * Linked into a program that uses pages.h, this does the kernel's part, also under an emulator.
 * Each fault writes to standard output the registers in perf's order, a size, and that much stack.
 * The maps go to standard error.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static __thread char *stack_end;

static void take_snapshot(int number, siginfo_t *information, void *context) {
    mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
    char *sp = (char *)saved->sp;
    write(1, saved->regs, 33 * 8); /* sp and pc follow them */
#else
    char *sp = (char *)saved->gregs[REG_ESP];
    int order[] = {REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI, REG_EDI, REG_EBP, REG_ESP, REG_EIP};
    for (int i = 0; i < 9; i++)
        write(1, &(uint64_t){(uint32_t)saved->gregs[order[i]]}, 8);
#endif
    uint64_t size = (stack_end - sp) & -8;
    write(1, &size, 8);
    write(1, sp, size);
    mprotect((void *)((uintptr_t)information->si_addr & -4096), 4096, PROT_READ | PROT_WRITE);
}

/* reserve_pages calls this in each thread, whose own variables lie above its stack. */
int madvise(void *pages, size_t size, int advice) {
    stack_end = gettid() == getpid() ? (char *)environ : (char *)&stack_end;
    struct sigaction action = {.sa_sigaction = take_snapshot, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, 0);
    char text[4096];
    for (int maps = open("/proc/self/maps", O_RDONLY), got;
         (got = read(maps, text, sizeof text)) > 0;)
        write(2, text, got);
    return mprotect(pages, 1 << 20, PROT_NONE);
}

#ifdef __aarch64__
/* Handlers return to this in place of the emulator's own page. Like the vDSO's, it has no tables.
 */
void trampoline(void);
__asm__(".text\nnop\n.globl trampoline\n.type trampoline,@function\ntrampoline: mov x8, 139\nsvc "
        "0\n.size trampoline,8");

int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    enum { RESTORER = 0x4000000 };
    struct sigaction own = *action;
    own.sa_flags |= RESTORER;
    own.sa_restorer = trampoline;
    return __sigaction(number, &own, old);
}
#endif
