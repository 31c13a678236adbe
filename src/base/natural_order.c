#include "base/natural_order.h"

#include "base/text.h"

/* Where the part of a version starts that puts it before its release, as in 2.0-rc1; else its end.
 */
static size_t length_of_release(const char *version) {
    size_t length = 0;
    while (version[length] &&
           !matches_one_of(version + length, "~*|-rc*|-pre*|-alpha*|-beta*|-dev*|rc[0-9]*"))
        length++;
    return length;
}

static int compare_releases(const char *a, const char *b) {
    char *x = format_text("%.*s", (int)length_of_release(a), a),
         *y = format_text("%.*s", (int)length_of_release(b), b);
    int order = strverscmp(x, y);
    order = order ? order : COMPARE(!a[strlen(x)], !b[strlen(y)]);
    free(x);
    free(y);
    return order;
}

int compare_naturally(const char *a, const char *b) {
    char *a_end, *b_end;
    long long x = strtoll(a, &a_end, 10), y = strtoll(b, &b_end, 10);
    int order = COMPARE(*a_end != 0, *b_end != 0);
    order = order || *a_end ? order : COMPARE(x, y);
    order = order || !strcmp(a, b) ? order : compare_releases(a, b);
    return order ? order : strverscmp(a, b);
}
