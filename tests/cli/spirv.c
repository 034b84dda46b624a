/* The flag spirv. The offline step needs no driver; the mutants' layer makes PoCL claim what a test needs. */
#include <string.h>

#include "harness/base/files.h"
#include "harness/process/spirv.h"
#include "tests/support/support.h"

static struct device device_with(const char *il, size_t address_bits, const char *extensions) {
    return (struct device){.il = il, .address_bits = address_bits, .extensions = extensions, .version = 300};
}

/* As spirv-dis reads it. */
static const char *module_text(struct device device, const char *source, const char *options) {
    struct error error = {""};
    const struct spirv_module module = spirv_compile(&device, source, options, &error);
    ck_assert_msg(module.bytes && write_file("m.spv", module.bytes, module.size, &error), "%s", error.text);
    free(module.bytes);
    return shell("spirv-dis m.spv").out;
}

TEST(a_module_fits_its_device) {
    const char *source =
        "#if defined cl_khr_fp16 || defined cl_khr_subgroup_ballot || defined __IMAGE_SUPPORT__ || "
        "defined __opencl_c_atomic_order_seq_cst || !defined cl_khr_fp64 || !defined cl_vendor_thing || "
        "!defined __opencl_c_atomic_scope_device || __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != "
        "300\n"
        "#error wrong macros\n#endif\n"
        "kernel void k(global double *out) { *out = VALUE; }\n";
    struct device device = device_with(
        "SPIR-V_1.2", 32, "cl_khr_fp64 cl_vendor_thing __opencl_c_fp64 __opencl_c_atomic_scope_device");
    device.no_images = true;
    const char *text = module_text(device, source, "spirv -cl-std=CL3.0 -D \"VALUE=(40 + 2.5)\"");
    assert_contains(text, "Version: 1.2");
    assert_contains(text, "Physical32");
    assert_contains(text, "42.5");
}
END_TEST

TEST(flags_take_effect_and_nothing_is_optimized) {
    const struct device device = device_with("SPIR-V_1.0 SPIR-V_1.1", 64, "");
    const char *source = "inline float twice(float x) { return x * 2; }\n"
                         "kernel void k(global float *v) { v[0] = twice(v[1]) * v[2] + v[3]; }\n";
    const char *plain = module_text(device, source, "spirv");
    assert_contains(plain, "Physical64");
    assert_contains(plain, "OpFunctionCall %float %twice");
    assert_lacks(plain, "DontInline");
    assert_lacks(plain, "FPFastMathMode");
    assert_contains(module_text(device, source, "spirv -cl-fast-relaxed-math"), "FPFastMathMode");
    char *unfused = format("#pragma OPENCL FP_CONTRACT OFF\n%s", source);
    const char *strict = module_text(device, unfused, "spirv");
    assert_contains(strict, "ContractionOff");
    assert_contains(strict, "OpFAdd");
    free(unfused);
}
END_TEST

/* PoCL with this answer to CL_DEVICE_IL_VERSION. */
static struct outcome claiming(const char *il, const char *settings, const char *arguments) {
    return shell(
        "program=$(command -v clgauge); OPENCL_LAYERS=${program%%/*}/libclgauge-mutants.so "
        "CLGAUGE_MUTANT='{\"claim\":[\"CL_DEVICE_IL_VERSION %s\"],\"directory\":[\".\"]}' %s \"$program\" %s",
        il, settings, arguments);
}

#define POPCOUNT "run integer/popcount/u32 --widths 1 --flags=none --flags=spirv -o r.json"

TEST(a_device_without_it_skips) {
    assert_status(claiming("other_1.0", "", POPCOUNT), 0);
    const json_t *record = find_record(load_json("r.json"), "integer/popcount/u32", "", "spirv", 1);
    ck_assert_str_eq(get_string(record, "verdict"), "skip");
    ck_assert_str_eq(get_string(record, "reason"), "the device claims no SPIR-V");
}
END_TEST

TEST(tools_of_two_versions_are_refused_before_the_run) {
    assert_status(shell("mkdir bin && for name in clang-16 llvm-spirv-15 spirv-val; do "
                        "ln -s /bin/true bin/$name; done"),
                  0);
    const struct outcome outcome = claiming("SPIR-V_1.0", "PATH=$PWD/bin", POPCOUNT);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "apt-get install clang-15 llvm-spirv-15 spirv-tools");
    assert_lacks(outcome.out, "popcount");
}
END_TEST

TEST_EACH(a_failing_tool_is_no_verdict_on_the_device, 3) {
    const char *tool = (const char *[]){"clang-30", "llvm-spirv-30", "spirv-val"}[_i];
    put_file("broken", "#!/bin/sh\necho 'error: out of order' >&2; exit 1\n");
    assert_status(shell("mkdir bin && for name in clang-30 llvm-spirv-30 spirv-val; do "
                        "ln -s /bin/true bin/$name; done && chmod +x broken && ln -sf ../broken bin/%s",
                        tool),
                  0);
    assert_status(claiming("SPIR-V_1.0", "PATH=$PWD/bin:$PATH", POPCOUNT), 0);
    const json_t *record = find_record(load_json("r.json"), "integer/popcount/u32", "", "spirv", 1);
    ck_assert_str_eq(get_string(record, "verdict"), "skip");
    assert_contains(get_string(record, "reason"), "no fault of the device");
    assert_contains(get_string(record, "reason"), tool);
    assert_contains(get_string(record, "reason"), "out of order");
}
END_TEST
