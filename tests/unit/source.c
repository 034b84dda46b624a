/* What is read from a source without a device: whether it must ask one, its built-ins, its language. */
#include "harness/check/builtins.h"
#include "harness/source/branches.h"
#include "tests/support/support.h"

static const struct {
    const char *text;
    bool asks;
} dependences[] = {
    {"#ifndef TILE\n#define TILE 16\n#endif\n#if TILE > 8 && GIVEN\n#endif", false},
    {"#ifndef MY_H\n#define MY_H\n#if 0\n#endif\n#endif", false},
    {"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n/*\n#ifdef __clang__\n*/ int a = __LINE__;", false},
    {"#define A B\n#define B A\n#if A\n#endif", false},
    {"#ifdef _given\n#endif", false},
    {"#ifdef cl_khr_fp16\n#endif", true},
    {"#if 0\n#elif \\\n defined(VENDORS_OWN)\n#endif", true},
    {"#define NEW (VERSION >= 200)\n#define VERSION CL_VERSION_2_0\n#if NEW\n#endif", true},
    {"#if INDIRECT\n#endif", true},
    {"#ifndef M_PI_F\n#define M_PI_F 3.14f\n#endif", true},
    {"#ifndef __has_builtin\n#define __has_builtin(x) 0\n#endif", true},
    {"int version = __OPENCL_VERSION__;", true},
};

TEST(only_a_source_that_depends_on_the_device_asks_it) {
    for (size_t i = 0; i < COUNT_OF(dependences); i++) {
        const struct source source = {"k.cl", dependences[i].text,
                                      "-DGIVEN -D_given -DINDIRECT=FP_FAST_FMAF"};
        ck_assert_msg(source_depends_on_device(&source) == dependences[i].asks, "%s", source.text);
    }
}
END_TEST

TEST(fixed_branches_keep_their_lines) {
    char *fixed =
        with_branches_fixed("#ifdef A\na\n#elif B && \\\n C\nb\n#else\n#ifndef D\n#endif\n#endif\n", "\n 2");
    ck_assert_str_eq(fixed, "#if 0\na\n#elif 1\\\n\nb\n#else\n#if 0\n#endif\n#endif\n");
    free(fixed);
}
END_TEST

TEST(a_kernel_cooperates_through_what_it_calls) {
    put_file("a.cl", "void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }\n"
                     "kernel void together(void) { wait(); }\nkernel void alone(void) {}\n");
    struct program program;
    struct error error;
    ck_assert(program_open(&program, "a.cl", "", NULL, &error));
    ck_assert(kernel_cooperates(&program, "together") && !kernel_cooperates(&program, "alone"));
    program_close(&program);
}
END_TEST

TEST(a_device_is_asked_only_for_a_language_that_it_has) {
    static const struct {
        int least, most, newest;
        const char *versions;
        int expected;
    } rows[] = {
        {200, 200, 300, "1.0 1.1 1.2 3.0", 120}, /* too old, so the file is skipped */
        {200, 200, 300, "1.0 1.1 1.2 2.0 3.0", 200},
        {200, 0, 300, "1.0 1.1 1.2 3.0", 300},
        {200, 210, 200, "", 200},
        {0, 110, 300, "1.0 1.1 1.2 3.0", 110},
        {0, 0, 120, "", 120},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct case_file file = {.least_c_version = rows[i].least, .most_c_version = rows[i].most};
        const struct device device = {.c_version = rows[i].newest, .c_versions = rows[i].versions};
        ck_assert_int_eq(newest_c_version(&file, &device), rows[i].expected);
    }
}
END_TEST
