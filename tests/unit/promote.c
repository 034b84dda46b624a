/* Included files, signatures, and the promotion to double. */
#include <math.h>
#include <sys/stat.h>

#include "harness/check/distance.h"
#include "harness/inputs/random.h"
#include "harness/opencl/opencl.h"
#include "harness/source/promote.h"
#include "harness/source/signature.h"
#include "tests/support/support.h"

static struct promotion promotion_of(const struct source *source, struct error *error) {
    struct tree tree;
    struct promotion promotion = {0};
    if (tree_parse(source, &tree, error) == CLANG_DONE)
        promotion = promote(&tree, "k", NULL, error);
    tree_free(&tree);
    return promotion;
}

/* The promoted kernel k without directives and blanks, or the error. */
static char *promoted(const char *text, const char *options) {
    struct error error;
    struct promotion promotion = promotion_of(&(struct source){"k.cl", text, options, NULL}, &error);
    if (!promotion.text)
        return duplicate(error.text);
    struct text bare = {0};
    for (const char *at = promotion.text; *at; at++)
        if (*at == '#')
            at = strchr(at, '\n');
        else if (*at != ' ' && *at != '\n')
            text_add_bytes(&bare, at, 1);
    free(promotion.text);
    return text_take(&bare);
}

/* Line 1 stands above the kernel, and line 3 is its body. */
static const struct {
    const char *above, *body, *expected;
} rewrites[] = {
    {"", "float floaty = 0.1f + 0x1.8p1F + 0x1f; printf(\"float\");",
     "doublefloaty=0.1+0x1.8p1+0x1f;printf(\"float\")"},
    {"#define V(t, n) t##n", "V(float, 4) v = V(convert_, float4)(m);", "double4v=convert_double4(m)"},
    {"#define F(x) x##f", "f[0] = F(1.5) * M_PI_F;", "=1.5*M_PI;"},
    {"#define f(x) f[x]", "f(f(0) > 0) = 1;", "f[f[0]>0]=1"},
    {"#define P(s, ...) printf(s, ##__VA_ARGS__)", "P(\"a\"); P(\"b\", 1.f, 2);",
     "printf(\"a\");printf(\"b\",1.,2)"},
    {"", "REAL x = SCALE;", "doublex=2.5;"},
    {"",
     "\n#if __OPENCL_C_VERSION__ == 120 && defined(cl_khr_fp64) && -1 > 0u\nf[1]++;\n#else\nit's\n#endif\n",
     "{f[1]++;}"},
    {"", "f[0] = FLT_MAX * FLT_EPSILON + 1e39f;", "0x1.fffffep+127*0x1p-23+HUGE_VAL"},
    {"", "float length = fast_length(x4);", "doublelength_clgauge=length(((x4)))"},
    {"", "float a[3]; n[0] = sizeof a / sizeof(int);", "((size_t)12)/((size_t)4)"},
    {"", "n[0] = as_int((uint)f[0]) + atomic_add(n, f[0] > 0);", "as_int((uint)f[0])"},
    {"", "union { float4 v; float s[4]; } u; x4 = *(global float4 *)f;", "*(globaldouble4*)f"},
    {"uint bits(float x) { return as_uint(x); }", "float bits = 1;", "{doublebits=1;}"},
    {"void odd(void) { @ }", "f[0] = 1;", "{f[0]=1;}"},
    {"", "struct { float cos; } s; s.cos = native_cos(f[0]);", "{doublecos;}s;s.cos=cos("},
    {"", "m = x4 < (float4)(1.0f);", "m=convert_int4((x4<(double4)(1.0)));"},
    {"", "float limit = 0.1; n[0] = f[0] > limit;",
     "from_float(clgauge_to_float((f[0])))>clgauge_from_float(clgauge_to_float((limit)))"},
    {"", "n[0] = sizeof -INFINITY;", "n[0]=((size_t)4);"},
    {"", "f[0] = fmax(f[0], 0.0);", "fmax(f[0],0.0)"},
    {"", "f[0] = work_group_reduce_add(f[0]);", "=work_group_reduce_add(f[0])"},
    {"", "f[0] = unheard_of(f[0]);", "k.cl:3: use of undeclared identifier 'unheard_of'"},
    {"struct s { float f; int i; };", "n[0] = sizeof(struct s);", "n[0]=((size_t)8);"},
    {"", "float a = 1, b[2]; float c = 2; n[0] = *(int *)b;", "floata=clgauge_to_float((1)),b[2];doublec=2;"},
    {"", "half h[2] = {1, 2}; n[0] = *(int *)h;", "k.cl:3: an initializer for halves"},
    {"", "n[0] = isnormal((half)f[0]);", "k.cl:3: isnormal on halves needs f16"},
    {"", "typeof(x4) x = as_float(n[0]);", "k.cl:3: typeof is not known to mean the same"},
    {"typedef volatile float v;", "v x = 1; n[0] = *(int *)&x + (v)2;", "k.cl:3: one typedef serves"},
    {"", "asm(\"nop\");", "k.cl:3: inline assembly"},
    {"#include \"absent.h\"", "", "k.cl:1: error: cannot find \"absent.h\""},
    {"#error no such width", "", "k.cl:1: error: no such width"},
};

