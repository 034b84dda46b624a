/* What the files that translate a case file to C share. */
#pragma once

#include "harness/repro/c_text.h"
#include "harness/repro/standalone.h"

struct translation {
    const struct standalone *standalone;
    const struct case_file *file;
    struct c_program c;
    size_t **buffers; /* the number of each argument's buffer, by test */
    size_t buffer_count, steady_count;
    bool guarded, steady;
    char *options;
    struct error *error;
};

/* NULL if it is not known. */
const struct parameter *translated_parameter(const struct translation *translation, size_t place,
                                             size_t index);
/* Starts a call with an argument's name and its buffer's number. */
void translate_name(struct translation *translation, const char *call, size_t place, size_t index);
/* The values of a line. The caller frees them. */
bool translation_values(const struct translation *translation, const struct contents *contents, size_t index,
                        struct array *array);
/* Adds an expression for the bytes that a line takes from an earlier test. */
void translate_copy(struct translation *translation, const struct contents *contents);
/* Adds the steps that make a test's buffers and images, and lists its arguments. */
bool translate_arguments(struct translation *translation, size_t place, struct text *arguments);
/* Adds the steps that judge an output. */
bool translate_expectation(struct translation *translation, size_t place, size_t index);
