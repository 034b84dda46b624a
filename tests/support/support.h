/* What the tests share: registration, scratch directories, and running the program. */
#pragma once

#include <check.h>
#undef fail /* a deprecated macro of Check's, and a function of ours */

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

void test_register(const char *file, const TTest *const *test, int rounds);

/* A test of the suite named after its file. In TEST_EACH, `_i` counts the rounds.
 * CK_RUN_SUITE=ulp runs tests/unit/ulp.c alone; CK_RUN_CASE=name, one test. */
#define TEST_EACH(name, rounds)                                                                              \
    static void name##_register(void) __attribute__((constructor));                                          \
    static const TTest *(name);                                                                              \
    static void name##_register(void) {                                                                      \
        test_register(__FILE__, &(name), (int)(rounds));                                                     \
    }                                                                                                        \
    START_TEST(name)
#define TEST(name) TEST_EACH(name, 1)

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "'%s' is not in: %.1500s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%s' is in: %.1500s", part, text)

/* Each test runs in a process of its own, in an empty directory of its own. What these functions return
 * lives until the test ends. */

/* A path in the repository. */
const char *project_path(const char *relative);
void put_file(const char *path, const char *text);
json_t *load_json(const char *path);
/* Copies kernels/ to the test's directory, replaces the first `old` in `file`, and makes clgauge use the
 * copy. Further calls edit the same copy. */
void edit_kernel(const char *file, const char *old, const char *replacement);

struct outcome {
    int status;
    const char *out, *err;
};

/* Runs a shell command in which `clgauge` is the program under test. Its only driver is PoCL. */
struct outcome shell(const char *pattern, ...) PRINTF_LIKE(1, 2);
#define assert_status(outcome, expected)                                                                     \
    ck_assert_msg((outcome).status == (expected), "%.2000s\n%.1000s\nexit status %d, not %d", (outcome).out, \
                  (outcome).err, (outcome).status, expected)

/* The one record of a results file with this key, on any device. Fails the test if there is none. */
json_t *find_record(const json_t *results, const char *test, const char *variant, const char *flags,
                    int width);
