#include "symbolize/kallsyms.h"

#include "base/text.h"

enum { LONGEST_FUNCTION = 256 << 10, USUAL_LINE_LENGTH = 40 };

/* "ffffffff81000000 T name", then perhaps a tab and "[module]". */
static void read_line(struct kallsyms *list, char *line, char *line_end, const char *anchor,
                      uint64_t end) {
    struct symbol symbol = {.is_unsized = true};
    char *rest = line + read_hex(line, line_end, &symbol.start);
    if (!symbol.start || line_end - rest < 4 || rest[0] != ' ' || rest[2] != ' ')
        return;
    line_end -= line_end[-1] == '\r';
    char type = rest[1], *name = rest + 3, *tab = memchr(name, '\t', (size_t)(line_end - name));
    *line_end = 0;
    if (tab) {
        *tab = 0;
    } else { /* the name moves, to make room for an empty module name */
        memmove(name - 1, name, (size_t)(line_end - name) + 1);
        name--;
    }
    if (!tab && *name == *anchor && !strcmp(name, anchor))
        list->anchor_address = symbol.start;
    list->has_text_end |= name[0] == '_' && name[1] == 'e' && !strcmp(name, "_etext");
    list->has_end |= symbol.start == end && starts_with(name, "_e");
    bool is_code = (type == 't' || type == 'T' || type == 'w' || type == 'W') && *name != '$';
    if (!is_code && !tab)
        return;
    /* A module's data symbol is kept without a name, to end the code before it. */
    symbol.name = is_code ? name : tab;
    symbol.end = symbol.start + LONGEST_FUNCTION > symbol.start ? symbol.start + LONGEST_FUNCTION
                                                                : UINT64_MAX;
    symbol.binding = type == 'T' ? BINDING_GLOBAL : type == 't' ? BINDING_LOCAL : BINDING_WEAK;
    vector_push(&list->symbols.symbols, symbol);
}

bool kallsyms_read(struct kallsyms *list, char *text, const char *anchor, uint64_t end) {
    kallsyms_deinit(list);
    list->text = text;
    if (!text)
        return false;
    vector_reserve(&list->symbols.symbols, strlen(text) / USUAL_LINE_LENGTH);
    for (bool is_last = false; !is_last;) {
        char *line_end = strchrnul(text, '\n');
        is_last = !*line_end;
        read_line(list, text, line_end, anchor, end);
        text = line_end + 1;
    }
    symbol_table_seal(&list->symbols);
    return list->symbols.symbols.count;
}

void kallsyms_deinit(struct kallsyms *list) {
    symbol_table_deinit(&list->symbols);
    free(list->text);
    *list = (struct kallsyms){0};
}

const struct symbol *kallsyms_find(const struct kallsyms *list, const char *module,
                                   uint64_t address) {
    const struct symbol *symbol = symbol_table_find(&list->symbols, address);
    return symbol && !strcmp(strchr(symbol->name, 0) + 1, module) &&
                   strcmp(symbol->name, "_etext") != 0 && strcmp(symbol->name, "_einittext") != 0
               ? symbol
               : NULL;
}
