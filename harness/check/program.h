/* A case file with its program under one flag set: the text to build, and its kernels. No OpenCL. */
#pragma once

#include "harness/base/flags.h"
#include "harness/casefile/casefile.h"
#include "harness/record/device.h"
#include "harness/source/signature.h"

struct program {
    struct case_file file;
    char *options;                /* the file's, and the flag set's macros and include directories */
    struct source source;         /* borrows from the two above */
    char *text;                   /* with its included files; NULL for a binary */
    struct strings files;         /* every file that it reads: itself, its program, included and data files */
    struct signatures signatures; /* empty if they cannot be read: the driver has the last word */
    struct error unreadable;      /* then: why */
};

/* `device` may be NULL. Every test has a kernel's name afterwards. Close it either way. */
bool program_open(struct program *program, const char *path, const char *flag_set,
                  const struct device *device, struct error *error);
void program_close(struct program *program);

/* The options of a flag set that choose the program's text (-D, -U, -I). The caller frees them. */
char *defining_flags(const char *flag_set);
/* The flags that permit a compiler to give another answer than the source says. */
enum {
    LICENCES = FLAG_UNSAFE_MATH | FLAG_FINITE_MATH | FLAG_NO_SIGNED_ZEROS | FLAG_DENORMS_ARE_ZERO |
               FLAG_SINGLE_CONSTANTS,
};
/* Without those, and without -cl-mad-enable. The caller frees it. */
char *without_licences(const char *options);
/* What clBuildProgram gets: these options, the file's, and -cl-std if the header's versions call for one. */
char *program_build_options(const struct program *program, const struct device *device, const char *flag_set);
/* "argument 1 (values)" for each argument. */
struct strings argument_names(const struct program *program, const struct case_test *test);
/* NULL if it is not known. */
const struct parameter *parameter_of(const struct program *program, const char *kernel, size_t index);
bool takes_local_memory(const struct program *program, const char *kernel, const struct case_test *test,
                        size_t index);

/* By test: whether it is `place` or feeds it, however indirectly. The caller frees it. */
bool *stages_of(const struct case_file *file, size_t place);
bool test_uses_oracle(const struct case_test *test);
