#include "x86/plt.h"

static bool take_opcode(struct cursor *code, const char *opcode) {
    size_t size = strlen(opcode);
    bool matches = code->left >= size && !memcmp(code->next, opcode, size);
    cursor_skip(code, matches ? size : 0);
    return matches;
}

struct plt_stub decode_plt_stub(struct bytes code, uint64_t address) {
    struct cursor cursor = cursor_over(code, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    take_opcode(&cursor, "\xf3\x0f\x1e\xfa"); /* endbr64 */
    if (take_opcode(&cursor, "\x68"))         /* push $index */
        return (struct plt_stub){STUB_PUSHES_INDEX, cursor_u32(&cursor)};
    if (take_opcode(&cursor, "\x41\xbb")) /* mov $index, %r11d, as mold has it */
        cursor_u32(&cursor);
    take_opcode(&cursor, "\xf2");          /* bnd */
    if (!take_opcode(&cursor, "\xff\x25")) /* jmp *distance(%rip) */
        return (struct plt_stub){STUB_NONE, 0};
    int32_t distance = (int32_t)cursor_u32(&cursor);
    return (struct plt_stub){STUB_JUMPS_THROUGH,
                             address + code.size - cursor.left + (uint64_t)distance};
}
