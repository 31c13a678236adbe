#include "formats/web/page_data.h"

void page_data_name(struct page_data *data, string_id name) {
    vector_extend(&data->number_of, name + 1);
    if (!data->number_of.items[name]) {
        vector_push(&data->names, name);
        data->number_of.items[name] = (uint32_t)data->names.count;
    }
    json_number(&data->json, NULL, data->number_of.items[name] - 1);
}

void page_data_grid(struct page_data *data, const struct grid *grid) {
    struct json *json = &data->json;
    static const char *const kinds[] = {
        [GRID_PLAIN] = "plain", [GRID_HEADING] = "heading", [GRID_REMARK] = "remark"};
    json_open_object(json, NULL);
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

void page_data_begin(struct page_data *data, struct output *output,
                     const struct interner *strings) {
    *data = (struct page_data){.strings = strings};
    json_begin(&data->json, output, JSON_IN_SCRIPT);
}

void page_data_end(struct page_data *data) {
    json_open_array(&data->json, "names");
    vector_each (name, &data->names)
        json_text(&data->json, NULL, text_of(data->strings, *name));
    json_close_array(&data->json);
    json_end(&data->json);
    vector_deinit(&data->number_of);
    vector_deinit(&data->names);
}
