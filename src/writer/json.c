#include "writer/json.h"

#include <math.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

static void forward(void *output, const char *bytes, size_t size) {
    output_bytes(output, bytes, size);
}

/* These characters can only be inside strings, where an escape means the same. */
static void forward_without_markup(void *output, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<' || bytes[i] == '>' || bytes[i] == '&')
            output_format(output, "\\u%04x", bytes[i]);
        else
            output_char(output, bytes[i]);
    }
}

static void *allocate_for_generator(void *context, size_t size) {
    (void)context;
    return allocate(1, size);
}

static void *reallocate_for_generator(void *context, void *old, size_t size) {
    (void)context;
    return reallocate(old, 1, size);
}

static void free_for_generator(void *context, void *memory) {
    (void)context;
    free(memory);
}

void json_begin(struct json *json, struct output *output, enum json_style style) {
    yajl_alloc_funcs memory = {allocate_for_generator, reallocate_for_generator,
                               free_for_generator};
    *json = (struct json){yajl_gen_alloc(&memory), output};
    yajl_gen_config(json->generator, yajl_gen_print_callback,
                    style == JSON_IN_SCRIPT ? forward_without_markup : forward, output);
    yajl_gen_config(json->generator, yajl_gen_beautify, style == JSON_INDENTED);
    yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
    yajl_gen_map_open(json->generator);
}

void json_end(struct json *json) {
    yajl_gen_map_close(json->generator);
    yajl_gen_free(json->generator);
}

static yajl_gen after_key(struct json *json, const char *key) {
    if (key)
        yajl_gen_string(json->generator, (const unsigned char *)key, strlen(key));
    return json->generator;
}

void json_open_object(struct json *json, const char *key) {
    yajl_gen_map_open(after_key(json, key));
}

void json_close_object(struct json *json) {
    yajl_gen_map_close(json->generator);
}

void json_open_array(struct json *json, const char *key) {
    yajl_gen_array_open(after_key(json, key));
}

void json_close_array(struct json *json) {
    yajl_gen_array_close(json->generator);
}

void json_text(struct json *json, const char *key, const char *text) {
    yajl_gen_string(after_key(json, key), (const unsigned char *)text, strlen(text));
}

void json_number(struct json *json, const char *key, uint64_t number) {
    char digits[MOST_DIGITS], *first = format_digits(digits + sizeof digits, number, 10);
    yajl_gen_number(after_key(json, key), first, (size_t)(digits + sizeof digits - first));
}

void json_signed(struct json *json, const char *key, int64_t number) {
    if (number < 0)
        yajl_gen_integer(after_key(json, key), number);
    else
        json_number(json, key, (uint64_t)number);
}

void json_scaled(struct json *json, const char *key, uint64_t number, unsigned decimals) {
    char text[MOST_DIGITS + 1], *first = format_scaled(text + sizeof text, number, decimals);
    yajl_gen_number(after_key(json, key), first, (size_t)(text + sizeof text - first));
}

void json_bool(struct json *json, const char *key, bool value) {
    yajl_gen_bool(after_key(json, key), value);
}

void json_null(struct json *json, const char *key) {
    yajl_gen_null(after_key(json, key));
}

void json_real(struct json *json, const char *key, double number) {
    char text[32];
    double steps = fabs(number) < 1e6 ? 1000 : 1;
    int length = snprintf(text, sizeof text, "%.15g", round(number * steps) / steps + 0.0);
    yajl_gen_number(after_key(json, key), text, (size_t)length);
}
