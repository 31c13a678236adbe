#pragma once

#include "unwind/architecture.h"

extern const struct architecture aarch64_architecture;
