/* check on sources that depend on the device's macros, on a machine without clang, and on long chains. */
#include "harness/casefile/data.h"
#include "tests/support/support.h"

static const char *verdict_of(const json_t *results, const char *test, const char *flags) {
    return get_string(find_record(results, test, "", flags, 1), "verdict");
}

static double saved_value(const char *path) {
    struct array array;
    struct error error;
    ck_assert_msg(data_read(path, F64, 1, &array, &error), "%s", error.text);
    const double value = *(double *)array.values;
    free(array.values);
    return value;
}

/* PoCL's compiler is clang, and its device has images. The specification says when __FAST_RELAXED_MATH__ is
 * defined. */
TEST(the_oracle_takes_the_branches_that_the_device_takes) {
    put_file("who.h",
             "#define IS_CLANG (__clang_major__ > 2)\n"
             "#if IS_CLANG && __has_builtin(__builtin_expect)\n#define A 1\n#else\n#error no\n#endif\n"
             "#ifdef __IMAGE_SUPPORT__\n#define B 10\n#else\n#define B as_float(1)\n#endif\n");
    put_file("a.cl",
             "/*!\n[test]\nname: promoted\nkernel_name: k\narg_out: 0 buffer float[1] oracle tolerance 0\n"
             "[test]\nname: twin\nkernel_name: k\nreference_kernel: twin\n"
             "arg_out: 0 buffer float[1] oracle tolerance 0\n!*/\n#include \"who.h\"\n"
             "#ifdef __FAST_RELAXED_MATH__\n#define C 100\n#elif FLT_MANT_DIG == 24 && defined(M_PI_F)\n"
             "#define C 200\n#endif\n"
             "kernel void k(global float *out) { *out = A + B + C + 1000 * __ENDIAN_LITTLE__; }\n"
             "kernel void twin(global double *out) { *out = A + B + C + 1000; }\n");
    assert_status(
        shell("clgauge check a.cl --flags=none --flags=-cl-mad-enable --flags=-cl-fast-relaxed-math "
              "-o r.json --save-outputs o"),
        0);
    const json_t *results = load_json("r.json");
    static const char *const sets[] = {"", "-cl-mad-enable", "-cl-fast-relaxed-math"};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        ck_assert_str_eq(verdict_of(results, "case/a/promoted", sets[i]), "pass");
        ck_assert_str_eq(verdict_of(results, "case/a/twin", sets[i]), "pass");
    }
    ck_assert_str_eq(shell("ls o/a.promoted*oracle* | wc -l").out, "2\n");
    assert_status(shell("mv o/a.promoted.arg0.oracle-device0-* relaxed.npy"), 0);
    ck_assert_double_eq(saved_value("o/a.promoted.arg0.oracle.npy"), 1211);
    ck_assert_double_eq(saved_value("relaxed.npy"), 1111);
}
END_TEST

/* In float, 2^26 + x is 2^26 for every x here, so each kernel gives 0 where the right answer is x. */
TEST(memory_that_keeps_its_layout_has_an_oracle) {
    put_file(
        "a.cl",
        "/*!\n[test]\nname: bytes\nkernel_name: bytes\narg_out: 0 buffer float[1] oracle tolerance 1\n"
        "arg_in: 1 buffer float[2] 67108864 0.5\narg_in: 2 int 4\n"
        "[test]\nname: body\nkernel_name: body\narg_out: 0 buffer float[1] oracle tolerance 1\n"
        "arg_in: 1 struct 67108864 7\narg_in: 2 buffer float[1] from \"bytes\" 0\n"
        "[test]\nname: picture\nkernel_name: picture\narg_out: 0 buffer float[1] oracle tolerance 1\n"
        "arg_in: 1 image float4 67108864 0.25 0 0 image_width 1 image_height 1\n!*/\n"
        "float lost(float big, float x) { volatile float sum = big + x; return sum - big; }\n"
        "kernel void bytes(global uchar *out, global const uchar *in, int step) {\n"
        "    *(global float *)out = lost(*(global const float *)in, *(global const float *)(in + step)); }\n"
        "typedef struct { float mass; char kind; } thing;\n"
        "kernel void body(global float *out, thing t, global float *x) { *out = lost(t.mass, *x + t.kind / "
        "28.0f); }\n"
        "constant sampler_t nearest = CLK_FILTER_NEAREST; kernel void picture(global float *out, read_only "
        "image2d_t in) {\n"
        "    float4 pixel = read_imagef(in, nearest, (int2)0) + read_imagef(in, nearest, (int2)0) * 0; *out "
        "= lost(pixel.x, pixel.y); }\n");
    const struct outcome outcome = shell("clgauge check a.cl --flags=none -o r.json --save-outputs o");
    assert_status(outcome, 0);
    const json_t *oracle =
        json_object_get(find_record(load_json("r.json"), "case/a/body", "", "", 1), "oracle");
    ck_assert_str_eq(get_string(oracle, "method"), "mixed");
    assert_contains(get_string(find_record(load_json("r.json"), "case/a/body", "", "", 1), "note"),
                    "argument 't' holds a struct");
    ck_assert_double_eq(saved_value("o/a.bytes.arg0.oracle.npy"), 0.5);
    ck_assert_double_eq(saved_value("o/a.body.arg0.oracle.npy"), 0.75);
    ck_assert_double_eq(saved_value("o/a.picture.arg0.oracle.npy"), 0.25);
}
END_TEST

