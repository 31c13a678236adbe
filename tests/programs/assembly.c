/* x86-64 and aarch64 routines as people write them. Each writes to the page that it is given. */
#include "pages.h"

#define ROUTINE(name, code)                                                                        \
    void name(char *page, long size);                                                              \
    __asm__(".text; .globl " #name "; .type " #name ",@function; " #name ": " code                 \
            "; .size " #name ",.-" #name)

#define CALL(routine, count)                                                                       \
    for (int i = 0; i < (count); i++, next_page += 4096)                                           \
    routine(next_page, 96)

#ifdef __aarch64__
#define TOUCH "strb wzr,[x0]; "

ROUTINE(frameless, TOUCH "ret");
ROUTINE(helper, "ret");
ROUTINE(
    before_its_record,
    "mov x12,5008; sub sp,sp,x12; " TOUCH
    "stp x29,x30,[sp]; mov x29,sp; bl helper; ldp x29,x30,[sp]; mov x12,5008; add sp,sp,x12; ret");
/* The shortest way to its fault leaves the link register alone, but it takes the other. */
ROUTINE(may_have_called, "stp x29,x30,[sp,-16]!; cbnz x1,2f; 1: " TOUCH
                         "bl helper; ldp x29,x30,[sp],16; ret; 2: bl helper; b 1b");
ROUTINE(other_link, "mov x15,x30; bl helper; " TOUCH "ret x15");
ROUTINE(other_column,
        ".cfi_startproc; .cfi_return_column 15; mov x15,x30; " TOUCH "ret x15; .cfi_endproc");

FUNCTION void run(void) {
    CALL(frameless, 1);
    CALL(before_its_record, 2);
    CALL(may_have_called, 3);
    CALL(other_link, 4);
    CALL(other_column, 5);
}
#else
#define TOUCH "movb $1,(%rdi); "

ROUTINE(frameless, TOUCH "ret");
ROUTINE(data_in_rbp, "push %rbx; push %rbp; push %r12; mov %rdi,%rbp; sub $40,%rsp; " TOUCH
                     "add $40,%rsp; pop %r12; pop %rbp; pop %rbx; ret");
ROUTINE(realigns, "push %rbx; mov %rsp,%rbx; sub %rsi,%rsp; and $-64,%rsp; " TOUCH
                  "mov %rbx,%rsp; pop %rbx; ret");
ROUTINE(jumps_away, "push %rbp; xor %ebp,%ebp; " TOUCH "pop %rbp; jmp frameless");
/* Its frame holds an address that looks like its caller's, from a call that has returned. */
ROUTINE(decoy, "call 1f; ret; 1: ret");
ROUTINE(keeps_old_address, "call decoy; sub $24,%rsp; " TOUCH "add $24,%rsp; ret");
ROUTINE(calls_on, "push %r15; call data_in_rbp; pop %r15; ret");
/* As in OpenSSL, the tables find the frame through a word below the stack pointer. */
ROUTINE(red_zone, ".cfi_startproc; mov %rsp,%rax; sub $200,%rsp; and $-32,%rsp; mov %rax,-8(%rsp);"
                  ".cfi_escape 0x0f,5,0x77,0x78,0x06,0x23,8; " TOUCH
                  "mov -8(%rsp),%rsp; .cfi_def_cfa %rsp,8; ret; .cfi_endproc");
/* Nothing tells the size of its frame, and it is called through a pointer. */
ROUTINE(hopeless, "push %rbp; xor %ebp,%ebp; sub %rsi,%rsp; not %rsi; " TOUCH
                  "not %rsi; add %rsi,%rsp; pop %rbp; ret");

void labelled(char *page, long size);
__asm__(".text; .globl labelled; .type labelled,@function; labelled: .cfi_startproc; nop;"
        "inner_label: " TOUCH "ret; .cfi_endproc");

static void (*volatile pointer)(char *page, long size);

FUNCTION void run(void) {
    CALL(frameless, 1);
    CALL(data_in_rbp, 2);
    CALL(realigns, 3);
    CALL(jumps_away, 4);
    CALL(keeps_old_address, 5);
    CALL(calls_on, 6);
    CALL(red_zone, 7);
    CALL(labelled, 8);
    pointer = data_in_rbp;
    CALL(pointer, 9);
    pointer = hopeless;
    CALL(pointer, 10);
}
#endif

int main(void) {
    reserve_pages();
    run();
    return 0;
}
