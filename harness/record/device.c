#include "harness/record/device.h"

#include <string.h>

#include "harness/base/flags.h"

/* 300 for "OpenCL 3.0 CUDA" or "3.0". */
static int version_number(const char *text) {
    char *end;
    long major = strtol(text + strcspn(text, "0123456789"), &end, 10);
    long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return major < 100 && minor >= 0 && minor < 10 ? (int)(100 * major + 10 * minor) : 0;
}

void device_derive(struct device *device) {
    device->version = version_number(device->version_text);
    device->c_version = version_number(device->c_version_text);
    device->is_cpu = strcmp(device->type, "cpu") == 0;
    device->embedded = strcmp(device->profile, "EMBEDDED_PROFILE") == 0;
    device->has_int64 = !device->embedded || device_has_extension(device, "cles_khr_int64") ||
                        device_has_extension(device, "__opencl_c_int64");
}

#define OWNER struct float_claims
static void derive_claims(void *claims) {
    ((OWNER *)claims)->present = true;
}

static const struct json_field claim_rows[] = {
    {ROW_NAMED(NULL, present)},      {ROW(denormals), .shown = always},
    {ROW(inf_nan), .shown = always}, {ROW(round_to_nearest), .shown = always},
    {ROW(fma), .shown = always},     {UNKNOWN_FIELDS},
};
static const struct json_form claim_form = {TABLE(FORM_OBJECT, claim_rows), .derive = derive_claims};

static const struct json_field f32_claim_rows[] = {
    {ROW_NAMED(NULL, present)},
    {ROW(denormals), .shown = always},
    {ROW(inf_nan), .shown = always},
    {ROW(round_to_nearest), .shown = always},
    {ROW(fma), .shown = always},
    {ROW_NAMED("correctly_rounded_divide_sqrt", rounded_divide_sqrt), .shown = always},
    {UNKNOWN_FIELDS},
};
static const struct json_form f32_claim_form = {TABLE(FORM_OBJECT, f32_claim_rows), .derive = derive_claims};
#undef OWNER

#define OWNER struct device
static void derive_device(void *device) {
    device_derive(device);
}

static bool tells_watchdog(const void *device) {
    return device_has_extension(device, "cl_nv_device_attribute_query");
}

/* Both are parts of the device itself, so they stand at its offset 0. */
static const struct json_field claims_rows[] = {{ROW_AS("f16", floats[F16], &claim_form)},
                                                {ROW_AS("f32", floats[F32], &f32_claim_form)},
                                                {ROW_AS("f64", floats[F64], &claim_form)},
                                                {ROW_AS(NULL, unknown_claims, &form_unknown)}};
static const struct json_field sizes_rows[] = {{ROW_NAMED(NULL, max_item_sizes[0])},
                                               {ROW_NAMED(NULL, max_item_sizes[1])},
                                               {ROW_NAMED(NULL, max_item_sizes[2])}};

static const struct json_field device_rows[] = {
    {ROW_AS("id", id, &form_id)},
    {ROW(platform), .shown = always},
    {ROW(name), .shown = always},
    {ROW(driver), .shown = always},
    {ROW(vendor)},
    {ROW(platform_version)},
    {ROW_NAMED("version", version_text)},
    {ROW(profile)},
    {ROW(type)},
    {ROW(simulated)},
    {ROW_NAMED("c_version", c_version_text)},
    {ROW(c_versions)},
    {ROW(no_compiler)},
    {ROW(extensions)},
    {ROW(il)},
    {ROW(address_bits)},
    {ROW(no_images)},
    {ROW(board)},
    {ROW(uuid)},
    {ROW(watchdog), .shown = tells_watchdog},
    {ROW(pci)},
    {ROW(compute_units)},
    {ROW(max_group_size)},
    {.key = "max_item_sizes", .form = FORM(TABLE(FORM_TUPLE, sizes_rows))},
    {ROW(global_memory)},
    {ROW(local_memory)},
    {ROW(max_allocation)},
    {ROW(buffer_alignment)},
    {ROW(ecc), .shown = always},
    {ROW(host_memory)},
    {.key = "claims", .form = FORM(TABLE(FORM_OBJECT, claims_rows))},
    {ROW(failed_queries)},
    {ROW_AS("environment", environment, POINTER_TO(&form_strings))},
    {UNKNOWN_FIELDS},
};
const struct json_form device_form = {TABLE(FORM_OBJECT, device_rows), .derive = derive_device};

