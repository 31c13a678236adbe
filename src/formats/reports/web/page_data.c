#include "formats/reports/web/page_data.h"

uint32_t number_by_use(struct first_uses *uses, uint32_t id) {
    vector_extend(&uses->number_of, id + 1);
    if (!uses->number_of.items[id]) {
        vector_push(&uses->ids, id);
        uses->number_of.items[id] = (uint32_t)uses->ids.count;
    }
    return uses->number_of.items[id] - 1;
}

void first_uses_deinit(struct first_uses *uses) {
    vector_deinit(&uses->number_of);
    vector_deinit(&uses->ids);
}

void page_data_packed(struct page_data *data, const char *key) {
    output_char(&data->packed, 0);
    json_text(&data->json, key, data->packed.buffer);
    data->packed.used = 0;
}

void page_data_grid(struct page_data *data, const char *key, const struct grid *grid) {
    struct json *json = &data->json;
    static const char *const kinds[] = {
        [GRID_PLAIN] = "plain", [GRID_HEADING] = "heading", [GRID_REMARK] = "remark"};
    json_open_object(json, key);
    json_text(json, "title", grid->title);
    json_open_array(json, "columns");
    vector_each (column, &grid->columns) {
        json_open_object(json, NULL);
        json_text(json, "title", column->title);
        json_text(json, "group", column->group ? column->group : "");
        json_number(json, "isText", column->is_text);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "rows");
    vector_each (row, &grid->rows) {
        json_open_array(json, NULL);
        json_text(json, NULL, kinds[row->kind]);
        for (size_t i = 0; i < row->count; i++)
            json_text(json, NULL, grid_cell(grid, row, i));
        json_close_array(json);
    }
    json_close_array(json);
    json_close_object(json);
}

void page_data_begin(struct page_data *data, const char *id, struct output *output,
                     const struct interner *strings) {
    *data = (struct page_data){.strings = strings};
    output_format(output, "<script id=\"%s\" type=\"application/json\">", id);
    json_begin(&data->json, output, JSON_IN_SCRIPT);
}

void page_data_end(struct page_data *data) {
    json_open_array(&data->json, "names");
    vector_each (name, &data->names.ids)
        json_text(&data->json, NULL, text_of(data->strings, *name));
    json_close_array(&data->json);
    json_end(&data->json);
    output_text(data->json.output, "</script>\n");
    first_uses_deinit(&data->names);
    output_discard(&data->packed);
}

void write_markup_text(struct output *output, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (strchr("<>&", text[i]))
            output_format(output, "&#%d;", text[i]);
        else
            output_char(output, text[i]);
    }
}
