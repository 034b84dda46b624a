/* The kernels of a source and their parameters, after macros, conditionals and typedefs. No OpenCL. */
#pragma once

#include "harness/base/image.h"
#include "harness/source/tree.h"

enum parameter_kind {
    PARAMETER_NUMBER, /* a scalar or a vector: `type` and `width` hold */
    PARAMETER_STRUCT, /* or a union */
    PARAMETER_IMAGE,
    PARAMETER_SAMPLER,
    PARAMETER_OTHER, /* void, a pointer to a pointer, a type that is not known */
};

/* For a pointer, all but `is_pointer` describe what it points to. */
struct parameter {
    char *name;      /* "" if it has none */
    char *type_name; /* float4, whatever typedef stood for it; a struct's or other type's name as written */
    enum parameter_kind kind;
    enum type type;
    int width; /* 1 for a scalar */
    bool is_pointer;
    bool is_const; /* also in the constant address space */
    enum address_space space;
    size_t size;           /* bytes; 0 if it is not known */
    struct layout layout;  /* of a struct: empty if it holds a pointer, and without slots if it is huge */
    enum image_kind image; /* IMAGE_KIND_COUNT for a depth or multi-sample image */
    enum image_access access;
    enum type held; /* behind a pointer to bytes or to void: see held_type. Else TYPE_COUNT */
};

struct signature {
    char *name;
    struct parameter *parameters;
    size_t parameter_count;
    size_t group_size[3]; /* from reqd_work_group_size; zeros without one */
};

struct signatures {
    struct signature *kernels; /* in the order of their definitions */
    size_t count;
    bool skimmed; /* so a macro or an #if may have misled it */
};

struct signatures signatures_of(const struct tree *tree);
/* The same from a source whose included files are in place. False, with none, if clang gives no tree. */
bool signatures_read(const struct source *source, struct signatures *signatures, struct error *error);
/* Without clang: the kernels that are plainly written, each parameter with only its name and whether it is in
 * local memory. */
struct signatures signatures_skimmed(const char *text);
/* NULL if there is no such kernel. */
const struct signature *signature_named(const struct signatures *signatures, const char *name);
void signatures_free(struct signatures *signatures);
