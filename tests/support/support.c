#include "tests/support/support.h"

#include <stdarg.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/process/drivers.h"
#include "harness/process/system.h"

enum { TEST_TIMEOUT = 240 }; /* seconds: only against hangs */

static struct registered {
    char *suite;
    const TTest *const *test;
    int rounds;
} * tests;
static size_t test_count;
static char *root, *scratch;
static void **kept;
static size_t kept_count;

void test_register(const char *file, const TTest *const *test, int rounds) {
    const char *name = strrchr(file, '/') + 1;
    APPEND(tests, test_count, (struct registered){format("%.*s", (int)strlen(name) - 2, name), test, rounds});
}

static void *keep(void *memory) {
    APPEND(kept, kept_count, memory);
    return memory;
}

const char *project_path(const char *relative) {
    return keep(format("%s/%s", root, relative));
}

static char *get_file(const char *path) {
    struct error error;
    char *text = read_file(path, NULL, &error);
    ck_assert_msg(text, "%s", error.text);
    return keep(text);
}

void put_file(const char *path, const char *text) {
    struct error error;
    ck_assert_msg(write_file(path, text, strlen(text), &error), "%s", error.text);
}

json_t *load_json(const char *path) {
    json_error_t error;
    json_t *json = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(json, "%s:%d: %s", path, error.line, error.text);
    return keep(json);
}

void edit_kernel(const char *file, const char *old, const char *replacement) {
    if (access("kernels", F_OK) != 0)
        ck_assert_int_eq(shell("cp -r '%s' kernels", project_path("kernels")).status, 0);
    setenv("CLGAUGE_KERNELS", keep(realpath("kernels", NULL)), 1);
    const char *path = keep(format("kernels/%s", file)), *text = get_file(path), *at = strstr(text, old);
    ck_assert_msg(at, "'%s' is not in %s", old, file);
    put_file(path, keep(format("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old))));
}

struct outcome shell(const char *pattern, ...) {
    char *command;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&command, pattern, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);
    int status = system(keep(format("(%s\n) >.out 2>.err </dev/null", (char *)keep(command))));
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, get_file(".out"), get_file(".err")};
}

json_t *find_record(const json_t *results, const char *test, const char *variant, const char *flags,
                    int width) {
    const json_t *records = json_object_get(results, "results");
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        if (strcmp(get_string(record, "test"), test) == 0 &&
            strcmp(get_string(record, "variant"), variant) == 0 &&
            strcmp(get_string(record, "flags"), flags) == 0 && get_integer(record, "width") == width)
            return record;
    }
    ck_abort_msg("no record of %s '%s' under '%s' at width %d", test, variant, flags, width);
    return NULL;
}

static void enter_own_directory(void) {
    char *directory = keep(format("%s/XXXXXX", scratch));
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
}

static SRunner *collect_tests(void) {
    SRunner *runner = srunner_create(NULL);
    Suite *suite = NULL;
    for (size_t i = 0; i < test_count; i++) {
        if (i == 0 || strcmp(tests[i].suite, tests[i - 1].suite) != 0)
            srunner_add_suite(runner, suite = suite_create(tests[i].suite));
        TCase *test_case = tcase_create((*tests[i].test)->name);
        tcase_set_timeout(test_case, TEST_TIMEOUT);
        tcase_add_checked_fixture(test_case, enter_own_directory, NULL);
        tcase_add_loop_test(test_case, *tests[i].test, 0, tests[i].rounds);
        suite_add_tcase(suite, test_case);
    }
    return runner;
}

/* Run from the repository's root. The program under test lies beside this one. */
int main(void) {
    struct error error;
    closefrom(STDERR_FILENO + 1); /* a test counts on the number of open files */
    root = realpath(".", NULL);
    char *programs = keep(program_path());
    *strrchr(programs, '/') = '\0';
    setenv("PATH", keep(format("%s:%s", programs, getenv("PATH"))), 1);
    scratch = scratch_create(&error);
    unsetenv("CLGAUGE_KERNELS");
    if (!scratch || !drivers_keep_only("pocl", scratch, &error)) {
        fprintf(stderr, "%s\n", error.text);
        return 2;
    }
    SRunner *runner = collect_tests();
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    srunner_free(runner);
    scratch_remove(scratch);
    return !passed;
}
