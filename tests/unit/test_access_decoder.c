#include "unit.h"

#include "x86/access_decoder.h"

#define DECODE(code, sampled)                                                                      \
    decode_access((struct bytes){(const uint8_t *)(code), sizeof(code) - 1}, sampled)

TEST(the_access_is_that_of_the_instruction_before) {
    /* lock add %rax,0x10(%rdi,%rsi,8); ret */
    struct access_recipe recipe = DECODE("\xf0\x48\x01\x44\xf7\x10\xc3", 6);
    struct registers registers = {.value = {[X86_DI] = 0x1000, [X86_SI] = 3}, .known = ~0U};
    assert_int_equal(recipe.kind, TOUCHES_MEMORY);
    assert_true(recipe.writes && recipe.is_locked);
    assert_int_equal(recipe.size, 8);
    assert_int_equal(access_address(&recipe, &registers), 0x1028);
}

TEST(a_load_that_is_stored_back_counts_as_a_write) {
    /* mov (%rdi),%rax; inc %rax; then a store to (%rdi), or to 8(%rdi) */
    assert_true(DECODE("\x48\x8b\x07\x48\xff\xc0\x48\x89\x07\xc3", 3).writes);
    assert_false(DECODE("\x48\x8b\x07\x48\xff\xc0\x48\x89\x47\x08\xc3", 3).writes);
}

TEST(an_overwritten_register_leaves_it_undecided) {
    /* mov (%rdi),%rdi; ret */
    assert_int_equal(DECODE("\x48\x8b\x3f\xc3", 3).kind, TOUCHES_UNDECIDED);
}

TEST(a_jump_target_leaves_it_undecided) {
    /* mov (%rdi),%rax; again: dec %rax; jnz again; ret */
    assert_int_equal(DECODE("\x48\x8b\x07\x48\xff\xc8\x75\xfb\xc3", 3).kind, TOUCHES_UNDECIDED);
}

TEST(an_address_alone_touches_nothing) {
    /* lea 8(%rdi),%rax; ret */
    assert_int_equal(DECODE("\x48\x8d\x47\x08\xc3", 4).kind, TOUCHES_NOTHING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_access_is_that_of_the_instruction_before),
        cmocka_unit_test(a_load_that_is_stored_back_counts_as_a_write),
        cmocka_unit_test(an_overwritten_register_leaves_it_undecided),
        cmocka_unit_test(a_jump_target_leaves_it_undecided),
        cmocka_unit_test(an_address_alone_touches_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