TEST_EACH(rewrites_and_refusals, COUNT_OF(rewrites)) {
    char *text = format("%s\nkernel void k(global float *f, global int *n, float4 x4, int4 m)\n{%s}",
                        rewrites[_i].above, rewrites[_i].body);
    char *result = promoted(text, "-D REAL=float -DSCALE=\"2.5f\"");
    assert_contains(result, rewrites[_i].expected);
    ck_assert(!strchr(rewrites[_i].expected, ' ') == !strstr(result, "k.cl"));
    free(result);
    free(text);
}
END_TEST

/* The cause, and whether the buffer f is still widened. */
static const struct {
    const char *above, *body, *cause;
    bool widens;
} keeps[] = {
    {"", "f[0] = (*(global float4 *)f).y; f = 0;", "", true},
    {"", "f[0] = as_float(n[0]);", "k.cl:3: as_float works on the bits of a float", true},
    {"#define BITS(x) as_##x", "n[0] = BITS(int)(sin(f[0]) + 1);", "k.cl:3: as_int works", true},
    {"uint bits(float x) { return as_uint(x); }", "n[0] = bits(f[0]);", "k.cl:1: as_uint works", true},
    {"", "n[0] = as_int(f[0]);", "k.cl:3: as_int works", false},
    {"typedef global uint *words;", "n[0] = *(words)(f + 1);",
     "k.cl:3: a pointer to float becomes a pointer to uint", false},
    {"", "float x; int *p = &x;", "a pointer to float becomes a pointer to int", true},
    {"", "f = (global float *)n;", "a pointer to int becomes a pointer to float", false},
    {"", "f[0] = *(global float *)n;", "a pointer to int becomes a pointer to float", true},
    {"void clear(global void *p) {}", "clear(f);", "becomes a pointer to void", false},
    {"", "struct { int i; global char *p; } s = {1, f};", "becomes a pointer to char", false},
    {"", "global float *p = ({ f + 1; }); n[0] = (size_t)p & 15;", "a pointer to float becomes ulong", false},
    {"global float *at(global float *p) { return p + 1; }", "n[0] = *(global int *)at(f);", "to int", false},
    {"", "f[0] = vload_half(0, (global half *)f);", "becomes a pointer to half", false},
    {"typedef union { float f; int i; } pun;", "pun p;", "k.cl:1: a union", true},
    {"", "atomic_xchg(f, 1.0f);", "atomic_xchg has no counterpart", false},
    {"", "f[0] = nextafter(f[0], 2.0f);", "nextafter steps by", true},
    {"", "f[0] = convert_float_rtz(n[0]);", "rounds to a narrower type on purpose", true},
    {"constant float magic = 12582912.0f;", "f[0] = (f[0] + magic) - magic;", "k.cl:3: adding about 2^23",
     true},
};

TEST_EACH(only_what_shows_its_bytes_is_kept, COUNT_OF(keeps)) {
    char *text = format("%s\nkernel void k(global float *f, global int *n, float x4)\n{%s}", keeps[_i].above,
                        keeps[_i].body);
    struct error error;
    const struct promotion promotion = promotion_of(&(struct source){"k.cl", text, NULL, NULL}, &error);
    ck_assert_msg(promotion.text, "%s", error.text);
    assert_contains(promotion.kept.text, keeps[_i].cause);
    ck_assert(!*promotion.kept.text == !*keeps[_i].cause);
    ck_assert(promotion.widens[0] == keeps[_i].widens && !promotion.widens[1] && promotion.widens[2]);
    free(promotion.text);
    free(text);
}
END_TEST

