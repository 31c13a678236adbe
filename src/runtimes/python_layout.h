/* Where a build of CPython keeps what a reader of its stacks needs. */
#pragma once

#include "binary/binary.h"

// clang-format off
enum python_field {
    FIRST_INTERPRETER, NEXT_INTERPRETER, FIRST_THREAD, NEXT_THREAD, THREAD_ID, THREAD_FRAME,
    FRAME_CALLER, FRAME_CODE, FRAME_INSTRUCTION, FRAME_OWNER,
    CODE_FILE, CODE_NAME, CODE_LINES, CODE_FIRST_LINE, CODE_INSTRUCTIONS,
    BYTES_SIZE, BYTES_DATA, TEXT_STATE, TEXT_LENGTH, TEXT_DATA,
    PYTHON_FIELDS
};
// clang-format on

/* No field lies further than this into a thread's state, a frame, a code object or a text. */
enum { LARGEST_PYTHON_OBJECT = 384 };

struct python_layout {
    unsigned minor;
    bool is_free_threaded;
    uint32_t offsets[PYTHON_FIELDS];
    uint64_t runtime, code_type; /* addresses in the process, as are the rest */
    struct function_bounds loop, text;
};

enum python_search { NOT_PYTHON, PYTHON_UNKNOWN, PYTHON_KNOWN };

/* `bias` is what loading added to the binary's addresses. It leaves `text` to the caller. */
enum python_search find_python_layout(struct python_layout *layout, struct binary *binary,
                                      uint64_t bias);
