/* The words of schemas/profconv-3.xsd that its writer and reader share. */
#pragma once

#include "model/profile.h"

enum { ARCHIVE_VERSION = 3, FIRST_WITH_KINDS = 3 };

typedef const char *const word_list[];

/* Each list ends with NULL, and is in the order of its enum's values or bits. */
extern word_list detail_words, object_kind_words, problem_words, event_kind_words, event_flag_words,
    run_flag_words, cut_words, access_flag_words;
