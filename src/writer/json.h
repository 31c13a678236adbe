/* JSON written through YAJL to an output. Texts must be valid UTF-8. */
#pragma once

#include "writer/output.h"

enum json_style {
    JSON_INDENTED,
    JSON_COMPACT,
    JSON_IN_SCRIPT /* holds no <, > or &, so it is safe in a script element of HTML or SVG */
};

struct json {
    struct yajl_gen_t *generator;
    struct output *output;
};

/* Opens the outermost object. `json` must not move. */
void json_begin(struct json *json, struct output *output, enum json_style style);
void json_end(struct json *json);

/* `key` is NULL inside an array. */
void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, uint64_t number);
void json_signed(struct json *json, const char *key, int64_t number);
/* Exactly, as format_scaled has it. */
void json_scaled(struct json *json, const char *key, uint64_t number, unsigned decimals);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
/* To three decimals, or to none from a million on. */
void json_real(struct json *json, const char *key, double number);
