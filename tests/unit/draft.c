/* Drafted headers. The lengths are worked out by hand from each kernel's last index. */
#include "harness/casefile/draft.h"
#include "tests/support/support.h"

static const struct {
    const char *source, *lines[4];
    bool is_marked;
} drafts[] = {
    {"kernel void k(global float *o, const global float *a) { o[get_global_id(0)] = a[2 * get_global_id(0) + "
     "3]; }",
     {"global_size: 1024 0 0\narg_out: 0 buffer float[1024] oracle", "arg_in: 1 buffer float[2050] uniform"}},
    {"float at(global float *p, int i);\n"
     "kernel void k(global float *o, global float *a, int n, int first, int step) { float sum = 0;\n"
     "for (int i = 0; i < n; i++) sum += at(a + first, get_global_id(0) * step + i); if (sum) "
     "o[get_global_id(0)] = sum; }\n"
     "float at(global float *p, int i) { return p[i]; }",
     {"0 buffer float[32] unset", "arg_in: 1 buffer float[1024] uniform", "arg_in: 2 int 32",
      "arg_in: 3 int 0"}},
    {"kernel void k(global float *m, int size, int t) { int i = get_global_id(0);\n"
     "if (i < size - 1 - t) m[size * (i + t + 1) + t] /= m[size * t + t]; }",
     {"arg_in: 1 int 32", "arg_in: 2 int 1 "}},
    {"kernel void k(global uchar *o, ulong at) { global float4 *p = (global float4 *)(o + at); "
     "p[get_global_id(0)].x += 1; }",
     {"arg_in: 0 buffer float[4096] uniform", "arg_out: 0 buffer float[4096] oracle", "1 ulong 0"}},
    {"constant sampler_t s = 0; typedef struct { float x; int n; } p;\n"
     "kernel void k(image2d_t i, write_only image2d_t o, sampler_t t, global p *all) { int2 at = "
     "(int2)(get_global_id(0),\n"
     "get_global_id(1)); write_imagef(o, at, convert_float4(read_imageui(i, s, at)) * all->x); }",
     {"arg_in: 0 image uint4", "arg_out: 1 image float4 oracle", "2 sampler", "arg_in: 3 buffer struct[1] "}},
    {"kernel void k(global T *o) { U *p; local T t[TILE]; o[0] = CONVERT(t[0]); }\n#ifdef MORE\nkernel void "
     "more(void) {}\n#endif",
     {"-DT=float -DU=float -DTILE=16 -DCONVERT= ", "Left out by an #if: more", "not defined: MORE"},
     true},
    {"kernel void k(global float *o, global int *at) { o[at[get_global_id(0)]] = 1; }",
     {"o: FILL IN, the source does not tell its length", "1 buffer int[1024]"},
     true},
    {"kernel void k(global float *o, int mode) { if (mode) o[(int)get_global_id(0) - 1] = 1; }",
     {"o: FILL IN, an index may be negative", "mode: FILL IN"},
     true},
};

TEST_EACH(a_draft_fits_its_kernel_or_is_marked, COUNT_OF(drafts)) {
    struct error error;
    char *header = draft_header("k.cl", &(struct source){"k.cl", drafts[_i].source, NULL, NULL}, &error);
    ck_assert_msg(header, "%s", error.text);
    for (size_t i = 0; i < COUNT_OF(drafts[_i].lines) && drafts[_i].lines[i]; i++)
        assert_contains(header, drafts[_i].lines[i]);
    ck_assert_msg((strstr(header, DRAFT_MARK) != NULL) == drafts[_i].is_marked, "%s", header);
    free(header);
}
END_TEST

TEST(a_source_that_needs_a_macro_to_be_read_names_it) {
    struct error error;
    ck_assert(!draft_header(
        "k.cl", &(struct source){"k.cl", "#if DEPTH != 4\n#error no\n#endif\n", NULL, NULL}, &error));
    assert_contains(error.text, "It tests DEPTH");
}
END_TEST
