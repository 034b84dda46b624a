/* Which drivers clgauge finds depends on the libOpenCL that it runs with. */
#include "tests/support/support.h"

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

/* A driver that stands in for the loader: one platform with one device, which answers only its name. */
static const char driver_without_loader[] =
    "#include <string.h>\n"
    "static int one(unsigned n, void **ids, unsigned *count) { if (ids) *ids = ids; *count = 1; return 0; }\n"
    "int clGetPlatformIDs(unsigned n, void **ids, unsigned *count) { return one(n, ids, count); }\n"
    "int clGetDeviceIDs(void *p, long t, unsigned n, void **ids, unsigned *c) { return one(n, ids, c); }\n"
    "int clGetPlatformInfo() { return -30; }\n"
    "int clGetDeviceInfo(void *device, unsigned query, size_t size, void *value, size_t *needed) {\n"
    "    if (query != 0x102b) return -30;\n"
    "    if (value) strcpy(value, \"lone\");\n"
    "    if (needed) *needed = 5;\n"
    "    return 0;\n"
    "}\n";

TEST(a_libopencl_that_is_a_driver_is_the_one_driver) {
    put_file("driver.c", driver_without_loader);
    assert_status(shell("cc -shared -fPIC driver.c -o lone.so && mkdir empty two && echo a.so >two/a.icd && "
                        "cp \"$OCL_ICD_VENDORS\"/*.icd two"),
                  0);
    for (const char *const *vendors = (const char *const[]){"empty", "two", NULL}; *vendors; vendors++) {
        shell(
            "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 OCL_ICD_VENDORS=%s LD_PRELOAD=$PWD/lone.so "
            "clgauge run integer/ctz/u32 -o %s.json",
            *vendors, *vendors);
        const json_t *results = load_json(**vendors == 'e' ? "empty.json" : "two.json");
        ck_assert_str_eq(names_of(results, "devices", "name"), "[lone]");
        ck_assert_str_eq(names_of(results, "driver_errors", "driver"), "");
    }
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
        "&& " NO_SETTINGS "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/loader.so "
        "clgauge run integer/popcount/u32 --flags=none --widths 1 --inputs 100 -o r.json");
    assert_status(run, 0);
    const json_t *results = load_json("r.json");
    ck_assert_str_eq(names_of(results, "devices", "platform"), "[Portable Computing Language]");
    ck_assert_str_eq(names_of(results, "driver_errors", "library"), "[libown.so]");
}
END_TEST
