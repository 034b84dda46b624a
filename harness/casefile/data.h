/* Arrays of numbers in files: NumPy's .npy, CSV or other text, and raw bytes. */
#pragma once

#include "harness/base/text.h"
#include "harness/base/types.h"

#define DATA_MAX_BYTES ((size_t)4 << 30) /* of a file, and of the array read from it */
enum { DATA_MAX_DIMENSIONS = 64 };

/* Reads a file as values of `type`. The contents tell a .npy file; .bin and .raw are raw; all else is text.
 * Floats are rounded once, to nearest; a value that the type cannot hold is an error. `expected` is how many
 * values the caller wants, or 0: it only settles what a text leaves open (is 1,5 one value or two?), so the
 * caller still compares the count.
 * A .npy file with named fields can be read as U8: that gives its bytes.
 * An error names the file, the line or element, and the cause. After success, `error` has words to follow
 * the count if that is wrong, such as ", in 4 rows from line 2 on". */
bool data_read(const char *path, enum type type, size_t expected, struct array *array, struct error *error);
bool data_is_raw(const char *path);

/* The same for a file's bytes. `name` is for messages. On failure `array` is empty. */
bool npy_parse(const char *name, const void *bytes, size_t size, enum type type, struct array *array,
               struct error *error);
bool text_parse(const char *name, const void *bytes, size_t size, enum type type, size_t expected,
                struct array *array, struct error *error);

/* Writes a .npy file of shape (count,), or (count / columns, columns) if `columns` is above 1. */
bool npy_write(const char *path, const struct array *array, size_t columns, struct error *error);