TEST(a_branch_without_an_oracle_is_named) {
    put_file(
        "a.cl",
        "/*!\n[test]\nname: t\narg_out: 0 buffer float[1] oracle tolerance 0\n!*/\n"
        "kernel void k(global float *out) {\n#ifdef __FAST_RELAXED_MATH__\n*out = _Generic(0, default: 0);\n"
        "#else\n*out = 0;\n#endif\n}\n");
    const struct outcome outcome =
        shell("clgauge check a.cl --flags=-cl-fast-relaxed-math --flags=none -o r.json");
    assert_status(outcome, 0);
    assert_contains(outcome.out, "reference_kernel");
    const json_t *results = load_json("r.json");
    ck_assert_str_eq(verdict_of(results, "case/a/t", ""), "pass");
    ck_assert_str_eq(verdict_of(results, "case/a/t", "-cl-fast-relaxed-math"), "measured");
    assert_contains(get_string(find_record(results, "case/a/t", "", "-cl-fast-relaxed-math", 1), "note"),
                    "a.cl:8: _Generic");
}
END_TEST

/* A copy of the program has no clgauge-clang beside it. */
TEST(without_clang_given_values_work_and_the_rest_says_what_to_install) {
    put_file("sum.h", "#define COUNT 16\n");
    static const char kernel[] =
        "!*/\n#define NAME \"sum.h\"\n#include NAME\n"
        "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global float *out, local float *room) "
        "{\n"
        "    for (int i = 0; i < COUNT; i++) room[i] = i;\n    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    *out = room[COUNT - 1];\n}\n";
    static const char *const files[][2] = {{"given.cl", "15"}, {"oracle.cl", "oracle"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *text = format("/*!\n[test]\nname: t\nlocal_size: 1 0 0\narg_out: 0 buffer float[1] %s\n"
                            "arg_in: 1 buffer float[16] NULL\n%s",
                            files[i][1], kernel);
        put_file(files[i][0], text);
        free(text);
    }
    put_file("bare.cl", kernel + strlen("!*/"));
    assert_status(shell("cp \"$(command -v clgauge)\" . && ln -s '%s' .", project_path("kernels")), 0);
    assert_status(shell("./clgauge check given.cl --flags=none -o r.json"), 0);
    const json_t *record = find_record(load_json("r.json"), "case/given/t", "", "", 1);
    ck_assert_str_eq(get_string(json_array_get(json_object_get(record, "outputs"), 0), "name"), "out");
    assert_status(shell("./clgauge check oracle.cl --flags=none -o r.json"), 0);
    record = find_record(load_json("r.json"), "case/oracle/t", "", "", 1);
    ck_assert_str_eq(get_string(record, "verdict"), "measured");
    assert_contains(get_string(record, "note"), "apt-get install clang-19");
    put_file("off.cl", "/*!\n[test]\narg_out: 0 buffer float[1] 5 tolerance 1 ulp\n!*/\n"
                       "kernel void k(global float *out) { *out = 4; }\n");
    assert_contains(shell("./clgauge explain off.cl").out,
                    "\noff.cl:5: kernel void k(global float *out) { *out = 4; }\nfix: Install clang");
    const struct outcome bare = shell("./clgauge check bare.cl");
    assert_status(bare, 2);
    assert_contains(bare.err, "apt-get install clang-19");
}
END_TEST

/* Stages take turns to add 2 and to take away 1. Most run only for the sake of later ones. */
TEST(a_long_chain_of_oracles_ends_at_the_right_value) {
    struct text text = {0};
    text_add(&text, "/*!\n[test]\nname: 0\nkernel_name: down\narg_in: 0 buffer float[1] 1\n");
    for (int i = 1; i <= 400; i++)
        text_add(&text,
                 "[test]\nname: %d\nkernel_name: %s\narg_in: 0 buffer float[1] from \"%d\" 0\n"
                 "arg_out: 0 buffer float[1] oracle tolerance 0\n",
                 i, i % 2 ? "up" : "down", i - 1);
    text_add(&text, "!*/\nkernel void up(global float *x) { *x += 2; }\nkernel void down(global float *x) { "
                    "*x -= 1; }\n");
    put_file("a.cl", text.data);
    free(text.data);
    assert_status(shell("clgauge check a.cl --flags=none --exclude 'case/a/[0-3]*' --save-outputs o"), 0);
    ck_assert_double_eq(saved_value("o/a.400.arg0.oracle.npy"), 200);
}
END_TEST
