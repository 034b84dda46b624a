/* Finds the loader's devices and asks each what it is. A failed query becomes the text of its field, or for a
 * number the least that the specification allows. Those that verdicts rest on are listed in `failed_queries`.
 */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/opencl/internal.h"
#include "harness/opencl/pci.h"

/* Queries of OpenCL 3.0 and of extensions, which the 1.2 headers leave out or name differently. */
enum {
    QUERY_IL = 0x105B,
    QUERY_C_VERSIONS = 0x1066,
    QUERY_C_FEATURES = 0x106F,
    QUERY_UUID = 0x106A,
    QUERY_PCI = 0x410F,
    QUERY_F32_ATOMICS = 0x4231, /* then those of f64 and f16 */
    QUERY_NV_WATCHDOG = 0x4005,
    QUERY_NV_PCI_BUS = 0x4008,
    QUERY_NV_PCI_SLOT = 0x4009,
    QUERY_NV_PCI_DOMAIN = 0x400A,
    QUERY_AMD_TOPOLOGY = 0x4037,
    QUERY_AMD_BOARD = 0x4038,
    MOST = 256, /* platforms, devices of a platform, or entries of a list */
};

struct name_version {
    cl_uint version;
    char name[64];
};

struct found {
    cl_platform_id platform;
    cl_device_id device;
};

/* Returns the last failure. */
static cl_int find_all(struct found **found, size_t *count) {
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    cl_int last = clGetPlatformIDs(MOST, platforms, &platform_count);
    if (last != CL_SUCCESS || platform_count == 0)
        return last == CL_SUCCESS ? CL_PLATFORM_NOT_FOUND_KHR : last;
    for (size_t p = 0; p < smaller(platform_count, MOST); p++) {
        cl_device_id devices[MOST];
        cl_uint device_count = 0;
        cl_int status = clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &device_count);
        for (size_t d = 0; status == CL_SUCCESS && d < smaller(device_count, MOST); d++)
            APPEND(*found, *count, (struct found){platforms[p], devices[d]});
        last = status == CL_SUCCESS ? last : status;
    }
    return last;
}

cl_int ocl_find_device(size_t index, cl_platform_id *platform, cl_device_id *device) {
    struct found *found = NULL;
    size_t count = 0;
    cl_int status = find_all(&found, &count);
    if (index < count) {
        *platform = found[index].platform;
        *device = found[index].device;
    }
    free(found);
    return index < count ? CL_SUCCESS : status != CL_SUCCESS ? status : CL_DEVICE_NOT_FOUND;
}

static cl_int ask(struct found of, cl_uint query, size_t size, void *value, size_t *needed) {
    bool of_platform = query >= CL_PLATFORM_PROFILE && query <= CL_PLATFORM_EXTENSIONS;
    return of_platform ? clGetPlatformInfo(of.platform, query, size, value, needed)
                       : clGetDeviceInfo(of.device, query, size, value, needed);
}

static char *ask_text(struct found of, cl_uint query) {
    size_t size = 0;
    cl_int status = ask(of, query, 0, NULL, &size);
    size = smaller(size, 1 << 20);
    char *raw = allocate(size + 1, 1);
    if (status == CL_SUCCESS && size > 0)
        status = ask(of, query, size, raw, NULL);
    struct strings words = strings_split(raw, " ");
    char *text = status == CL_SUCCESS ? strings_join(&words, " ") : format("(%s)", ocl_status_name(status));
    strings_free(&words);
    free(raw);
    return text;
}

/* For a value of 4 or 8 bytes. `value` stays as it is if the query fails. */
static cl_int ask_number(struct found of, cl_uint query, size_t size, uint64_t *value) {
    cl_uint narrow = 0;
    cl_ulong wide = 0;
    const cl_int status = ask(of, query, size, size == sizeof narrow ? (void *)&narrow : (void *)&wide, NULL);
    if (status == CL_SUCCESS)
        *value = smaller(narrow | wide, INT64_MAX);
    return status;
}

