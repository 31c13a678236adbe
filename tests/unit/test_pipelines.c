/* Which commands of a shell's text get a check of their status. */
#include "unit.h"

#include "base/vector.h"
#include "runner/pipelines.h"

/* `marked` is a command with « and » around each that is to be checked. */
static void check(const char *marked) {
    static const char after[] =
        " || { set $?; case $1 in 12[67]|13[2-69]) kill -$(($1-86)) $PPID;; esac; exit $1; } )";
    VECTOR(char) plain = {0}, wanted = {0};
    while (*marked) {
        const char *added = !strncmp(marked, "«", 2)   ? "( "
                            : !strncmp(marked, "»", 2) ? after
                                                       : NULL;
        vector_append(&plain, marked, added ? 0 : 1);
        vector_append(&wanted, added ? added : marked, added ? strlen(added) : 1);
        marked += added ? 2 : 1;
    }
    vector_push(&plain, 0);
    vector_push(&wanted, 0);
    char *checked = with_checked_pipelines(plain.items);
    assert_string_equal(checked, wanted.items);
    free(checked);
    vector_deinit(&plain);
    vector_deinit(&wanted);
}

TEST(each_simple_command_of_a_pipeline_is_checked) {
    check("«a» | «b»");
    check("«X=1 a 2>&1 <in»|«b >|out»|\n«c» # d | e");
    check("cd x && «a» | «b»; c\n(«d» | «e»)");
    check("for i in 1 2; do «a $i» | «b»; done | «c»");
    check("if x; then «a» | «b»; fi; { c; } | «d»; (e) 2>f | «g»");
    check("«a» | while read x; do b; done");
    check("«a» | { read x; b; }; «c» | (read y; d)");
    check("«a» | b & c");
}

TEST(quotes_and_substitutions_are_words) {
    check("a '|' \"b | $(c | \")\")\" \\| `d | e` ${f:-|} $((1 | 2))");
    check("«a \"'\"» | «b '\\'»");
}

TEST(a_status_that_is_tested_is_left_alone) {
    check("a || b; command -v c");
    check("a | b || c");
    check("if a | b; then c; fi; while d | e; do f; done; ! g | h");
}

TEST(what_is_not_understood_is_left_alone) {
    check("«a» | «b»; case $x in c|d) e;; esac");
    check("a <<END\nb | c\nEND");
    check("a | b <(c)");
    check("");
    check("a \"b | \\");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_simple_command_of_a_pipeline_is_checked),
        cmocka_unit_test(quotes_and_substitutions_are_words),
        cmocka_unit_test(a_status_that_is_tested_is_left_alone),
        cmocka_unit_test(what_is_not_understood_is_left_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
