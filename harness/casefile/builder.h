/* Puts a case file together in memory. It starts as {0} with its `source` set, and case_free releases it. */
#pragma once

#include "harness/base/accepted.h"
#include "harness/casefile/casefile.h"

/* A test of one work-item. It stays valid until the next is added; likewise the argument. */
struct case_test *case_append_test(struct case_file *file, const char *name, const char *kernel);
struct argument *case_append_argument(struct case_test *test, enum argument_kind kind);
/* Copies the first `count` values of the shape, without padding. They repeat to fill it. */
struct contents contents_listed(struct shape shape, const void *values, size_t count);
/* From bytes as the device has them. */
struct contents contents_of_bytes(struct shape shape, const void *bytes);
/* The same in DIRECTORY/data-HASH.npy, which is written unless it is there. */
bool contents_stored(const char *directory, struct shape shape, const void *bytes, struct contents *contents,
                     struct error *error);
/* Marks elements, both included, as never set. They lie after those that are marked already. */
void contents_add_unset(struct contents *contents, size_t first, size_t last);
/* One value, given as its bits, all through the shape. */
struct contents contents_repeated(struct shape shape, uint64_t bits);
/* The buffer that this argument of an earlier test leaves behind. */
struct contents contents_carried(struct case_file *file, size_t test, size_t argument);
/* Requires the element `index` of a buffer to lie in the range after a test. A case file judges whole
 * buffers, so unless that is all of it, a further test picks it out. */
void case_expect_element(struct case_file *file, size_t test, size_t argument, size_t index,
                         struct accepted_range range);
