/* Case files: a kernel with a header that says how to run it and what it should give. No OpenCL. */
#pragma once

#include "harness/base/text.h"
#include "harness/casefile/shape.h"

#define CASE_MAX_BUFFER_BYTES ((size_t)4 << 30)
enum {
    CASE_MAX_FILE_BYTES = 64 << 20,
    CASE_MAX_TESTS = 10000,
    CASE_MAX_ARGUMENTS = 256,
};

/* Where a buffer's values come from. */
enum fill {
    FILL_ABSENT, /* the line is not there */
    FILL_LIST,   /* `values`, repeated if they are fewer */
    FILL_NULL,   /* a null pointer, or local memory where the kernel takes that */
    FILL_RANDOM,
    FILL_UNIFORM, /* between `numbers` */
    FILL_RANGE,   /* `numbers` are the start and the step */
    FILL_FILE,
    FILL_FROM,
    FILL_ORACLE,
    FILL_UNSET, /* nothing has set them, and the kernel need not */
};

enum tolerance_kind {
    TOLERANCE_NONE,
    TOLERANCE_ABSOLUTE,
    TOLERANCE_ULP,
    TOLERANCE_RELATIVE,
    TOLERANCE_NORM, /* |got - want| / |want| in the 2-norm, over the buffer */
};

/* By kind, what follows the amount: "", " ulp", " rel" or " norm". */
extern const char *const tolerance_units[];

struct tolerance {
    enum tolerance_kind kind;
    real amount;
};

/* In vectors, structs or pixels; both are included. */
struct element_range {
    size_t first, last;
};

/* One arg_in, arg_out or arg_recorded line. */
struct contents {
    enum fill fill;
    int line;
    struct shape shape;
    uint64_t *values; /* as bits */
    size_t value_count;
    real numbers[2];
    char *path;                      /* of a data file, from the current directory */
    size_t from_test, from_argument; /* an earlier test, by its place */
    struct tolerance tolerance;
    struct element_range *unset; /* as if these were FILL_UNSET; in rising order */
    size_t unset_count;
    char *unread; /* a list of structs as it was written, until they have a layout */
};

enum argument_kind {
    ARGUMENT_ABSENT,
    ARGUMENT_VALUE,
    ARGUMENT_BUFFER,
    ARGUMENT_LOCAL,
    ARGUMENT_IMAGE,
    /* These have an `in` of FILL_NULL, and no elements. */
    ARGUMENT_SAMPLER,
    ARGUMENT_ALIAS,
};

struct argument {
    enum argument_kind kind;
    struct contents in, out;  /* where there are both, they are equal in bytes */
    bool carried;             /* a later test takes this buffer */
    struct contents recorded; /* what it held after the launch in a recorded program; it is not judged */
    struct image_sampler sampler;
    size_t alias, alias_offset; /* the argument whose memory it is, and from which byte on */
};

/* What [config] says for all tests, and each may override. */
struct launch {
    char *kernel, *reference_kernel; /* may be NULL */
    unsigned dimensions;
    size_t global[3], local[3], offset[3]; /* a local size of 0 is the driver's choice */
    bool has_local_size;                   /* NULL counts */
    bool expect_failure;
};

struct case_test {
    char *name; /* unique in its file */
    int line;
    struct launch launch;
    struct argument *arguments; /* by index, without gaps */
    size_t argument_count;
    char *printed; /* what printf must write; NULL if the header is silent */
};

/* Strings are NULL where the header is silent. */
struct case_file {
    char *path;
    char *source_path, *source; /* line n of `source` is line n of that file; NULL for a binary */
    bool has_header;
    char *name, *build_options;
    char *recorded_on;                   /* the device of the program that it was recorded from */
    int least_c_version, most_c_version; /* 120 for 1.2; 0 for no bound */
    char *platform_regex, *device_regex, *platform_extensions, *device_extensions;
    bool expect_build_failure, needs_images, is_binary;
    struct case_test *tests;
    size_t test_count;
    size_t cast_count;       /* listed values that their type cannot hold */
    char *first_cast;        /* the first of them in words, with its place */
    struct layout **layouts; /* those that were given */
    size_t layout_count;
};

/* Reads a .cl or .program_test file. An error gives file, line and cause. Free `file` either way. */
bool case_read(const char *path, struct case_file *file, struct error *error);
/* The same for a file's bytes. It opens no file: after program_source_file, `source` is still NULL. */
bool case_parse(const char *path, const char *bytes, size_t size, struct case_file *file,
                struct error *error);
void case_free(struct case_file *file);
void contents_free(struct contents *contents);

/* A header does not say how a struct is laid out: the kernel's parameter does. Until it is given, such an
 * argument has no values. Give them in the order of the tests. An error gives file, line and cause. */
bool argument_lacks_layout(const struct argument *argument);
bool case_give_layout(struct case_file *file, size_t test, size_t index, const struct layout *layout,
                      struct error *error);

/* What the argument holds after the launch. */
static inline const struct contents *argument_result(const struct argument *argument) {
    return argument->out.fill != FILL_ABSENT ? &argument->out : &argument->in;
}

/* A buffer or an image of its own, and no null pointer. */
static inline bool argument_has_memory(const struct argument *argument) {
    return (argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_IMAGE) &&
           argument->in.fill != FILL_NULL;
}

/* By value: whether it lies in an `unset` range. NULL if the line has none. The caller frees it. */
bool *contents_unset_values(const struct contents *contents);
/* The values of a list, a generator or a data file, without padding. Random ones depend on the seed, the
 * argument's index and their place alone. NULL if a file does not hold them. The caller frees them. */
void *contents_values(const struct case_file *file, const struct contents *contents, size_t index,
                      uint64_t seed, struct error *error);
