/* Which drivers clgauge finds depends on the libOpenCL that it runs with. */
#include "harness/opencl/pci.h"
#include "tests/support/support.h"

#define PRELOAD(library) "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/" library " "
#define NO_SETTINGS "env -u OCL_ICD_VENDORS -u OPENCL_VENDOR_PATH "

static const char *names_of(const json_t *results, const char *list, const char *key) {
    static struct text names;
    names.length = 0;
    text_add(&names, "%s", "");
    const json_t *entries = json_object_get(results, list);
    for (size_t i = 0; i < json_array_size(entries); i++)
        text_add(&names, "[%s]", get_string(json_array_get(entries, i), key));
    return names.data;
}

/* Builds a libOpenCL that is a driver with one device. `answers` are cases of its clGetDeviceInfo. */
static void build_lone_driver(const char *answers) {
    char *source = format(
        "#include <string.h>\n"
        "#define ANSWER(query, ...) case query: bytes = &(__VA_ARGS__); size = sizeof(__VA_ARGS__); break;\n"
        "static int one(void **ids, unsigned *count) { *ids = ids; *count = 1; return 0; }\n"
        "int clGetPlatformIDs(unsigned n, void **ids, unsigned *count) { return one(ids, count); }\n"
        "int clGetDeviceIDs(void *p, long t, unsigned n, void **ids, unsigned *c) { return one(ids, c); }\n"
        "int clGetPlatformInfo() { return -30; }\n"
        "int clGetDeviceInfo(void *device, unsigned query, size_t size, void *value, size_t *needed) {\n"
        "    const void *bytes;\n"
        "    switch (query) { ANSWER(0x102b, \"lone\") %s default: return -30; }\n"
        "    if (value) memcpy(value, bytes, size);\n"
        "    if (needed) *needed = size;\n"
        "    return 0;\n"
        "}\n",
        answers);
    put_file("driver.c", source);
    free(source);
    assert_status(shell("cc -shared -fPIC driver.c -o lone.so"), 0);
}

TEST_EACH(a_libopencl_that_is_a_driver_is_the_one_driver, 2) {
    build_lone_driver("");
    shell("mkdir none two && echo a.so >two/a.icd && cp \"$OCL_ICD_VENDORS\"/*.icd two");
    shell("OCL_ICD_VENDORS=%s " PRELOAD("lone.so") "clgauge run integer/ctz/u32 -o r.json",
          _i ? "two" : "none");
    const json_t *results = load_json("r.json");
    ck_assert_str_eq(names_of(results, "devices", "name"), "[lone]");
    ck_assert_str_eq(names_of(results, "driver_errors", "driver"), "");
}
END_TEST

/* The queries are those of cl_amd_device_attribute_query; 0x1033 is CL_DEVICE_HALF_FP_CONFIG. */
TEST(an_old_rocm_has_f16_a_board_and_an_address) {
    build_lone_driver(
        "ANSWER(0x1030, \"cl_khr_fp16 cl_amd_device_attribute_query\") ANSWER(0x1033, (long){0})"
        "ANSWER(0x4038, \"Radeon Test\") ANSWER(0x4037, (char[24]){1, [21] = 0xc3, 2, 1})");
    shell(PRELOAD("lone.so") "clgauge run integer/ctz/u32 -o r.json");
    const json_t *device = json_array_get(json_object_get(load_json("r.json"), "devices"), 0);
    ck_assert_str_eq(get_string(device, "board"), "Radeon Test");
    ck_assert_str_eq(get_string(device, "pci"), "0000:c3:02.1");
    const json_t *half = json_object_get(json_object_get(device, "claims"), "f16");
    ck_assert(get_bool(half, "round_to_nearest") && !get_bool(half, "denormals"));
    assert_contains(shell("cat r.json").out, "CL_DEVICE_HALF_FP_CONFIG: 0");
}
END_TEST

TEST(the_pci_domain_is_that_of_the_vendors_card) {
    shell("card() { mkdir -p pci/$1 && echo $2 >pci/$1/vendor; }; card 0000:c3:00.0 0x8086; "
          "card 001a:c3:00.0 0x1002; card 0000:04:00.0 0x1002; card 0001:04:00.0 0x1002");
    struct pci_address address = {.bus = 0xc3};
    ck_assert(pci_find_domain("pci", 0x1002, &address));
    ck_assert_uint_eq(address.domain, 0x1a);
    ck_assert(!pci_find_domain("pci", 0x1002, &(struct pci_address){.bus = 4}));
}
END_TEST

TEST(a_device_without_a_compiler_gets_one_message) {
    build_lone_driver("ANSWER(0x1028, (int){0})");
    struct outcome run = shell(PRELOAD("lone.so") "clgauge run");
    assert_status(run, 2);
    assert_contains(run.err, "lone has no OpenCL C compiler");
    assert_lacks(run.out, "math/");
}
END_TEST

/* Conda's loader is ocl-icd with another directory built in, which this one imitates. */
TEST(a_loader_with_its_own_directory_reads_that_one) {
    put_file("loader.c",
             "#define _GNU_SOURCE\n#include <dlfcn.h>\n"
             "const char *texts[] = {\"OCL_ICD_VENDORS\", HERE \"/etc/OpenCL/vendors\"};\n"
             "int clGetPlatformIDs(unsigned n, void *ids, void *count) {\n"
             "    int (*next)(unsigned, void *, void *) = dlsym(RTLD_NEXT, \"clGetPlatformIDs\");\n"
             "    return next(n, ids, count);\n"
             "}\n");
    struct outcome run = shell(
        "cc -shared -fPIC -DHERE=\"\\\"$PWD\\\"\" loader.c -o loader.so && mkdir -p etc/OpenCL/vendors && "
        "echo libown.so >etc/OpenCL/vendors/own.icd && ln -s \"$OCL_ICD_VENDORS\" etc/OpenCL/vendors/system "
        "&& " NO_SETTINGS PRELOAD(
            "loader.so") "clgauge run integer/popcount/u32 --flags=none --widths 1 --inputs 100 -o r.json");
    assert_status(run, 0);
    const json_t *results = load_json("r.json");
    ck_assert_str_eq(names_of(results, "devices", "platform"), "[Portable Computing Language]");
    ck_assert_str_eq(names_of(results, "driver_errors", "library"), "[libown.so]");
}
END_TEST
