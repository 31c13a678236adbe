#include "unit.h"

#include <stdio.h>

#include "base/cursor.h"
#include "base/prefix_tree.h"
#include "base/text.h"

TEST(cursor_swaps_and_stays_failed) {
    const uint8_t bytes[] = {1, 2, 3, 4, 5, 6};
    struct cursor cursor = cursor_over((struct bytes){bytes, sizeof bytes}, true);
    assert_int_equal(cursor_u32(&cursor), 0x01020304);
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_true(cursor.failed);
    assert_int_equal(cursor_u8(&cursor), 0);
}

TEST(cursor_refuses_an_array_whose_size_wraps) {
    const uint8_t bytes[8] = {0};
    struct cursor cursor = cursor_over((struct bytes){bytes, sizeof bytes}, false);
    assert_true(cursor_array(&cursor, (1ULL << 61) + 1, 8).failed);
}

TEST(interner_gives_equal_text_one_id) {
    struct interner interner = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned i = 1; i <= 5000; i++) {
            char text[16];
            snprintf(text, sizeof text, "name%u", i);
            assert_int_equal(intern(&interner, text), i);
            assert_string_equal(text_of(&interner, i), text);
        }
    }
    interner_deinit(&interner);
}

TEST(prefix_tree_agrees_with_a_plain_table) {
    struct prefix_tree tree;
    TABLE(struct prefix_node) plain = {0};
    prefix_tree_init(&tree);
    uint64_t seed = 1;
    for (int path = 0; path < 5000; path++) {
        uint32_t node = 0;
        for (uint32_t depth = next_random(&seed) % 12; depth; depth--) {
            struct prefix_node step = {node, next_random(&seed) % 3};
            node = prefix_tree_child(&tree, node, step.item);
            assert_int_equal(node, table_intern(&plain, &step, sizeof step) + 1);
        }
    }
    table_deinit(&plain);
    prefix_tree_deinit(&tree);
}

TEST(unprintable_bytes_are_escaped) {
    static const char *const cases[][2] = {
        {"caf\xc3\xa9 <&>", "caf\xc3\xa9 <&>"},
        {"a\nb\x1b[0m", "a\\x0ab\\x1b[0m"},
        {"cut \xe6\x97", "cut \\xe6\\x97"},
        {"\xc2\x9b", "\\xc2\\x9b"},
        {"\xc0\xaf", "\\xc0\\xaf"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = printable_copy(cases[i][0]);
        assert_string_equal(text, cases[i][1]);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursor_swaps_and_stays_failed),
        cmocka_unit_test(cursor_refuses_an_array_whose_size_wraps),
        cmocka_unit_test(interner_gives_equal_text_one_id),
        cmocka_unit_test(prefix_tree_agrees_with_a_plain_table),
        cmocka_unit_test(unprintable_bytes_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