struct device device_blank(void) {
    struct device device;
    form_init(&device_form, &device);
    return device;
}

struct device device_copy(const struct device *device) {
    struct device copy = *device;
    form_own(&device_form, &copy);
    return copy;
}

void device_free(struct device *device) {
    form_free(&device_form, device);
}

bool device_has_extension(const struct device *device, const char *extension) {
    struct strings names = strings_split(device->extensions ? device->extensions : "", " ");
    bool found = strings_contain(&names, extension);
    strings_free(&names);
    return found;
}

bool device_has_spirv(const struct device *device) {
    return device->il && strstr(device->il, "SPIR-V_");
}

bool device_has_type(const struct device *device, enum type type) {
    if (type_info[type].is_float)
        return device->floats[type].present;
    return type_info[type].size < 8 || device->has_int64;
}

bool device_may_flush(const struct device *device, enum type type, unsigned flags) {
    if (!type_info[type].is_float)
        return false;
    return !device->floats[type].denormals || (flags & FLAG_DENORMS_ARE_ZERO);
}

const char *device_refusal(const struct device *device, enum type type, const char *flag_set) {
    if (!device_has_type(device, type))
        return type == F16   ? "the device has no f16 (cl_khr_fp16)"
               : type == F64 ? "the device has no f64 (cl_khr_fp64)"
               : type == F32 ? "the device reports no f32 capabilities"
                             : "the device has no 64-bit integers";
    if (!device->floats[F32].rounded_divide_sqrt && (flags_in_force(flag_set) & FLAG_ROUNDED_DIVIDE_SQRT))
        return "the device does not advertise correctly rounded divide and sqrt";
    if ((flags_in_force(flag_set) & FLAG_SPIRV) && !device_has_spirv(device))
        return "the device claims no SPIR-V";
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
           strcasestr(device->platform_version, selector);
}

char *device_describe(const struct device *device) {
    return format("%s (%s, driver %s)", device->name, device->platform, device->driver);
}

/* PoCL renamed its prefix pthread- to cpu-, and Mesa appends its versions: "(navi21, LLVM 15.0.6, ...)". */
static const char *model_of(const char *name, size_t *length) {
    if (starts_with(name, "pthread-") || starts_with(name, "cpu-"))
        name = strchr(name, '-') + 1;
    const char *versions = strrchr(name, '(');
    bool has_versions = versions && (strstr(versions, "LLVM ") || strstr(versions, "DRM "));
    *length = has_versions ? (size_t)(versions - name) : strlen(name);
    return name;
}

/* What a CPU device computes depends on its driver more than on the processor. */
char *device_selector(const struct device *device) {
    if (device->is_cpu && *device->platform)
        return duplicate(strstr(device->platform_version, "PoCL") ? "PoCL" : device->platform);
    size_t length;
    const char *model = model_of(device->name, &length);
    while (length && model[length - 1] == ' ')
        length--;
    return length ? format("%.*s", (int)length, model) : format("%d", device->id);
}

unsigned device_likeness(const struct device *a, const struct device *b, bool same_host) {
    size_t a_length, b_length;
    const char *a_model = model_of(a->name, &a_length), *b_model = model_of(b->name, &b_length);
    return (*a->uuid && strcmp(a->uuid, b->uuid) == 0 ? LIKE_UUID : 0) |
           (same_host && *a->pci && strcmp(a->pci, b->pci) == 0 ? LIKE_SLOT : 0) |
           (a_length == b_length && strncmp(a_model, b_model, a_length) == 0 ? LIKE_MODEL : 0) |
           (strcmp(a->name, b->name) == 0 ? LIKE_NAME : 0) |
           (strcmp(a->platform, b->platform) == 0 ? LIKE_PLATFORM : 0) |
           (strcmp(a->driver, b->driver) == 0 ? LIKE_DRIVER : 0) | (a->is_cpu && b->is_cpu ? LIKE_CPUS : 0);
}
