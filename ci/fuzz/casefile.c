/* libFuzzer target: the reader of case files, and the values that their lines stand for. */
#include <assert.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/casefile/casefile.h"

enum { MOST_GENERATED = 256 }; /* values of one buffer; more would only be slower */

/* What the reader accepts can be generated, and a generator keeps within the finite numbers. */
static void check_values(const struct case_file *file, const struct contents *contents) {
    const bool generated = contents->fill >= FILL_RANDOM && contents->fill <= FILL_RANGE;
    const size_t count = shape_values(contents->shape);
    if (count > MOST_GENERATED || (!generated && contents->fill != FILL_LIST))
        return;
    struct error error;
    void *values = contents_values(file, contents, 0, 1, &error);
    assert(values && count > 0);
    for (size_t i = 0; generated && i < count; i++)
        assert(isfinite(value_of(contents->shape.type, load_bits(contents->shape.type, values, i))));
    void *bytes = shape_pack(contents->shape, values);
    free(shape_unpack(contents->shape, bytes));
    free(bytes);
    free(contents_unset_values(contents));
    free(values);
}

static void check_contents(const struct case_file *file, size_t test, const struct contents *contents) {
    if (contents->fill == FILL_ABSENT)
        return;
    assert(contents->line > 0 && shape_bytes(contents->shape) <= CASE_MAX_BUFFER_BYTES);
    assert(contents->tolerance.amount >= 0);
    if (contents->fill == FILL_FROM) {
        assert(contents->from_test < test);
        const struct case_test *earlier = &file->tests[contents->from_test];
        assert(contents->from_argument < earlier->argument_count);
        assert(earlier->arguments[contents->from_argument].carried);
    }
    check_values(file, contents);
}

static void check_test(const struct case_file *file, size_t index) {
    const struct case_test *test = &file->tests[index];
    assert(*test->name && test->launch.dimensions >= 1 && test->launch.dimensions <= 3);
    for (unsigned d = 0; d < test->launch.dimensions; d++)
        assert(test->launch.global[d] > 0);
    for (size_t i = 0; i < test->argument_count; i++) {
        assert(test->arguments[i].kind != ARGUMENT_ABSENT);
        check_contents(file, index, &test->arguments[i].in);
        check_contents(file, index, &test->arguments[i].out);
        check_contents(file, index, &test->arguments[i].recorded);
    }
}

/* Every struct is struct {char; float; long}. */
static bool give_layouts(struct case_file *file, struct error *error) {
    static const enum type types[] = {I8, F32, I64};
    struct layout layout = {.size = 16};
    for (size_t f = 0; f < COUNT_OF(types); f++)
        layout_add_field(&layout, (struct layout_field){(char[]){"x"}, types[f], 1, 1, 4 * f});
    layout_add_slots(&layout);
    bool ok = true;
    for (size_t t = 0; t < file->test_count; t++)
        for (size_t i = 0; ok && i < file->tests[t].argument_count; i++)
            ok = !argument_lacks_layout(&file->tests[t].arguments[i]) ||
                 case_give_layout(file, t, i, &layout, error);
    layout_free(&layout);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *const paths[] = {"input.cl", "input.program_test"};
    for (size_t p = 0; p < COUNT_OF(paths); p++) {
        struct case_file file;
        struct error error;
        const bool ok =
            case_parse(paths[p], (const char *)bytes, size, &file, &error) && give_layouts(&file, &error);
        assert(ok || starts_with(error.text, paths[p]));
        for (size_t i = 0; ok && i < file.test_count; i++)
            check_test(&file, i);
        case_free(&file);
    }
    return 0;
}
