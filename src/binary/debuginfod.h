/* Files from the servers in DEBUGINFOD_URLS. Nothing else in the program opens a connection. */
#pragma once

#include "base/error.h"
#include "binary/elf_file.h"

enum fetch_kind { FETCH_EXECUTABLE, FETCH_DEBUG_FILE };

/* `notes` may be NULL. */
bool fetch_from_debuginfod(enum fetch_kind kind, struct build_id id, struct elf_file *file,
                           struct notes *notes);
