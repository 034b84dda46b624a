/* What a device is and what it claims. */
#pragma once

#include "harness/base/types.h"
#include "harness/record/form.h"

struct float_claims {
    bool present, denormals, inf_nan, round_to_nearest, fma, rounded_divide_sqrt;
    char *unknown;
};

/* Starts as device_blank(), and owns its strings, which are "" where unknown. */
struct device {
    int id;
    const char *platform, *name, *driver, *vendor, *uuid, *pci;
    const char *board; /* the product's name, where `name` is only its chip's */
    const char *type;  /* cpu, gpu, accelerator or custom */
    const char *platform_version, *version_text, *profile;
    const char *c_version_text; /* the newest OpenCL C that it builds, such as 3.0 */
    const char *c_versions;     /* all that it builds, such as "1.0 1.1 1.2 3.0" */
    const char *extensions;     /* with the OpenCL C features; blanks between */
    const char *il;             /* the intermediate languages that it loads, such as "SPIR-V_1.0" */
    size_t address_bits;        /* known only with `il`, as is `no_images` */
    bool no_images, no_compiler, ecc, watchdog;
    bool host_memory;              /* its memory is the host's */
    bool simulated;                /* claims to be a CPU and a GPU at once, as simulators do */
    struct float_claims floats[3]; /* by F16, F32, F64 */
    size_t compute_units, max_group_size, max_item_sizes[3];
    uint64_t global_memory, local_memory, max_allocation; /* bytes */
    size_t buffer_alignment;                              /* bytes, of a sub-buffer's origin */
    struct strings failed_queries;
    struct strings *environment; /* see driver_environment; NULL if the file does not tell */
    char *unknown, *unknown_claims;

    /* From device_derive. */
    int version, c_version; /* 120, 300 */
    bool is_cpu, embedded, has_int64;
};

extern const struct json_form device_form;

struct device device_blank(void);
/* Fills the members that follow from the others. */
void device_derive(struct device *device);
struct device device_copy(const struct device *device);
void device_free(struct device *device);

bool device_has_extension(const struct device *device, const char *extension);
bool device_has_spirv(const struct device *device);
bool device_has_type(const struct device *device, enum type type);
/* Whether subnormals of `type` may be flushed under `flags` (see enum flag). */
bool device_may_flush(const struct device *device, enum type type, unsigned flags);
/* Why a cell of this type under this flag set must be skipped; NULL if it can run. */
const char *device_refusal(const struct device *device, enum type type, const char *flag_set);
/* A selector is an index, cpu, gpu, a UUID, a PCI address, or part of a name in any case. */
bool device_matches(const struct device *device, const char *selector);
/* A selector for this kind of device on any machine, as an index is not. The caller frees it. */
char *device_selector(const struct device *device);
/* "NAME (PLATFORM, driver VERSION)". The caller frees it. */
char *device_describe(const struct device *device);

/* What two devices can have in common. */
enum {
    LIKE_UUID = 1 << 0,
    LIKE_SLOT = 1 << 1,  /* one PCI address on one host */
    LIKE_MODEL = 1 << 2, /* the same name, but for the parts that tell the driver's version */
    LIKE_NAME = 1 << 3,
    LIKE_PLATFORM = 1 << 4,
    LIKE_DRIVER = 1 << 5,
    LIKE_CPUS = 1 << 6,
};

unsigned device_likeness(const struct device *a, const struct device *b, bool same_host);
