#include "runtimes/runtime.h"

extern const struct runtime node_runtime, jvm_runtime, dotnet_runtime, go_runtime, python_runtime;

const struct runtime *const runtime_table[] = {&node_runtime, &jvm_runtime,    &dotnet_runtime,
                                               &go_runtime,   &python_runtime, NULL};
