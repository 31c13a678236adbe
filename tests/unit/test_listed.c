/* The made-up addresses of functions that were read from runtimes. */
#include "unit.h"

#include "perfdata/listed.h"

TEST(addresses_are_those_that_captures_store) {
    assert_int_equal(address_of_line(listed_address(LANGUAGE_PYTHON, 3), 5), 0x0100000000c0000b);
    assert_int_equal(address_of_line(listed_address(LANGUAGE_JAVA, 3), 0), 0x0101000000c00001);
}

TEST(a_later_language_is_not_taken_for_a_known_one) {
    for (enum language language = 0; language < NO_LANGUAGE; language++)
        assert_int_equal(language_at(address_of_line(listed_address(language, 3), 5)), language);
    assert_string_equal(object_of_language(LANGUAGES), "[runtime]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_those_that_captures_store),
        cmocka_unit_test(a_later_language_is_not_taken_for_a_known_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