TEST(a_kernel_in_double_is_unchanged) {
    struct source source = {"k.cl",
                            "kernel void other(float x) {}\nkernel void k(global double *d) {\n"
                            "#pragma OPENCL FP_CONTRACT ON\n*d = fmin(*d * M_PI, 2. * INFINITY); }",
                            "-cl-mad-enable -cl-std=CL1.2", NULL};
    struct error error;
    struct promotion promotion = promotion_of(&source, &error);
    ck_assert(promotion.text && !promotion.changed);
    assert_contains(promotion.text, "FP_CONTRACT OFF");
    assert_lacks(promotion.text, "FP_CONTRACT ON");
    free(promotion.text);
}
END_TEST

TEST(signatures_see_through_macros_and_typedefs) {
    struct source source = {
        "k.cl",
        "#ifdef cl_khr_fp64\r\ntypedef double real;\r\n#else\r\ntypedef float2 "
        "real;\r\n#endif\r\n"
        "#define K(n) __kernel __attribute__((reqd_work_group_size(2 * W, 1, 1))) void n##_k\r\n"
        "kernel void only_declared(int a);\r\n"
        "K(add)(const __global real *restrict in, local unsigned char t[], unsigned n, read_only image2d_t "
        "i,\r\n"
        "       constant struct s *p) {}\r\nkernel void none(void) {}",
        "-DW=8", "cl_khr_icd"};
    struct signatures all;
    struct error error;
    ck_assert_msg(signatures_read(&source, &all, &error), "%s", error.text);
    const struct signature *add = signature_named(&all, "add_k");
    ck_assert(all.count == 2 && all.kernels[1].parameter_count == 0 && add == all.kernels);
    ck_assert(add->parameter_count == 5 && add->group_size[0] == 16);
    const struct parameter *p = add->parameters;
    ck_assert_str_eq(p[0].name, "in");
    ck_assert_str_eq(p[0].type_name, "float2");
    ck_assert(p[0].type == F32 && p[0].width == 2 && p[0].is_pointer && p[0].is_const &&
              p[0].space == SPACE_GLOBAL);
    ck_assert(p[1].type == U8 && p[1].is_pointer && !p[1].is_const && p[1].space == SPACE_LOCAL);
    ck_assert(p[2].type == U32 && !p[2].is_pointer && p[3].kind == PARAMETER_IMAGE);
    ck_assert(p[4].kind == PARAMETER_STRUCT && p[4].space == SPACE_CONSTANT && p[4].is_const);
    signatures_free(&all);
}
END_TEST

/* The offsets follow from OpenCL C's rule that each type is aligned to its size, and a float3 to 16. */
TEST(signatures_give_the_fields_of_structs_and_the_kinds_of_images) {
    const char *text = "typedef struct { char tag; float3 at; struct { short a[2][3]; } in[2];\n"
                       "                 union { int i; float f; }; } body;\n"
                       "kernel void k(global body *b, write_only image2d_array_t w, image3d_t r, half4 h) {}";
    static const struct {
        const char *name;
        enum type type;
        int width;
        size_t length, offset;
    } want[] = {{"tag", I8, 1, 1, 0},       {"at", F32, 3, 1, 16}, {"in[0].a", I16, 1, 6, 32},
                {"in[1].a", I16, 1, 6, 44}, {"i", I32, 1, 1, 56},  {"f", F32, 1, 1, 56}};
    struct signatures all;
    struct error error;
    ck_assert_msg(signatures_read(&(struct source){"k.cl", text, NULL, NULL}, &all, &error), "%s",
                  error.text);
    const struct parameter *p = all.kernels[0].parameters;
    ck_assert(p[0].size == 64 && p[0].layout.size == 64 && p[0].layout.field_count == COUNT_OF(want));
    for (size_t i = 0; i < COUNT_OF(want); i++) {
        const struct layout_field *field = &p[0].layout.fields[i];
        ck_assert_str_eq(field->name, want[i].name);
        ck_assert(field->type == want[i].type && field->width == want[i].width &&
                  field->length == want[i].length && field->offset == want[i].offset);
    }
    ck_assert(p[1].image == IMAGE_2D_ARRAY && p[1].access == ACCESS_WRITE);
    ck_assert(p[2].image == IMAGE_3D && p[2].access == ACCESS_READ && p[3].size == 8);
    ck_assert_str_eq(p[2].type_name, "image3d_t");
    signatures_free(&all);
}
END_TEST

