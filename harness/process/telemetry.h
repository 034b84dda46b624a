/* What the system knows about memory and OpenCL does not tell: how much is free, and ECC error counts. */
#pragma once

#include "harness/record/device.h"

struct telemetry {
    bool knows_free, knows_ecc;
    uint64_t free_memory;            /* bytes */
    uint64_t corrected, uncorrected; /* since the driver was loaded */
};

/* From NVIDIA's management library or amdgpu's files, where there are any. Changes nothing. */
struct telemetry device_telemetry(const struct device *device);
/* The same for amdgpu alone, from the card's `directory` in sysfs. */
struct telemetry amdgpu_telemetry(const char *directory, uint64_t global_memory, uint64_t host_free);
/* Bytes that can be had without swapping, within a container's limit. */
uint64_t host_free_memory(void);
