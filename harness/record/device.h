/* What a device is and what it claims: the typed view of its entry in a results file. */
#pragma once

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/base/types.h"

struct float_claims {
    bool present, denormals, inf_nan, round_to_nearest, fma, rounded_divide_sqrt;
};

/* The strings belong to `json`. */
struct device {
    json_t *json;
    int id;
    const char *platform, *name, *driver, *uuid, *pci; /* "" where unknown */
    const char *type;                                  /* cpu, gpu, accelerator or custom */
    int version, c_version;                            /* 120, 300; the newest OpenCL C that it builds */
    bool is_cpu, embedded, has_int64, ecc;
    bool simulated;                /* claims to be a CPU and a GPU at once, as simulators do */
    struct float_claims floats[3]; /* by F16, F32, F64 */
    size_t compute_units, max_group_size, max_item_sizes[3];
    uint64_t global_memory, local_memory, max_allocation; /* bytes */
    size_t buffer_alignment;                              /* bytes, of a sub-buffer's origin */
};

/* Borrows `json`. */
struct device device_from_json(json_t *json);
bool device_has_extension(const struct device *device, const char *extension);
bool device_has_type(const struct device *device, enum type type);
bool device_is_pocl(const struct device *device);
/* Whether subnormals of `type` may be flushed under `flags` (see enum flag). */
bool device_may_flush(const struct device *device, enum type type, unsigned flags);
/* Why a cell of this type under this flag set must be skipped; NULL if it can run. */
const char *device_refusal(const struct device *device, enum type type, const char *flag_set);
/* A selector is an index, cpu, gpu, a UUID, a PCI address, or part of a name in any case. */
bool device_matches(const struct device *device, const char *selector);