TEST(a_tree_that_is_cut_short_is_none) {
    struct tree whole;
    struct error error;
    tree_parse(&(struct source){"k.cl", "kernel void k(int n) {}", NULL, NULL}, &whole, &error);
    for (size_t size = 0; size <= whole.size; size++) {
        struct tree tree = tree_from_bytes(memcpy(allocate(size + 1, 1), whole.bytes, size), size);
        ck_assert_int_eq(tree.nodes != NULL, size == whole.size);
        tree_free(&tree);
    }
    tree_free(&whole);
}
END_TEST

static void unwatched(enum ocl_phase phase) {
    (void)phase;
}

/* Runs k on one buffer, with one work-item. */
static void run(const char *text, const char *options, void *buffer, size_t size) {
    struct ocl *ocl = ocl_open(0, unwatched);
    char *log;
    struct ocl_program *program = ocl_build(ocl, text, options, &log);
    ck_assert_msg(program, "%.2000s", log);
    struct ocl_kernel *kernel = ocl_kernel_new(program, "k");
    struct ocl_buffer *memory = ocl_buffer_new(ocl, size);
    ocl_write(memory, 0, size, buffer);
    ocl_launch(kernel, (struct ocl_range){.global = {1}}, &ARG_BUFFER(memory), 1);
    ocl_read(memory, 0, size, buffer);
    ck_assert_msg(!ocl_failure(ocl), "%s", ocl_failure(ocl));
    ocl_buffer_free(memory);
    ocl_kernel_free(kernel);
    ocl_program_free(program);
    ocl_close(ocl);
    free(log);
}

static void run_promoted(const char *text, void *values, size_t size) {
    struct error error;
    struct promotion promotion = promotion_of(&(struct source){"k.cl", text, NULL, NULL}, &error);
    ck_assert_msg(promotion.text, "%s", error.text);
    run(promotion.text, "-cl-opt-disable", values, size);
    free(promotion.text);
}

TEST(included_files_keep_their_lines) {
    mkdir("my dir", 0777);
    mkdir("my dir/lib", 0777);
    put_file("my dir/lib/a.h",
             "\xef\xbb\xbf#pragma once\r\n#include \"b.h\" /* two\r\nlines */\r\nconstant int a = __LINE__;");
    put_file(
        "my dir/lib/b.h",
        "#ifndef B\n#define B\n#include \"a.h\"\n#include \"b.h\"\nconstant int b = __LINE__;\n#endif\n");
    put_file("my dir/c.h", "\nconstant int c = __LINE__; // no line break");
    const char *text =
        "#if 0\n#include \"lib/a.h\"\n#include <absent.h>\n#else\nconstant int e = __LINE__;\n#endif\n"
        "#include <a.h>\n  # include \"lib/a.h\"\n#define NAME \"c.h\"\n#include NAME\n"
        "// #include \"c.h\"\nkernel void k(global int *o) {\n"
        "o[0] = a; o[1] = b; o[2] = c; o[3] = e; o[4] = __LINE__; }";
    struct source source = {"my dir/k.cl", text, "-I lib", NULL};
    struct error error;
    struct strings files = {0};
    char *whole = source_with_includes(&source, &files, &error);
    ck_assert_msg(whole, "%s", error.text);
    int lines[5] = {0};
    run(whole, "", lines, sizeof lines);
    ck_assert_mem_eq(lines, ((int[]){4, 5, 2, 5, 13}), sizeof lines);
    ck_assert(files.count == 3 && strings_contain(&files, "my dir/lib/b.h") &&
              strings_contain(&files, "my dir/c.h"));
    strings_free(&files);
    source.text = whole;
    struct promotion promotion = promotion_of(&source, &error);
    ck_assert_msg(promotion.text, "%s", error.text);
    free(whole);
    assert_contains(promotion.text, "#line 5 \"my dir/lib/b.h\"\nconstant int b = 5");
    free(promotion.text);
}
END_TEST

