/* From OpenCL C to a SPIR-V module for a device, with clang and llvm-spirv. No OpenCL. */
#pragma once

#include "harness/record/device.h"

struct spirv_module {
    char *bytes; /* NULL if it could not be made; the caller frees it */
    size_t size;
};

/* False if the programs are not on PATH; the error says what to install. */
bool spirv_tools_found(struct error *error);
/* Makes a module that spirv-val accepts, of a version that the device lists. `options` are a program's build
 * options. An error is never the device's fault, and says so. Several threads may call this at once. */
struct spirv_module spirv_compile(const struct device *device, const char *source, const char *options,
                                  struct error *error);
