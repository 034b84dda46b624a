/* Puts a case file together in memory, and writes it out. case_free releases one. */
#pragma once

#include "harness/casefile/casefile.h"
#include "harness/repro/legal.h"

/* The test stays valid until the next is added; likewise the argument. */
struct case_test *specimen_add_test(struct case_file *file, const char *name, const char *kernel);
struct argument *specimen_add_argument(struct case_test *test, enum argument_kind kind);
/* Copies shape_values(shape) values from `bits`. */
struct contents contents_listed(struct shape shape, const uint64_t *bits);
/* The buffer that this argument of an earlier test leaves behind. */
struct contents contents_carried(struct case_file *file, size_t test, size_t argument);
/* Requires the element `index` of a buffer to be legal after a test. A case file judges whole buffers, so
 * unless that is all of it, a further test picks it out. */
void specimen_expect(struct case_file *file, size_t test, size_t argument, size_t index, struct legal legal);

/* Writes DIRECTORY/repro.cl, and data files beside it. `story` becomes a comment. Only tests that are
 * `needed` are written, or all if that is NULL. */
bool specimen_save(const struct case_file *file, const bool *needed, const char *story, const char *directory,
                   struct error *error);

/* Writes a file that is named after its contents, and returns the name or NULL. The caller frees it. */
char *save_data(const char *directory, const void *bytes, size_t size, struct error *error);
/* The number of values after which these repeat, if that is at most `most`; else `count`. */
size_t period_of(enum type type, const void *values, size_t count, size_t most);
/* Whether one is a NaN with bits that no text can give. */
bool has_payload(enum type type, const void *values, size_t count);
/* Adds the lines of `story` behind `prefix`, so that they cannot end a C comment. */
void add_comment(struct text *text, const char *prefix, const char *story);