TEST(limits_are_refused_at_once) {
    struct error error;
    put_file("self.h", "\n#include \"self.h\"\n#include \"self.h\"\n");
    struct strings files = {0};
    ck_assert(
        !source_with_includes(&(struct source){"k.cl", "#include \"self.h\"", NULL, NULL}, &files, &error));
    strings_free(&files);
    assert_contains(error.text, "self.h:2: #include is nested past the limit of 64");
    struct text text = {0};
    text_add(&text, "kernel void k(global float *f) { *f = ");
    for (int i = 0; i < 100000; i++)
        text_add(&text, "%s", i < 50000 ? "(" : i == 50000 ? "1)" : ")");
    text_add(&text, "; }");
    char *result = promoted(text.data, NULL);
    assert_contains(result, "bracket nesting level exceeded maximum of 256");
    free(result);
    free(text.data);
    result = promoted("#pragma clang __debug parser_crash\n", NULL);
    assert_contains(result, "k.cl: clang crashes on it");
    free(result);
}
END_TEST

TEST(the_promoted_kernel_computes_in_double) {
    double v[24] = {3, 0.1f, 5, 7, 11, 13, 17, 19};
    run_promoted(
        "kernel void k(global half *h) { float x = vload_half(0, h), tenth = vload_half(1, h);\n"
        "vstore_half(native_divide(1, x), 8, h); vstore_half(half_sqrt(2), 9, h);\n"
        "vstore_half(x * 0.1f, 10, h); vstore_half(tenth > 0.1f, 11, h);\n"
        "vstorea_half3(native_recip(vloada_half3(1, h)), 3, h); const float limit = 0.1f;\n"
        "vstore_half2((float2)(tenth == limit, isnan(nan(1u))), 8, h);\n"
        "vstore_half(fmin(FLT_MAX, INFINITY), 18, h); vstore_half(fast_length((float2)(x, 4)), 19, h); }",
        v, sizeof v);
    const double want[] = {1 / 3.0, sqrt(2), 3 * 0.1, 0, 1 / 11.0, 1 / 13.0, 1 / 17.0, 0, 1, 1, FLT_MAX, 5};
    for (size_t i = 0; i < COUNT_OF(want); i++)
        ck_assert_double_eq_tol(v[8 + i], want[i], 1e-15 * want[i] + 1e-300);
}
END_TEST

/* IEEE 754 puts the payload at the top of the fraction in every format. */
TEST(a_widened_input_keeps_the_bits_of_a_nan) {
    const struct array wide = array_converted((struct array){F32, 1, (uint32_t[]){0xff800123}}, F64),
                       back = array_converted(wide, F32);
    ck_assert_uint_eq(*(uint64_t *)wide.values, 0xfff0000000000000 | 0x123ULL << 29);
    ck_assert_uint_eq(*(uint32_t *)back.values, 0xff800123);
    free(wide.values);
    free(back.values);
}
END_TEST

/* Each takes words that start as BIG = 2^26, 1, 2, 3, and leaves the next four. A float cannot hold BIG + 1,
 * so LOST(x), which is (BIG + x) - BIG, is x only if it is worked out in double. */
