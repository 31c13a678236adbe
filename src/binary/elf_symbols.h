/* Symbol tables from ELF files. Names are borrowed from the files. */
#pragma once

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

enum symbol_class { SYMBOLS_OF_CODE, SYMBOLS_OF_DATA };

/* Adds those of SHT_SYMTAB or SHT_DYNSYM. False if the file has no such table. */
bool add_elf_symbols(struct symbol_table *table, Elf *elf, uint32_t table_type,
                     enum symbol_class class);
/* Adds "name@plt" for each stub. `functions` is sealed, and names the indirect ones. */
void add_plt_symbols(struct symbol_table *stubs, Elf *elf, const struct symbol_table *functions,
                     struct arena *names);
bool is_plt_section(Elf *elf, const GElf_Shdr *header);
/* The value of a symbol of any kind, or 0. */
uint64_t elf_symbol_value(Elf *elf, const char *name);
/* Zeroed if the file exports no such symbol. */
GElf_Sym elf_export(Elf *elf, const char *name);
/* Unpacks the small symbol table that some distributions leave in stripped files. */
bool open_mini_debug_info(struct elf_file *file, Elf *elf);
