/* The part of a user's case file that one test needs, with its included files in place. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/program.h"
#include "harness/repro/failure.h"

/* Past the end if the file has no such test. A test's name is case/STEM/NAME. */
static size_t place_of(const struct case_file *file, const char *test) {
    const char *stem = strchr(test, '/'), *name = stem ? strchr(stem + 1, '/') : NULL;
    size_t place = 0;
    while (place < file->test_count && !(name && strcmp(file->tests[place].name, name + 1) == 0))
        place++;
    return place;
}

bool excerpt_save(const struct failing_cell *failure, const char *directory, struct error *error) {
    const char *path = failure->record->source;
    struct program program;
    bool ok = program_open(&program, path, failure->record->flags, failure->device, error) ||
              fail(error,
                   "%s\nThe results name the case file as clgauge check was given it: run repro from the "
                   "same directory.",
                   error->text);
    struct case_file file = program.file;
    const size_t place = place_of(&file, failure->record->test);
    if (ok && (!program.text || (file.test_count && place == file.test_count)))
        ok = fail(error, "%s no longer has the test %s", path, failure->record->test);
    if (ok) {
        bool *needed = file.test_count ? stages_of(&file, place) : NULL;
        file.source = program.text;
        ok = failure_save_case(failure, &file, needed, directory, error);
        free(needed);
    }
    program_close(&program);
    return ok;
}
