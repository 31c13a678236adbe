/* The words of schemas/profconv-1.xsd that its writer and reader share. */
#pragma once

#include "aggregate/profile.h"

enum { ARCHIVE_VERSION = 1 };

/* Each list ends with NULL, and is in the order of its enum's values or bits. */
extern const char *const detail_words[],
    *const object_kind_words[], *const problem_words[], *const event_flag_words[],
                                                            *const cut_words[],
                                                                *const access_flag_words[];
