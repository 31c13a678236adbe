#include "x86/assembly.h"

#include "x86/instruction.h"

struct assembly_text x86_assembly(struct bytes code, uint64_t address, bool is_64_bit,
                                  bool as_intel) {
    static const ZydisFormatterProperty unwanted[] = {
        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
    struct assembly_text assembly = {""};
    struct x86_instruction instruction;
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter,
                       as_intel ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        ZydisFormatterSetProperty(&formatter, unwanted[i], 0);
    if (x86_decode(code, is_64_bit, &instruction))
        ZydisFormatterFormatInstruction(&formatter, &instruction.decoded, instruction.operands,
                                        instruction.decoded.operand_count_visible, assembly.text,
                                        sizeof assembly.text, address, NULL);
    return assembly;
}
