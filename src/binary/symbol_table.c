#include "binary/symbol_table.h"

#include "base/sort.h"

/* The same choice as perf's, so that both tools give a function the same name. */
static bool is_better_alias(const struct symbol *a, const struct symbol *b) {
    if (a->is_unsized != b->is_unsized)
        return b->is_unsized;
    if (a->binding != b->binding)
        return a->binding > b->binding;
    size_t a_underscores = strspn(a->name, "_"), b_underscores = strspn(b->name, "_");
    if (a_underscores != b_underscores)
        return a_underscores < b_underscores;
    return strlen(a->name) > strlen(b->name);
}

static uint32_t covering(const struct symbol *symbols, size_t count, uint64_t address) {
    while (count && symbols[count - 1].end <= address)
        count = symbols[count - 1].enclosing;
    return (uint32_t)count;
}

void symbol_table_seal(struct symbol_table *table) {
    vector_sort_by_key(&table->symbols);
    struct symbol *symbols = table->symbols.items;
    size_t kept = 0;
    for (size_t next = 0; next < table->symbols.count;) {
        struct symbol best = symbols[next++];
        for (; next < table->symbols.count && symbols[next].start == best.start; next++) {
            bool is_better = is_better_alias(&symbols[next], &best);
            vector_push(&table->aliases,
                        (struct alias){best.start, (is_better ? best : symbols[next]).name});
            best = is_better ? symbols[next] : best;
        }
        if (kept && symbols[kept - 1].is_unsized && symbols[kept - 1].end > best.start)
            symbols[kept - 1].end = best.start;
        best.enclosing = covering(symbols, kept, best.start);
        if (!best.is_unsized || !best.enclosing) /* else a label within a function */
            symbols[kept++] = best;
    }
    table->symbols.count = kept;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address) {
    const struct symbol *symbols = table->symbols.items;
    uint32_t found = covering(symbols, vector_count_up_to(&table->symbols, address), address);
    return found ? &symbols[found - 1] : NULL;
}

bool symbol_table_has_alias(const struct symbol_table *table, uint64_t address, const char *name) {
    const struct symbol *symbol = symbol_table_find(table, address);
    size_t after = symbol && strcmp(symbol->name, name) != 0
                       ? vector_count_up_to(&table->aliases, symbol->start)
                       : 0;
    for (; after && table->aliases.items[after - 1].start == symbol->start; after--)
        if (!strcmp(table->aliases.items[after - 1].name, name))
            return true;
    return false;
}

bool symbol_table_is_shared(const struct symbol_table *table, const struct symbol *symbol) {
    size_t after = vector_count_up_to(&table->aliases, symbol->start);
    return after && table->aliases.items[after - 1].start == symbol->start;
}

void symbol_table_deinit(struct symbol_table *table) {
    vector_deinit(&table->aliases);
    vector_deinit(&table->symbols);
}

void frames_of_symbol(const struct symbol *symbol, uint64_t address, uint64_t offset,
                      source_frames *frames) {
    frames->count = 0;
    if (symbol && *symbol->name)
        vector_push(frames, (struct source_frame){.name = symbol->name,
                                                  .start = offset - (address - symbol->start)});
}
