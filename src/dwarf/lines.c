#include "dwarf/lines.h"

#include <dwarf.h>

#include "base/sort.h"

struct line_program {
    struct line_table *table;
    struct unit forms; /* the unit, with the sizes of this table */
    text_list folders;
    uint8_t instruction_size, line_range, first_special;
    int8_t line_base;
    struct bytes operand_counts;
};

static const char *joined(struct line_program *program, const char *folder, const char *name) {
    if (!name || *name == '/' || !folder)
        return name;
    char *path = arena_allocate(&program->table->paths, strlen(folder) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    return path;
}

static void add_file(struct line_program *program, const char *name, uint64_t folder_number) {
    const char *folder =
        folder_number < program->folders.count ? program->folders.items[folder_number] : NULL;
    vector_push(&program->table->files, joined(program, folder, name));
}

static void add_folder(struct line_program *program, const char *name) {
    const char *first = program->folders.count ? program->folders.items[0] : NULL;
    /* The first is where the compiler ran. A build that hides it makes all paths relative to one
     * root. */
    const char *path = joined(program, first && *first == '/' ? first : NULL, name);
    vector_push(&program->folders, path);
}

/* From DWARF 5 on, each list starts with the forms of its items. */
static void read_described_list(struct line_program *program, struct cursor *header,
                                bool has_files) {
    unsigned fields = cursor_u8(header);
    struct cursor description = *header;
    for (unsigned i = 0; i < 2 * fields; i++)
        cursor_varint(header);
    uint64_t count = cursor_varint(header);
    for (count = count > header->left ? 0 : count; count && !header->failed; count--) {
        struct cursor layout = description;
        const char *name = NULL;
        uint64_t folder = 0;
        for (unsigned i = 0; i < fields; i++) {
            uint64_t content = cursor_varint(&layout);
            struct cursor start = *header;
            struct dwarf_value value = take_value(&program->forms, header, cursor_varint(&layout));
            if (has_files && content == DW_LNCT_MD5 && start.left - header->left == DIGEST_SIZE) {
                vector_extend(&program->table->digests, program->table->files.count + 1);
                vector_last(&program->table->digests) = start.next;
            }
            name = content == DW_LNCT_path ? value_text(&program->forms, value) : name;
            folder = content == DW_LNCT_directory_index ? value.number : folder;
        }
        if (has_files)
            add_file(program, name, folder);
        else
            add_folder(program, name);
    }
}

static void read_plain_lists(struct line_program *program, struct cursor *header,
                             const char *folder) {
    do
        add_folder(program, folder);
    while (*(folder = cursor_text(header)));
    vector_push(&program->table->files, NULL);
    for (const char *name; *(name = cursor_text(header));) {
        add_file(program, name, cursor_varint(header));
        cursor_varint(header); /* its date and its size */
        cursor_varint(header);
    }
}

static void end_sequence(struct line_table *table, size_t first, uint64_t end, uint64_t lowest) {
    uint64_t start = first < table->rows.count ? table->rows.items[first].address : end;
    if (start >= lowest && start < end)
        vector_push(&table->sequences,
                    (struct line_sequence){start, end, first, table->rows.count - first});
    else
        table->rows.count = first;
}

static void run_program(const struct line_program *program, struct cursor code, uint64_t lowest) {
    struct line_table *table = program->table;
    struct line_row row = {0, 1, 1};
    size_t first = 0;
    while (code.left) {
        unsigned operation = cursor_u8(&code), special = operation - program->first_special;
        if (operation >= program->first_special) {
            row.address += special / program->line_range * program->instruction_size;
            row.line += (uint32_t)(program->line_base + (int)(special % program->line_range));
            vector_push(&table->rows, row);
        } else if (!operation) {
            struct cursor extended = cursor_take(&code, cursor_varint(&code));
            operation = cursor_u8(&extended);
            if (operation == DW_LNE_set_address)
                row.address = take_sized(&extended, (unsigned)extended.left);
            if (operation != DW_LNE_end_sequence)
                continue;
            end_sequence(table, first, row.address, lowest);
            first = table->rows.count;
            row = (struct line_row){0, 1, 1};
        } else if (operation == DW_LNS_copy) {
            vector_push(&table->rows, row);
        } else if (operation == DW_LNS_advance_pc) {
            row.address += cursor_varint(&code) * program->instruction_size;
        } else if (operation == DW_LNS_advance_line) {
            row.line += (uint32_t)cursor_signed_varint(&code);
        } else if (operation == DW_LNS_set_file) {
            row.file = (uint32_t)cursor_varint(&code);
        } else if (operation == DW_LNS_const_add_pc) {
            row.address += (UINT8_MAX - program->first_special) / program->line_range *
                           program->instruction_size;
        } else if (operation == DW_LNS_fixed_advance_pc) {
            row.address += cursor_u16(&code);
        } else {
            for (unsigned left = program->operand_counts.data[operation - 1]; left; left--)
                cursor_varint(&code);
        }
    }
}

void line_table_read(struct line_table *table, const struct unit *unit,
                     const struct dwarf_entry *root, struct bytes section, uint64_t lowest) {
    struct line_program program = {table, *unit};
    struct dwarf_value offset = entry_value(root, AT_LINE_TABLE);
    struct cursor rest = cursor_over(section, unit->file->swapped);
    cursor_skip(&rest, offset.form ? offset.number : UINT64_MAX);
    struct cursor code = take_contribution(&rest, &program.forms.offset_size);
    unsigned version = cursor_u16(&code);
    cursor_skip(&code, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
    struct cursor header = cursor_take(&code, take_sized(&code, program.forms.offset_size));
    program.instruction_size = cursor_u8(&header);
    cursor_skip(&header, version >= 4 ? 2 : 1); /* operations in an instruction; statements */
    program.line_base = (int8_t)cursor_u8(&header);
    program.line_range = cursor_u8(&header);
    program.first_special = cursor_u8(&header);
    program.operand_counts = cursor_bytes(&header, program.first_special - 1ULL);
    if (header.failed || !program.line_range)
        return;
    if (version >= 5) {
        read_described_list(&program, &header, false);
        read_described_list(&program, &header, true);
    } else {
        read_plain_lists(&program, &header, value_text(unit, entry_value(root, AT_FOLDER)));
    }
    run_program(&program, code, lowest);
    vector_sort_by_key(&table->sequences);
    vector_deinit(&program.folders);
}

void line_table_deinit(struct line_table *table) {
    vector_deinit(&table->files);
    vector_deinit(&table->digests);
    vector_deinit(&table->rows);
    vector_deinit(&table->sequences);
    arena_deinit(&table->paths);
}

static uint32_t lines_apart(const struct line_table *table, const struct line_sequence *sequence,
                            uint32_t line) {
    uint32_t first = table->rows.items[sequence->first_row].line;
    return first > line ? first - line : line - first;
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t address,
                                       uint32_t function_line) {
    size_t after = vector_count_up_to(&table->sequences, address);
    if (!after)
        return NULL;
    const struct line_sequence *all = table->sequences.items, *sequence = &all[after - 1];
    for (; after && all[after - 1].start == sequence->start; after--)
        if (lines_apart(table, &all[after - 1], function_line) <=
            lines_apart(table, sequence, function_line))
            sequence = &all[after - 1];
    const struct line_row *rows = &table->rows.items[sequence->first_row];
    size_t before = count_up_to(rows, sequence->row_count, sizeof *rows, address);
    return before && address < sequence->end ? &rows[before - 1] : NULL;
}
