/*
 * Shapes of x86-64 code from Debian's libraries. Each writes to the page that it is given. They are
 * called through pointers, and their symbols are mere labels, so only their own code shows a frame.
 */
#include "pages.h"

#define ROUTINE(name, code)                                                                        \
    void name(char *page, long size);                                                              \
    __asm__(".text; .globl " #name "; " #name ": " code "; ud2")

#define CALL(routine, count)                                                                       \
    for (int i = 0; i < (count); i++, next_page += 4096) {                                         \
        void (*volatile pointer)(char *, long) = routine;                                          \
        pointer(next_page, 96);                                                                    \
    }

#define TOUCH "movb $1,(%rdi); "

/* GMP's mul_basecase, whose loop goes round by a computed jump. */
ROUTINE(computed_loop, "push %rbp; push %r14; lea 1f(%rip),%r14; xor %ebp,%ebp; 1: " TOUCH
                       "dec %rsi; jz 2f; jmp *%r14; 2: pop %r14; pop %rbp; ret");
/* mksh's, whose only way out is a case of a switch, and not the first. */
ROUTINE(switches,
        "push %rbx; lea 3f(%rip),%rbx; " TOUCH "jmp 1f; 1: jmp *%rbx; 2: jmp 1b; 3: pop %rbx; ret");
ROUTINE(computed_tail_call,
        "push %rbx; lea 1f(%rip),%rax; " TOUCH "pop %rbx; jmp *%rax; ud2; 1: ret");
/* x264's. */
ROUTINE(helper, TOUCH "ret");
ROUTINE(calls_with_no_frame, "call helper; ret");
ROUTINE(keeps_sp_in_rcx, "mov %rsp,%rcx; and $-32,%rsp; sub $96,%rsp; call helper;"
                         "mov %rcx,%rsp; ret");
/* x265's, after its prologue and before. */
#define REALIGN "mov %rsp,%rax; and $-32,%rsp; sub $96,%rsp; mov %rax,64(%rsp); "
ROUTINE(keeps_sp_in_frame, REALIGN TOUCH "mov 64(%rsp),%rsp; ret");
ROUTINE(about_to_realign, TOUCH REALIGN "mov 64(%rsp),%rsp; ret");
/* OpenSSL's AES-GCM. */
ROUTINE(tables_use_rax, ".cfi_startproc; mov %rsp,%rax; .cfi_def_cfa_register %rax; and $-128,%rsp;"
                        "call helper; mov %rax,%rsp; ret; .cfi_endproc");
/* The frame pointer is still its caller's, and leads to a call that might have come here. */
ROUTINE(unreadable, "sub %rsi,%rsp; " TOUCH "add %rsi,%rsp; ret");

FUNCTION void run(char *page, long size) {
    CALL(computed_loop, 1);
    CALL(switches, 2);
    CALL(computed_tail_call, 3);
    CALL(calls_with_no_frame, 4);
    CALL(keeps_sp_in_rcx, 5);
    CALL(keeps_sp_in_frame, 6);
    CALL(about_to_realign, 7);
    CALL(tables_use_rax, 8);
    CALL(unreadable, 9);
}

int main(void) {
    reserve_pages();
    CALL(run, 1);
}
