/* What the vector tests share. kernels/vector/common.cl is its other half. */
#pragma once

#include "suite/exact/exact.h"

enum { ITEMS = 32, MOST_GROUP = 8 }; /* work-items */

#define VECTOR_WIDTHS (ALL_WIDTHS & ~WIDTH(1))
#define FLOATING_TYPES (TYPE_BIT(F16) | TYPE_BIT(F32) | TYPE_BIT(F64))

/* So many work-items, which must be a multiple of MOST_GROUP, in groups of at most that size. */
struct ocl_range vector_range(const struct exact_cell *cell, size_t items);
/* Any integers; or floats of moderate size, which no flag lets a compiler change. The caller frees them. */
void *vector_values(struct exact_cell *cell, enum type type, size_t count);
/* `length` vectors: an input with these values, or without them an output. */
struct launch_argument vector_buffer(const char *name, enum type type, int width, size_t length,
                                     const void *values);
void copy_value(enum type type, void *to, size_t to_index, const void *from, size_t from_index);
/* Launches so many work-items, and compares an output. */
void vector_check(struct exact_cell *cell, size_t items, const struct launch_argument *arguments,
                  size_t count, struct exact_answer answer);

/* Names the values that each work-item writes in turn, for exact_answer. Starts as {0}. */
char *vector_value_name(const void *names, size_t index);
/* Adds a name for each of `count` components. Takes over `what`. */
void name_components(struct strings *names, size_t count, char *what);