static const struct {
    const char *above, *body;
    float want[4];
} between[] = {
    {"", "F[4] = LOST(F[1]); *(global float2 *)(bytes + 24) = LOST(vload2(1, F));", {1, 0, 2, 3}},
    {"",
     "global float4 *v = (global float4 *)bytes; v[1] = v[0].x; v[1].xy -= F[0] - v[0].zw; v[1].z = 5; "
     "v[1].z++; v[1][3] *= 0;",
     {2, 3, 6, 0}},
    {"",
     "global float2 *v = (global float2 *)bytes + 2; *v++ += LOST((float2)(1, 2)); F[6] = F[7] = LOST(F[3]);",
     {1, 2, 3, 3}},
    {"typedef float real; typedef struct { real big; struct { real x[3]; }; real out[4]; } s;\n"
     "real get(const s *p, int i); real get(const s *p, int i) { return p->x[i]; } s same(s a) { return a; }",
     "global s *p = (global s *)bytes; s c = *p, d = {1, {.x = {LOST(c.x[2])}}}; real r = p->big + get(&c, "
     "1);\n"
     "p->out[0] = r - p->big; p->out[1] = same(d).x[0]; p->out[2] = sizeof(s);",
     {2, 3, 32, 0}},
    {"typedef union { float4 v; uint u[4]; } pun; constant pun ones = {(float4)(1.0f)};",
     "pun p = {LOST(vload4(0, F))}; p.u[1] ^= 1U << 31; p.v.x = ones.v.y; vstore4(p.v, 1, F);",
     {1, -1, 2, 3}},
    {"float flip(float x) { *(uint *)&x ^= 1U << 31; return x; } float4 all(float4 v) { ((uint *)&v)[0] = 0; "
     "return v; }",
     "float sum = F[0]; sum += F[1]; F[4] = flip(sum - F[0]); F[5] = as_float(as_uint(LOST(F[2])) + (1 << "
     "23));\n"
     "vstore2(all(LOST(F[3])).xy, 3, F);",
     {-1, 4, 0, 3}},
    {"",
     "float t = F[3] / 4 + 0x1.8p23f, u = F[3] / 8; u += 0x1p23f; F[4] = t - 0x1.8p23f; F[5] = u - 0x1p23f;\n"
     "F[6] = nextafter(F[0], INFINITY) - F[0]; F[7] = bitselect(F[2], -F[2], -0.0f);",
     {1, 0, 8, -2}},
    {"",
     "float third = F[1] / 3; F[4] = third; F[4] = F[4] == third; F[5] = isequal(F[1] / 3, F[6] = third); "
     "F[6] = 0;",
     {1, 1, 0, 0}},
    {"void add(volatile global float *p, float x) { union { uint u; float f; } old, new;\n"
     "do { old.f = *p; new.f = old.f + x; } while (atomic_cmpxchg((volatile global uint *)p, old.u, new.u) "
     "!= old.u); }",
     "add(F + 4, LOST(F[1])); add(F + 4, 2); F[6] = atomic_xchg(F + 5, LOST(F[2])) + 1;",
     {3, 2, 1, 0}},
    {"",
     "global half *h = (global half *)(bytes + 28); vstore_half2(LOST(vload2(1, F)), 0, h); "
     "vstore2(vload_half2(0, h), 2, F);\n"
     "vstore_half_rtz(2049 + F[2], 0, h); F[6] = vload_half(0, h); F[7] = 0;",
     {2, 3, 2050, 0}},
    {"typedef struct { half d; uchar q[2]; } block;",
     "global block *b = (global block *)(bytes + 28); b->d = 2048; b->d += LOST(F[2]); half h = b->d; F[4] = "
     "h + (half)1;\n"
     "F[5] = as_half((ushort)0x4200); F[6] = as_uint((half2)(0, 1)) == 0x3c000000; F[7] = 0;",
     {2051, 3, 1, 0}},
    {"",
     "global uint *u = (global uint *)bytes; u[1] = 0xff800123; u[2] = 0x7fc00005; u[3] = 1; float4 v = "
     "vload4(0, F);\n"
     "vstore4(v, 0, F); F[4] = u[1] == 0xff800123; F[5] = u[2] == 0x7fc00005; F[6] = u[3];",
     {1, 1, 1, 0}},
};

TEST(between_load_and_store_all_is_double) {
    struct text text = {0}, calls = {0};
    float words[COUNT_OF(between)][8] = {0};
    text_add(&text, "#define F ((global float *)bytes)\n#define LOST(x) ((F[0] + (x)) - F[0])\n");
    for (size_t i = 0; i < COUNT_OF(between); i++) {
        text_add(&text, "%s\nvoid f%zu(global uchar *bytes) { %s }\n", between[i].above, i, between[i].body);
        text_add(&calls, "f%zu(bytes + %zu);", i, i * sizeof *words);
        memcpy(words[i], (float[]){0x1p26f, 1, 2, 3}, 4 * sizeof(float));
    }
    text_add(&text, "kernel void k(global uchar *bytes) { %s }", calls.data);
    run_promoted(text.data, words, sizeof words);
    for (size_t i = 0; i < COUNT_OF(between); i++)
        for (int j = 0; j < 4; j++)
            ck_assert_msg(words[i][4 + j] == between[i].want[j], "row %zu, value %d: %g", i, j,
                          words[i][4 + j]);
    free(text.data);
    free(calls.data);
}
END_TEST

/* F is a float4, M an int4 and S a float. Every value is a small integer, so float is exact. */
static const char *const forms[][12] = {
    {"a", "b", "(F + F)", "(F - S)", "select(F, F, M)", "(M ? F : F)", "shuffle(F, as_uint4(M))",
     "convert_float4(M)", "(float4)(S, F.xy, 2.f).wzyx", "select(F, F, as_uint4(M) << 31)", "(M ? S : 1.0f)",
     "twice(F)"},
    {"m", "(int4)(0, -1, 2, -3)", "(F < F)", "(F == S)", "isgreater(F, F)", "(!F)", "(F && F)", "(M & M)",
     "signbit(F)", "convert_int4(F)", "(F >= 0.1f)", "select(M, M, F != F)"},
    {"p[2]", "3.0f", "F.s2", "select(S, S, M.x)", "(real)any(M)", "fmax(S, S)", "(S < S ? S : S)",
     "(float)sizeof(F)", "F.hi.y", "(float)all(F > S)", "(-(S))", "(float)isless(S, S)"},
};

