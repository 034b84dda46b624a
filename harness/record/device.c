#include "harness/record/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/flags.h"

/* 300 for "OpenCL 3.0 CUDA" or "3.0". */
static int version_number(const char *text) {
    char *end;
    long major = strtol(text + strcspn(text, "0123456789"), &end, 10);
    long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return major < 100 && minor >= 0 && minor < 10 ? (int)(100 * major + 10 * minor) : 0;
}

static struct float_claims claims_from_json(const json_t *claims) {
    return (struct float_claims){
        .present = json_is_object(claims),
        .denormals = get_bool(claims, "denormals"),
        .inf_nan = get_bool(claims, "inf_nan"),
        .round_to_nearest = get_bool(claims, "round_to_nearest"),
        .fma = get_bool(claims, "fma"),
        .rounded_divide_sqrt = get_bool(claims, "correctly_rounded_divide_sqrt"),
    };
}

struct device device_from_json(json_t *json) {
    struct device device = {
        .json = json,
        .id = (int)get_integer(json, "id"),
        .platform = get_string(json, "platform"),
        .name = get_string(json, "name"),
        .driver = get_string(json, "driver"),
        .uuid = get_string(json, "uuid"),
        .pci = get_string(json, "pci"),
        .type = get_string(json, "type"),
        .version = version_number(get_string(json, "version")),
        .c_version = version_number(get_string(json, "c_version")),
        .is_cpu = strcmp(get_string(json, "type"), "cpu") == 0,
        .embedded = strcmp(get_string(json, "profile"), "EMBEDDED_PROFILE") == 0,
        .ecc = get_bool(json, "ecc"),
        .simulated = get_bool(json, "simulated"),
        .compute_units = (size_t)get_integer(json, "compute_units"),
        .max_group_size = (size_t)get_integer(json, "max_group_size"),
        .global_memory = (uint64_t)get_integer(json, "global_memory"),
        .local_memory = (uint64_t)get_integer(json, "local_memory"),
        .max_allocation = (uint64_t)get_integer(json, "max_allocation"),
        .buffer_alignment = (size_t)get_integer(json, "buffer_alignment"),
    };
    device.has_int64 = !device.embedded || device_has_extension(&device, "cles_khr_int64") ||
                       device_has_extension(&device, "__opencl_c_int64");
    for (size_t i = 0; i < 3; i++)
        device.max_item_sizes[i] =
            (size_t)json_integer_value(json_array_get(json_object_get(json, "max_item_sizes"), i));
    for (enum type type = F16; type <= F64; type++)
        device.floats[type] =
            claims_from_json(json_object_get(json_object_get(json, "claims"), type_info[type].name));
    return device;
}

bool device_has_extension(const struct device *device, const char *extension) {
    struct strings names = strings_split(get_string(device->json, "extensions"), " ");
    bool found = strings_contain(&names, extension);
    strings_free(&names);
    return found;
}

bool device_has_type(const struct device *device, enum type type) {
    if (type_info[type].is_float)
        return device->floats[type].present;
    return type_info[type].size < 8 || device->has_int64;
}

bool device_may_flush(const struct device *device, enum type type, unsigned flags) {
    if (!type_info[type].is_float)
        return false;
    return !device->floats[type].denormals || (type != F16 && (flags & FLAG_DENORMS_ARE_ZERO));
}

const char *device_refusal(const struct device *device, enum type type, const char *flag_set) {
    if (!device_has_type(device, type))
        return type == F16   ? "the device has no f16 (cl_khr_fp16)"
               : type == F64 ? "the device has no f64 (cl_khr_fp64)"
               : type == F32 ? "the device reports no f32 capabilities"
                             : "the device has no 64-bit integers";
    if (!device->floats[F32].rounded_divide_sqrt && (flags_in_force(flag_set) & FLAG_ROUNDED_DIVIDE_SQRT))
        return "the device does not advertise correctly rounded divide and sqrt";
    return NULL;
}

/* Compares in any case and without dashes or a leading GPU-, as nvidia-smi prints one. */
static bool same_uuid(const char *uuid, const char *selector) {
    if (strncasecmp(selector, "GPU-", 4) == 0)
        selector += 4;
    for (;; uuid++, selector++) {
        uuid += strspn(uuid, "-");
        selector += strspn(selector, "-");
        if (!*uuid || strncasecmp(uuid, selector, 1) != 0)
            return !*uuid && !*selector;
    }
}

/* The domain may be left out or have more leading zeros. */
static bool same_pci(const char *pci, const char *selector) {
    const char *bus = strchr(pci, ':');
    return bus && (strcasecmp(bus + 1, selector) == 0 ||
                   strcasecmp(pci + strspn(pci, "0"), selector + strspn(selector, "0")) == 0);
}

bool device_matches(const struct device *device, const char *selector) {
    if (!*selector)
        return false;
    if (!selector[strspn(selector, "0123456789")] && strlen(selector) < 3) /* 4090 is part of a name */
        return strtol(selector, NULL, 10) == device->id;
    if (strcasecmp(selector, "cpu") == 0 || strcasecmp(selector, "gpu") == 0)
        return strcasecmp(selector, device->type) == 0;
    return (*device->uuid && same_uuid(device->uuid, selector)) || same_pci(device->pci, selector) ||
           strcasestr(device->name, selector) || strcasestr(device->platform, selector) ||
           strcasestr(get_string(device->json, "platform_version"), selector);
}

bool device_is_pocl(const struct device *device) {
    return strstr(device->platform, "Portable Computing Language") != NULL;
}
