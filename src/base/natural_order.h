#pragma once

/* Numbers by their value, and else as versions and ISO dates go: 2.0-rc1 is before 2.0. */
int compare_naturally(const char *a, const char *b);