static void add_expression(struct text *text, struct random *random, char kind, int depth) {
    const char *form =
        forms[(kind > 'F') + (kind > 'M')][random_below(random, depth ? COUNT_OF(forms[0]) : 2)];
    for (; *form; form++)
        if (strchr("FMS", *form))
            add_expression(text, random, *form, depth - 1);
        else
            text_add_bytes(text, form, 1);
}

/* The second time, the buffer and one of the variables keep their format. */
TEST_EACH(where_float_is_exact_double_agrees, 2) {
    enum { ROUNDS = 120, COUNT = 8 + 4 * ROUNDS };
    struct text text = {0};
    text_add(&text,
             "typedef float real; float4 twice(float4 x) { return x * 2; }\n"
             "kernel void k(global real *p) { float4 a = vload4(0, p); float4 b = vload4(1, p); int4 m = a > "
             "b; %s\n",
             _i ? "(global char *)p; (char *)&a;" : "");
    for (int round = 0; round < ROUNDS; round++) {
        struct random random = random_at(4 + 2 * _i, round);
        text_add(&text, "vstore4(");
        add_expression(&text, &random, 'F', 3);
        text_add(&text, ", %d, p);\n", 2 + round);
    }
    text_add(&text, "}");
    float narrow[COUNT] = {1, -2, 3, 0, 1, 5, -3, 4}, kept[COUNT] = {1, -2, 3, 0, 1, 5, -3, 4};
    double wide[COUNT] = {1, -2, 3, 0, 1, 5, -3, 4};
    run(text.data, "-cl-opt-disable -w", narrow, sizeof narrow);
    run_promoted(text.data, _i ? (void *)kept : wide, _i ? sizeof kept : sizeof wide);
    for (int i = 0; i < COUNT; i++)
        ck_assert_msg(narrow[i] == (_i ? kept[i] : wide[i]), "line %d: %g, in double %g", 1 + i / 4,
                      narrow[i], _i ? kept[i] : wide[i]);
    free(text.data);
}
END_TEST

/* The same tokens, with comments, continued lines and macros that put them together. */
static char *disguised(const char *plain, struct random *random) {
    struct text text = {0};
    text_add(&text, "#define ID(x) x\r\n#define CAT(x, y) x ## y\n");
    for (const char *at = plain; *at; at++) {
        int choice = (int)random_below(random, 12);
        if (starts_with(at, "float") && (at == plain || at[-1] != '_') && choice < 6) {
            int length = 5 + (at[5] >= '0' && at[5] <= '9');
            text_add(&text, "ID(CAT(%.*s, %.*s))", choice, at, length - choice, at + choice);
            at += length - 1;
        } else {
            text_add(&text, "%c%s", *at,
                     *at == ' ' && choice < 2   ? "/* 1.0f ' */"
                     : *at == ' ' && choice < 4 ? "// float\r\n\t"
                     : choice == 4              ? "\\\n"
                                                : "");
        }
    }
    return text_take(&text);
}

TEST(spelling_does_not_matter_and_no_float_is_left) {
    for (int round = 0; round < 3; round++) {
        struct random random = random_at(5, round);
        struct text text = {0};
        text_add(&text, "typedef float real; float4 twice(float4 x); kernel void k(global real *p, float4 a, "
                        "float4 b, int4 m) { ");
        for (int statement = 0; statement < 100; statement++) {
            text_add(&text, "a = ");
            add_expression(&text, &random, 'F', 4);
            text_add(&text, "; ");
        }
        text_add(&text, "}");
        char *other = disguised(text.data, &random), *plain = promoted(text.data, NULL),
             *same = promoted(other, NULL);
        ck_assert_msg(strcmp(plain, same) == 0 && !strstr(plain, "k.cl"), "round %d: %.900s\n%.900s", round,
                      plain, same);
        /* Only a comparison with 0.1f stays in float. */
        for (const char *at = strstr(plain, "typedef"); (at = strstr(at, "float")); at++)
            ck_assert_msg(at[-1] == '_', "%.100s", at - 20);
        free(same);
        free(plain);
        free(other);
        free(text.data);
    }
}
END_TEST
