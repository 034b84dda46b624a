/* A case file with its program under one flag set: the text to build, and its kernels. No OpenCL. */
#pragma once

#include "harness/base/flags.h"
#include "harness/casefile/casefile.h"
#include "harness/record/device.h"
#include "harness/source/signature.h"

struct program {
    struct case_file file;
    char *options;        /* the file's, and the flag set's macros and include directories */
    char *text;           /* with its included files; NULL for a binary */
    struct strings files; /* every file that it reads: itself, its program, included and data files */
    bool is_guess;        /* a device's macros decide what it says, and no device has been asked */
    char *fixed;          /* the text with the branches that a device takes; else NULL */
    enum clang_status status;
    struct tree tree;             /* without nodes unless clang is done */
    struct error unreadable;      /* then: why. The driver has the last word */
    struct signatures signatures; /* then: only skimmed */
};

/* `device` may be NULL. Every test has a kernel's name afterwards. Close it either way. */
bool program_open(struct program *program, const char *path, const char *flag_set,
                  const struct device *device, struct error *error);
void program_close(struct program *program);

/* The first half of program_open, for a program that has only its `file`: it needs no clang. */
bool program_include(struct program *program, const char *flag_set, const struct device *device,
                     struct error *error);
/* The second half. If a program with the same text is `known`, that spares starting clang. */
void program_parse(struct program *program, const struct program *known);
/* Its text as a source, which borrows from it. */
struct source program_source(const struct program *program);

/* Leaves what was included and parsed in a directory, so that no worker has to do it again. */
bool program_store(const struct program *program, const char *directory, struct error *error);
/* In a worker: the case file "path" of a job's spec, with what is stored in "program". With "fixed", its text
 * has the branches that one device took, whatever this device and its flags would choose. */
bool program_open_for_job(struct program *program, const json_t *spec, struct error *error);

/* The options of a flag set that choose the program's text (-D, -U, -I). The caller frees them. */
char *defining_flags(const char *flag_set);
/* The flags that permit a compiler to give another answer than the source says. */
enum {
    LICENCES = FLAG_UNSAFE_MATH | FLAG_FINITE_MATH | FLAG_NO_SIGNED_ZEROS | FLAG_DENORMS_ARE_ZERO |
               FLAG_SINGLE_CONSTANTS,
};
/* Without those, and without -cl-mad-enable and spirv. The caller frees it. */
char *without_licences(const char *options);
/* The newest OpenCL C that the device builds and the header allows, such as 120; 0 if there is none. */
int newest_c_version(const struct case_file *file, const struct device *device);
/* What task_compile gets: these options, the file's, and -cl-std if the header's versions call for one. */
char *program_build_options(const struct program *program, const struct device *device, const char *flag_set);
/* Of those, all that a preprocessed text needs: the -cl-std option, or "". The caller frees it. */
char *language_option(const struct program *program, const struct device *device, const char *flag_set);
/* "argument 1 (values)" for each argument. */
struct strings argument_names(const struct program *program, const struct case_test *test);
/* NULL if it is not known. */
const struct parameter *parameter_of(const struct program *program, const char *kernel, size_t index);
bool takes_local_memory(const struct program *program, const char *kernel, const struct case_test *test,
                        size_t index);

/* By test: whether it is `place` or feeds it, however indirectly. The caller frees it. */
bool *stages_of(const struct case_file *file, size_t place);
/* Those of them that are not yet `taken`, in order, and takes them. It costs no more than what it returns, so
 * a chain of any length can be gone through. The caller frees it. */
size_t *stages_missing(const struct case_file *file, size_t place, bool *taken, size_t *count);
/* The earlier test that an argument's arg_in (0) or arg_out (1) comes from, by 2 * argument + that; else
 * `place` itself. */
size_t stage_before(const struct case_file *file, size_t place, size_t line);
/* Whether an output is an image of integers that the kernel writes as floats. */
bool is_rounded_image(const struct program *program, const struct argument *argument);
bool test_uses_oracle(const struct case_test *test);
