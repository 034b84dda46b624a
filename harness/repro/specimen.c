#include "harness/repro/specimen.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

struct case_test *specimen_add_test(struct case_file *file, const char *name, const char *kernel) {
    const struct launch launch = {.kernel = duplicate(kernel), .dimensions = 1, .global = {1}};
    APPEND(file->tests, file->test_count, (struct case_test){.name = duplicate(name), .launch = launch});
    return &file->tests[file->test_count - 1];
}

struct argument *specimen_add_argument(struct case_test *test, enum argument_kind kind) {
    APPEND(test->arguments, test->argument_count, (struct argument){.kind = kind});
    return &test->arguments[test->argument_count - 1];
}

struct contents contents_listed(struct shape shape, const uint64_t *bits) {
    const size_t count = shape_values(shape);
    return (struct contents){.fill = FILL_LIST,
                             .shape = shape,
                             .values = memcpy(allocate(count, sizeof *bits), bits, count * sizeof *bits),
                             .value_count = count};
}

struct contents contents_carried(struct case_file *file, size_t test, size_t argument) {
    return (struct contents){.fill = FILL_FROM,
                             .shape = argument_result(&file->tests[test].arguments[argument])->shape,
                             .from_test = test,
                             .from_argument = argument};
}

/* A tolerance reaches as far on both sides. Where that would take in the wrong result, it starts from the
 * range's other end. Zeros are equal as numbers, so their signs are compared as bits. */
static struct contents expectation_of(struct legal legal) {
    real centre = legal.want, reach = fmaxl(legal.high - centre, centre - legal.low);
    if (isfinite(centre) && reach > 0 && fabsl(legal.got - centre) <= reach) {
        centre = legal.got > centre ? legal.low : legal.high;
        reach = legal.high - legal.low;
    }
    const uint64_t bits = bits_of(legal.type, centre);
    const enum type type = legal.got == centre ? integer_type(type_info[legal.type].size, false) : legal.type;
    struct contents contents = contents_listed((struct shape){type, 1, 1}, &bits);
    if (isfinite(centre) && reach > 0)
        contents.tolerance = (struct tolerance){TOLERANCE_ABSOLUTE, reach};
    return contents;
}

void specimen_expect(struct case_file *file, size_t test, size_t argument, size_t index, struct legal legal) {
    const struct contents expectation = expectation_of(legal);
    struct argument *whole = &file->tests[test].arguments[argument];
    if (test + 1 == file->test_count &&
        shape_bytes(argument_result(whole)->shape) == shape_bytes(expectation.shape)) {
        free(whole->out.values);
        whole->out = expectation;
        return;
    }
    /* Not every device can copy a half. */
    const char *type = type_info[legal.type == F16 ? U16 : legal.type].cl_name;
    char *source = format("%s\nkernel void pick(global %s *picked, global const %s *all) {\n    picked[0] = "
                          "all[%zu]%s%.0d;\n}\n",
                          file->source, type, type, index, legal.modulus ? " % " : "", legal.modulus);
    free(file->source);
    file->source = source;
    char *name = format("element %zu of argument %zu", index, argument);
    struct case_test *picking = specimen_add_test(file, name, "pick");
    specimen_add_argument(picking, ARGUMENT_BUFFER)->out = expectation;
    specimen_add_argument(picking, ARGUMENT_BUFFER)->in = contents_carried(file, test, argument);
    free(name);
}
