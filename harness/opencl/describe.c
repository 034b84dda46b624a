/* Finds the loader's devices and asks each what it is. A failed query becomes the text of its field, or for a
 * number the least that the specification allows. Those that verdicts rest on are listed in `failed_queries`.
 */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/opencl/internal.h"

/* Queries of OpenCL 3.0 and of extensions, which the 1.2 headers leave out or name differently. */
enum {
    QUERY_C_VERSIONS = 0x1066,
    QUERY_C_FEATURES = 0x106F,
    QUERY_UUID = 0x106A,
    QUERY_PCI = 0x410F,
    QUERY_NV_WATCHDOG = 0x4005,
    QUERY_NV_PCI_BUS = 0x4008,
    QUERY_NV_PCI_SLOT = 0x4009,
    QUERY_AMD_TOPOLOGY = 0x4037,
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

/* For a value of 4 or 8 bytes; 0 if the query fails. */
static int64_t ask_number(struct found of, cl_uint query, size_t size) {
    cl_uint narrow = 0;
    cl_ulong wide = 0;
    if (ask(of, query, size, size == sizeof narrow ? (void *)&narrow : (void *)&wide, NULL) != CL_SUCCESS)
        return 0;
    return (int64_t)smaller(narrow | wide, INT64_MAX);
}

static void note_failure(json_t *json, const char *query, cl_int status) {
    if (!json_object_get(json, "failed_queries"))
        json_object_set_new(json, "failed_queries", json_array());
    json_array_append_new(json_object_get(json, "failed_queries"),
                          json_sprintf("%s: %s", query, ocl_status_name(status)));
}

/* For a query that every device must answer. */
static int64_t demand(json_t *json, struct found of, cl_uint query, const char *name, size_t size,
                      int64_t least) {
    cl_ulong unused = 0;
    const cl_int status = ask(of, query, size, &unused, NULL);
    if (status == CL_SUCCESS)
        return ask_number(of, query, size);
    note_failure(json, name, status);
    return least;
}
#define DEMAND(query, type, least) demand(json, of, query, #query, sizeof(type), least)

static void demand_text(json_t *json, struct found of, cl_uint query, const char *name) {
    size_t size = 0;
    const cl_int status = ask(of, query, 0, NULL, &size);
    if (status != CL_SUCCESS)
        note_failure(json, name, status);
}
#define DEMAND_TEXT(query) demand_text(json, of, query, #query)

static size_t ask_list(struct found of, cl_uint query, struct name_version list[MOST]) {
    size_t size = 0;
    bool answered = ask(of, query, MOST * sizeof *list, list, &size) == CL_SUCCESS;
    return answered ? smaller(size / sizeof *list, MOST) : 0;
}

/* From OpenCL 3.0 on, the old query names only the newest fully compatible language: 1.2. */
static void describe_language(json_t *json, struct found of) {
    char *extensions = ask_text(of, CL_DEVICE_EXTENSIONS),
         *version = ask_text(of, CL_DEVICE_OPENCL_C_VERSION);
    struct text all = {0};
    text_add(&all, "%s", extensions);
    const char *number = version + strcspn(version, "0123456789");
    set_owned_string(json, "c_version", format("%.*s", (int)strcspn(number, " "), number));
    if (strcmp(get_string(json, "version"), "OpenCL 3") >= 0) {
        struct name_version list[MOST];
        cl_uint newest = 0;
        for (size_t i = ask_list(of, QUERY_C_VERSIONS, list); i-- > 0;)
            newest = list[i].version > newest ? list[i].version : newest;
        if (newest)
            set_owned_string(json, "c_version", format("%u.%u", newest >> 22, newest >> 12 & 1023));
        for (size_t i = 0, count = ask_list(of, QUERY_C_FEATURES, list); i < count; i++)
            text_add(&all, " %.64s", list[i].name);
    }
    set_owned_string(json, "extensions", text_take(&all));
    free(extensions);
    free(version);
}

static bool has(const json_t *json, const char *extension) {
    return strstr(get_string(json, "extensions"), extension) != NULL;
}

static void describe_identity(json_t *json, struct found of) {
    unsigned char bytes[24] = {0};
    if (has(json, "cl_khr_device_uuid") && ask(of, QUERY_UUID, 16, bytes, NULL) == CL_SUCCESS) {
        struct text uuid = {0};
        for (int i = 0; i < 16; i++)
            text_add(&uuid, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
        if (uuid.data[strspn(uuid.data, "0-")])
            set_string(json, "uuid", uuid.data);
        free(uuid.data);
    }
    cl_uint pci[4] = {0}; /* domain, bus, device, function */
    bool known = has(json, "cl_khr_pci_bus_info") && ask(of, QUERY_PCI, sizeof pci, pci, NULL) == CL_SUCCESS;
    if (has(json, "cl_nv_device_attribute_query")) {
        set_bool(json, "watchdog", ask_number(of, QUERY_NV_WATCHDOG, sizeof(cl_bool)));
        if (!known && ask(of, QUERY_NV_PCI_BUS, sizeof pci[1], &pci[1], NULL) == CL_SUCCESS) {
            cl_uint slot = (cl_uint)ask_number(of, QUERY_NV_PCI_SLOT, sizeof slot);
            pci[2] = slot >> 3;
            pci[3] = slot & 7;
            known = true;
        }
    }
    if (!known && has(json, "cl_amd_device_attribute_query") &&
        ask(of, QUERY_AMD_TOPOLOGY, sizeof bytes, bytes, NULL) == CL_SUCCESS && bytes[0] == 1) {
        for (int i = 1; i < 4; i++)
            pci[i] = bytes[20 + i];
        known = true;
    }
    if (known)
        set_owned_string(json, "pci", format("%04x:%02x:%02x.%x", pci[0], pci[1], pci[2], pci[3]));
}

static void add_claims(json_t *claims, const char *type, int64_t config) {
    if (!config)
        return;
    json_t *json = json_object();
    set_bool(json, "denormals", config & CL_FP_DENORM);
    set_bool(json, "inf_nan", config & CL_FP_INF_NAN);
    set_bool(json, "round_to_nearest", config & CL_FP_ROUND_TO_NEAREST);
    set_bool(json, "fma", config & CL_FP_FMA);
    if (strcmp(type, "f32") == 0)
        set_bool(json, "correctly_rounded_divide_sqrt", config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    json_object_set_new(claims, type, json);
}

/* Drivers without f64 need not know its query. */
static void describe_claims(json_t *json, struct found of) {
    const int64_t basic = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    json_t *claims = json_object();
    if (has(json, "cl_khr_fp16"))
        add_claims(claims, "f16", DEMAND(CL_DEVICE_HALF_FP_CONFIG, cl_device_fp_config, basic));
    add_claims(claims, "f32", DEMAND(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config, basic));
    add_claims(claims, "f64",
               has(json, "cl_khr_fp64")
                   ? DEMAND(CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config, basic | CL_FP_DENORM)
                   : ask_number(of, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(cl_device_fp_config)));
    json_object_set_new(json, "claims", claims);
}

static void describe_limits(json_t *json, struct found of) {
    set_integer(json, "compute_units", DEMAND(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, 1));
    set_integer(json, "max_group_size", DEMAND(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, 1));
    size_t sizes[MOST] = {1, 1, 1};
    const cl_int status = ask(of, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    if (status != CL_SUCCESS)
        note_failure(json, "CL_DEVICE_MAX_WORK_ITEM_SIZES", status);
    for (int d = 0; d < 3; d++)
        sizes[d] = smaller(sizes[d], INT64_MAX);
    json_object_set_new(json, "max_item_sizes",
                        json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]));
    set_integer(json, "global_memory", DEMAND(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, 32 << 20));
    set_integer(json, "local_memory", DEMAND(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, 1 << 10));
    set_integer(json, "max_allocation", DEMAND(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, 1 << 20));
    set_integer(json, "buffer_alignment", DEMAND(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 1024) / 8);
    set_bool(json, "ecc", ask_number(of, CL_DEVICE_ERROR_CORRECTION_SUPPORT, sizeof(cl_bool)));
}

static json_t *describe(struct found of) {
    static const struct {
        const char *key;
        cl_uint query;
    } texts[] = {{"platform", CL_PLATFORM_NAME},
                 {"name", CL_DEVICE_NAME},
                 {"driver", CL_DRIVER_VERSION},
                 {"vendor", CL_DEVICE_VENDOR},
                 {"platform_version", CL_PLATFORM_VERSION},
                 {"version", CL_DEVICE_VERSION},
                 {"profile", CL_DEVICE_PROFILE}};
    json_t *json = json_object();
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        set_owned_string(json, texts[i].key, ask_text(of, texts[i].query));
    DEMAND_TEXT(CL_DEVICE_PROFILE);
    DEMAND_TEXT(CL_DEVICE_VERSION);
    DEMAND_TEXT(CL_DEVICE_EXTENSIONS);
    int64_t type = DEMAND(CL_DEVICE_TYPE, cl_device_type, 0);
    set_string(json, "type",
               type & CL_DEVICE_TYPE_CPU           ? "cpu"
               : type & CL_DEVICE_TYPE_GPU         ? "gpu"
               : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                   : "custom");
    if ((type & CL_DEVICE_TYPE_CPU) && (type & CL_DEVICE_TYPE_GPU))
        set_bool(json, "simulated", true);
    describe_language(json, of);
    describe_identity(json, of);
    describe_limits(json, of);
    describe_claims(json, of);
    return json;
}

json_t *ocl_describe_devices(struct error *error) {
    struct found *found = NULL;
    size_t count = 0;
    cl_int status = find_all(&found, &count);
    json_t *devices = count ? json_array() : NULL;
    for (size_t i = 0; i < count; i++)
        json_array_append_new(devices, describe(found[i]));
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        fail(error, "it offers no OpenCL platform");
    else if (status == CL_SUCCESS || status == CL_DEVICE_NOT_FOUND)
        fail(error, "its platform has no device");
    else
        fail(error, "listing its devices failed with %s", ocl_status_name(status));
    free(found);
    return devices;
}
