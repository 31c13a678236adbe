#include "runtimes/python_layout.h"

#include "binary/elf_symbols.h"
#include "unwind/code_walk.h"

enum { OLDEST_MINOR = 11, FIRST_TO_PUBLISH = 13, FREE_THREADING_FIELD = 16 };

/*
 * For 3.11 and 3.12, each field's offset. From 3.13 on, where _Py_DebugOffsets has that; its own
 * layout changes with each minor version.
 */
static const uint16_t places[][PYTHON_FIELDS] = {
    {40, 0, 16, 8, 160, 56, 48, 32, 56, 68, 112, 128, 136, 72, 184, 16, 32, 32, 16, 48},
    {40, 0, 72, 8, 144, 56, 8, 0, 56, 70, 112, 128, 136, 68, 192, 16, 32, 32, 16, 40},
    {40,  64,  72,  168, 200, 184, 232, 240, 248, 264,
     280, 296, 304, 312, 344, 520, 528, 544, 552, 560},
    {40,  64,  72,  192, 224, 208, 256, 264, 272, 288,
     320, 336, 344, 352, 384, 600, 608, 624, 632, 640},
    {40,  64,  72,  192, 248, 208, 320, 328, 336, 352,
     384, 400, 408, 416, 448, 696, 704, 720, 728, 736}};

static struct cursor bytes_at(const struct binary *binary, uint64_t address) {
    return cursor_over(code_at(binary_segment(binary, address), address), false);
}

static uint64_t published(struct cursor table, unsigned place) {
    cursor_skip(&table, place);
    uint64_t value = cursor_u64(&table);
    return table.failed ? UINT64_MAX : value;
}

enum python_search find_python_layout(struct python_layout *layout, struct binary *binary,
                                      uint64_t bias) {
    Elf *elf = binary_elf(binary);
    GElf_Sym loop = elf_export(elf, "_PyEval_EvalFrameDefault");
    uint64_t runtime = elf_export(elf, "_PyRuntime").st_value,
             version_place = elf_export(elf, "Py_Version").st_value;
    if (!loop.st_value)
        return NOT_PYTHON;
    struct cursor table = bytes_at(binary, runtime);
    uint64_t version = version_place ? published(bytes_at(binary, version_place), 0) : 0;
    *layout =
        (struct python_layout){version >> 16 & 0xff, .runtime = runtime + bias,
                               .code_type = elf_export(elf, "PyCode_Type").st_value + bias,
                               .loop = {loop.st_value + bias, loop.st_value + loop.st_size + bias}};
    bool publishes = layout->minor >= FIRST_TO_PUBLISH, is_final = (version >> 4 & 0xf) >= 0xc;
    /* A debug build of the older ones has other offsets, and says so only by this symbol. */
    if (version >> 24 != 3 || layout->minor - OLDEST_MINOR >= COUNT_OF(places) || !is_final ||
        gelf_getclass(elf) != ELFCLASS64 ||
        (publishes ? table.left < 8 || memcmp(table.next, "xdebugpy", 8) != 0
                   : elf_export(elf, "_Py_ForgetReference").st_value != 0))
        return PYTHON_UNKNOWN;
    layout->is_free_threaded = publishes && published(table, FREE_THREADING_FIELD);
    for (enum python_field field = 0; field < PYTHON_FIELDS; field++) {
        uint64_t offset = places[layout->minor - OLDEST_MINOR][field];
        offset = publishes ? published(table, (unsigned)offset) : offset;
        if (offset > (field <= FIRST_THREAD ? UINT32_MAX : LARGEST_PYTHON_OBJECT - 8))
            return PYTHON_UNKNOWN;
        layout->offsets[field] = (uint32_t)offset;
    }
    return PYTHON_KNOWN;
}