static uint64_t number_or(struct found of, cl_uint query, size_t size, uint64_t otherwise) {
    ask_number(of, query, size, &otherwise);
    return otherwise;
}

static void note_failure(struct device *device, const char *query, cl_int status) {
    if (status != CL_SUCCESS)
        strings_adopt(&device->failed_queries, format("%s: %s", query, ocl_status_name(status)));
}

/* For a query that every device must answer. */
static uint64_t demand(struct device *device, struct found of, cl_uint query, const char *name, size_t size,
                       uint64_t least) {
    note_failure(device, name, ask_number(of, query, size, &least));
    return least;
}
#define DEMAND(query, type, least) demand(device, of, query, #query, sizeof(type), least)
#define DEMAND_TEXT(query)                                                                                   \
    (note_failure(device, #query, ask(of, query, 0, NULL, &(size_t){0})), ask_text(of, query))

static size_t ask_list(struct found of, cl_uint query, struct name_version list[MOST]) {
    size_t size = 0;
    bool answered = ask(of, query, MOST * sizeof *list, list, &size) == CL_SUCCESS;
    return answered ? smaller(size / sizeof *list, MOST) : 0;
}

/* From OpenCL 3.0 on, the old query names only the newest fully compatible language: 1.2. */
static void describe_language(struct device *device, struct found of) {
    char *extensions = DEMAND_TEXT(CL_DEVICE_EXTENSIONS), *version = ask_text(of, CL_DEVICE_OPENCL_C_VERSION);
    struct text all = {0};
    struct strings versions = {0};
    text_add(&all, "%s", extensions);
    if (strcmp(device->version_text, "OpenCL 3") >= 0) {
        struct name_version list[MOST];
        for (size_t i = 0, count = ask_list(of, QUERY_C_VERSIONS, list); i < count; i++)
            strings_adopt(&versions, format("%u.%u", list[i].version >> 22, list[i].version >> 12 & 1023));
        for (size_t i = 0, count = ask_list(of, QUERY_C_FEATURES, list); i < count; i++)
            text_add(&all, " %.64s", list[i].name);
    }
    strings_sort(&versions);
    const char *newest =
        versions.count ? versions.items[versions.count - 1] : version + strcspn(version, "0123456789");
    device->c_version_text = format("%.*s", (int)strcspn(newest, " "), newest);
    device->c_versions = strings_join(&versions, " ");
    device->extensions = text_take(&all);
    device->no_compiler = !number_or(of, CL_DEVICE_COMPILER_AVAILABLE, sizeof(cl_bool), true);
    strings_free(&versions);
    free(extensions);
    free(version);
}

/* Each bit of these queries stands for a feature of OpenCL C, which a driver need not list with the others.
 * An offline compiler has to be told. */
static void add_atomic_features(struct device *device, struct found of) {
    static const char *const types[] = {"fp32", "fp64", "fp16"}, *const operations[] = {"load_store", "add",
                                                                                        "min_max"};
    for (cl_uint t = 0; t < COUNT_OF(types); t++) {
        const uint64_t bits = number_or(of, QUERY_F32_ATOMICS + t, sizeof(cl_bitfield), 0);
        for (unsigned local = 0; local < 2; local++)
            for (unsigned o = t == 2 ? 0 : 1; o < COUNT_OF(operations); o++) { /* only f16 may lack loads */
                char *name = format("__opencl_c_ext_%s_%s_atomic_%s", types[t], local ? "local" : "global",
                                    operations[o]);
                if ((bits >> (16 * local + o) & 1) && !device_has_extension(device, name)) {
                    char *longer = format("%s %s", device->extensions, name);
                    free((char *)device->extensions);
                    device->extensions = longer;
                }
                free(name);
            }
    }
}

/* clCreateProgramWithIL came with OpenCL 2.1. */
static void describe_il(struct device *device, struct found of) {
    size_t size = 0;
    if (strcmp(device->version_text, "OpenCL 2.1") < 0 || ask(of, QUERY_IL, 0, NULL, &size) != CL_SUCCESS ||
        size <= 1)
        return;
    device->il = ask_text(of, QUERY_IL);
    device->address_bits = DEMAND(CL_DEVICE_ADDRESS_BITS, cl_uint, 64);
    device->no_images = !number_or(of, CL_DEVICE_IMAGE_SUPPORT, sizeof(cl_bool), false);
    if (device_has_extension(device, "cl_ext_float_atomics"))
        add_atomic_features(device, of);
}

static void describe_uuid(struct device *device, struct found of) {
    unsigned char bytes[16] = {0};
    if (!device_has_extension(device, "cl_khr_device_uuid") ||
        ask(of, QUERY_UUID, sizeof bytes, bytes, NULL) != CL_SUCCESS)
        return;
    struct text uuid = {0};
    for (int i = 0; i < 16; i++)
        text_add(&uuid, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    if (uuid.data[strspn(uuid.data, "0-")])
        device->uuid = text_take(&uuid);
    free(uuid.data);
}

static bool ask_pci(const struct device *device, struct found of, struct pci_address *pci) {
    if (device_has_extension(device, "cl_khr_pci_bus_info") &&
        ask(of, QUERY_PCI, sizeof *pci, pci, NULL) == CL_SUCCESS)
        return true;
    if (device_has_extension(device, "cl_nv_device_attribute_query")) {
        const cl_uint slot = (cl_uint)number_or(of, QUERY_NV_PCI_SLOT, sizeof slot, 0);
        *pci = (struct pci_address){(cl_uint)number_or(of, QUERY_NV_PCI_DOMAIN, sizeof slot, 0), 0, slot >> 3,
                                    slot & 7};
        return ask(of, QUERY_NV_PCI_BUS, sizeof pci->bus, &pci->bus, NULL) == CL_SUCCESS;
    }
    unsigned char topology[24] = {0}; /* the first byte is 1 for PCI; the last three are the address */
    if (!device_has_extension(device, "cl_amd_device_attribute_query") ||
        ask(of, QUERY_AMD_TOPOLOGY, sizeof topology, topology, NULL) != CL_SUCCESS || topology[0] != 1)
        return false;
    *pci = (struct pci_address){0, topology[21], topology[22], topology[23]};
    return pci_find_domain("/sys/bus/pci/devices",
                           (unsigned)number_or(of, CL_DEVICE_VENDOR_ID, sizeof(cl_uint), 0), pci);
}

static void describe_identity(struct device *device, struct found of) {
    describe_uuid(device, of);
    struct pci_address pci;
    if (ask_pci(device, of, &pci))
        device->pci = format("%04x:%02x:%02x.%x", pci.domain, pci.bus, pci.slot, pci.function);
    if (device_has_extension(device, "cl_nv_device_attribute_query"))
        device->watchdog = number_or(of, QUERY_NV_WATCHDOG, sizeof(cl_bool), false);
    if (device_has_extension(device, "cl_amd_device_attribute_query") &&
        ask(of, QUERY_AMD_BOARD, 0, NULL, &(size_t){0}) == CL_SUCCESS)
        device->board = ask_text(of, QUERY_AMD_BOARD);
}

static struct float_claims claims_of(uint64_t config) {
    return (struct float_claims){.present = config != 0,
                                 .denormals = config & CL_FP_DENORM,
                                 .inf_nan = config & CL_FP_INF_NAN,
                                 .round_to_nearest = config & CL_FP_ROUND_TO_NEAREST,
                                 .fma = config & CL_FP_FMA,
                                 .unknown = device_blank().unknown};
}

/* For a type that the device has. An answer of 0, as ROCm before 5.7 gives for f16, must not skip its tests.
 */
static uint64_t demand_config(struct device *device, struct found of, cl_uint query, const char *name,
                              uint64_t least) {
    const uint64_t config = demand(device, of, query, name, sizeof(cl_device_fp_config), least);
    if (!config)
        strings_adopt(&device->failed_queries, format("%s: 0, though the device has the type", name));
    return config ? config : least;
}
#define DEMAND_CONFIG(query, least) demand_config(device, of, query, #query, least)

/* Drivers without f64 need not know its query. */
static void describe_claims(struct device *device, struct found of) {
    const uint64_t basic = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    if (device_has_extension(device, "cl_khr_fp16"))
        device->floats[F16] = claims_of(DEMAND_CONFIG(CL_DEVICE_HALF_FP_CONFIG, basic));
    const uint64_t single = strcmp(device->type, "custom") == 0
                                ? DEMAND(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config, basic)
                                : DEMAND_CONFIG(CL_DEVICE_SINGLE_FP_CONFIG, basic);
    device->floats[F32] = claims_of(single);
    device->floats[F32].rounded_divide_sqrt = single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    device->floats[F64] =
        claims_of(device_has_extension(device, "cl_khr_fp64")
                      ? DEMAND_CONFIG(CL_DEVICE_DOUBLE_FP_CONFIG, basic | CL_FP_DENORM)
                      : number_or(of, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(cl_device_fp_config), 0));
}

static void describe_limits(struct device *device, struct found of) {
    device->compute_units = DEMAND(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, 1);
    device->max_group_size = DEMAND(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, 1);
    size_t sizes[MOST] = {1, 1, 1};
    note_failure(device, "CL_DEVICE_MAX_WORK_ITEM_SIZES",
                 ask(of, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL));
    for (int d = 0; d < 3; d++)
        device->max_item_sizes[d] = smaller(sizes[d], INT64_MAX);
    device->global_memory = DEMAND(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, 32 << 20);
    device->local_memory = DEMAND(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, 1 << 10);
    device->max_allocation = DEMAND(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, 1 << 20);
    device->buffer_alignment = DEMAND(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 1024) / 8;
    device->ecc = number_or(of, CL_DEVICE_ERROR_CORRECTION_SUPPORT, sizeof(cl_bool), false);
    /* This query is deprecated from OpenCL 2.0 on, so a refusal is no failure. */
    device->host_memory = number_or(of, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(cl_bool), false);
}

static void describe(struct device *device, struct found of) {
    device->platform = ask_text(of, CL_PLATFORM_NAME);
    device->platform_version = ask_text(of, CL_PLATFORM_VERSION);
    device->name = ask_text(of, CL_DEVICE_NAME);
    device->driver = ask_text(of, CL_DRIVER_VERSION);
    device->vendor = ask_text(of, CL_DEVICE_VENDOR);
    device->profile = DEMAND_TEXT(CL_DEVICE_PROFILE);
    device->version_text = DEMAND_TEXT(CL_DEVICE_VERSION);
    const uint64_t type = DEMAND(CL_DEVICE_TYPE, cl_device_type, 0);
    device->type = duplicate(type & CL_DEVICE_TYPE_CPU           ? "cpu"
                             : type & CL_DEVICE_TYPE_GPU         ? "gpu"
                             : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                                 : "custom");
    device->simulated = (type & CL_DEVICE_TYPE_CPU) && (type & CL_DEVICE_TYPE_GPU);
    describe_language(device, of);
    describe_il(device, of);
    describe_identity(device, of);
    describe_limits(device, of);
    describe_claims(device, of);
    device_derive(device);
}

struct device *ocl_list_devices(size_t *count, struct error *error) {
    struct found *found = NULL;
    *count = 0;
    const cl_int status = find_all(&found, count);
    struct device *devices = NULL;
    for (size_t i = 0; i < *count;) {
        APPEND(devices, i, device_blank());
        describe(&devices[i - 1], found[i - 1]);
    }
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        fail(error, "it offers no OpenCL platform");
    else if (status == CL_SUCCESS || status == CL_DEVICE_NOT_FOUND)
        fail(error, "its platform has no device");
    else
        fail(error, "listing its devices failed with %s", ocl_status_name(status));
    free(found);
    return devices;
}
