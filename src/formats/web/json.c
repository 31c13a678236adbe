#include "formats/web/json.h"

static void start_value(struct json *json, const char *key) {
    if (json->needs_comma)
        output_char(json->output, ',');
    if (key)
        output_format(json->output, "\n\"%s\":", key);
    json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket) {
    start_value(json, key);
    output_char(json->output, bracket);
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket) {
    output_char(json->output, bracket);
    json->needs_comma = true;
}

void json_number(struct json *json, const char *key, uint64_t number) {
    start_value(json, key);
    output_decimal(json->output, number);
}

void json_text(struct json *json, const char *key, const char *text) {
    start_value(json, key);
    output_char(json->output, '"');
    for (size_t plain;
         plain = strcspn(text, "\"\\<>&\n"), output_bytes(json->output, text, plain), text[plain];
         text += plain + 1)
        output_format(json->output, "\\u%04x", text[plain]);
    output_char(json->output, '"');
}

void json_name(struct json *json, string_id name) {
    vector_extend(&json->number_of, name + 1);
    if (!json->number_of.items[name]) {
        vector_push(&json->names, name);
        json->number_of.items[name] = (uint32_t)json->names.count;
    }
    json_number(json, NULL, json->number_of.items[name] - 1);
}

void json_grid(struct json *json, const struct grid *grid) {
    static const char *const kinds[] = {
        [GRID_PLAIN] = "plain", [GRID_HEADING] = "heading", [GRID_REMARK] = "remark"};
    json_open(json, NULL, '{');
    json_text(json, "title", grid->title);
    json_open(json, "columns", '[');
    vector_each (column, &grid->columns) {
        json_open(json, NULL, '{');
        json_text(json, "title", column->title);
        json_text(json, "group", column->group ? column->group : "");
        json_number(json, "isText", column->is_text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "rows", '[');
    vector_each (row, &grid->rows) {
        json_open(json, NULL, '[');
        json_text(json, NULL, kinds[row->kind]);
        for (size_t i = 0; i < row->count; i++)
            json_text(json, NULL, grid_cell(grid, row, i));
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void json_begin(struct json *json, struct output *output, const struct interner *strings) {
    *json = (struct json){.output = output, .strings = strings};
    json_open(json, NULL, '{');
}

void json_end(struct json *json) {
    json_open(json, "names", '[');
    vector_each (name, &json->names)
        json_text(json, NULL, text_of(json->strings, *name));
    json_close(json, ']');
    json_close(json, '}');
    vector_deinit(&json->number_of);
    vector_deinit(&json->names);
}
