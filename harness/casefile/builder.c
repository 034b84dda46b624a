#include "harness/casefile/builder.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/casefile/data.h"

struct case_test *case_append_test(struct case_file *file, const char *name, const char *kernel) {
    APPEND(file->tests, file->test_count, (struct case_test){.name = duplicate(name)});
    struct case_test *test = &file->tests[file->test_count - 1];
    test->launch.kernel = duplicate(kernel);
    test->launch.dimensions = 1;
    test->launch.global[0] = 1;
    return test;
}

struct argument *case_append_argument(struct case_test *test, enum argument_kind kind) {
    APPEND(test->arguments, test->argument_count, (struct argument){.kind = kind});
    struct argument *argument = &test->arguments[test->argument_count - 1];
    if (kind == ARGUMENT_SAMPLER || kind == ARGUMENT_ALIAS)
        argument->in = (struct contents){FILL_NULL, .shape = {U8, .width = 1}};
    return argument;
}

struct contents contents_listed(struct shape shape, const void *values, size_t count) {
    uint64_t *bits = allocate(count, sizeof *bits);
    for (size_t i = 0; i < count; i++)
        bits[i] = load_bits(shape.type, values, i);
    return (struct contents){.fill = FILL_LIST, .shape = shape, .values = bits, .value_count = count};
}

struct contents contents_of_bytes(struct shape shape, const void *bytes) {
    void *values = shape_unpack(shape, bytes);
    const struct contents contents = contents_listed(shape, values, shape_values(shape));
    free(values);
    return contents;
}

/* Structs stay bytes, which hold every field exactly. */
bool contents_stored(const char *directory, struct shape shape, const void *bytes, struct contents *contents,
                     struct error *error) {
    struct array array = {shape.type, shape_values(shape), shape_unpack(shape, bytes)};
    if (shape.layout) {
        void *values = array.values;
        array = (struct array){U8, shape_bytes(shape), shape_pack(shape, values)};
        free(values);
    }
    const uint64_t hash =
        digest_values(U8, array.values, array.count * (size_t)type_info[array.type].size, array.type);
    *contents = (struct contents){FILL_FILE, .shape = shape,
                                  .path = format("%s/data-%016" PRIx64 ".npy", directory, hash)};
    const bool ok = access(contents->path, F_OK) == 0 ||
                    npy_write(contents->path, &array, array.count / shape.length, error);
    free(array.values);
    return ok;
}

void contents_add_unset(struct contents *contents, size_t first, size_t last) {
    APPEND(contents->unset, contents->unset_count, (struct element_range){first, last});
}

struct contents contents_repeated(struct shape shape, uint64_t bits) {
    uint64_t value = 0;
    store_bits(shape.type, &value, 0, bits);
    return contents_listed(shape, &value, 1);
}

struct contents contents_carried(struct case_file *file, size_t test, size_t argument) {
    return (struct contents){.fill = FILL_FROM,
                             .shape = argument_result(&file->tests[test].arguments[argument])->shape,
                             .from_test = test,
                             .from_argument = argument};
}

/* A tolerance reaches as far on both sides. Where that would take in the wrong result, it starts from the
 * range's other end. Zeros are equal as numbers, so their signs are compared as bits. */
static struct contents expectation_of(struct accepted_range range) {
    real centre = range.want, reach = fmaxl(range.high - centre, centre - range.low);
    if (isfinite(centre) && reach > 0 && fabsl(range.got - centre) <= reach) {
        centre = range.got > centre ? range.low : range.high;
        reach = range.high - range.low;
    }
    const uint64_t bits = bits_of(range.type, centre);
    const enum type type = range.got == centre ? integer_type(type_info[range.type].size, false) : range.type;
    struct contents contents = contents_repeated((struct shape){type, 1, .length = 1}, bits);
    if (isfinite(centre) && reach > 0)
        contents.tolerance = (struct tolerance){TOLERANCE_ABSOLUTE, reach};
    return contents;
}

void case_expect_element(struct case_file *file, size_t test, size_t argument, size_t index,
                         struct accepted_range range) {
    const struct contents expectation = expectation_of(range);
    struct argument *whole = &file->tests[test].arguments[argument];
    if (test + 1 == file->test_count && whole->kind == ARGUMENT_BUFFER &&
        shape_bytes(argument_result(whole)->shape) == shape_bytes(expectation.shape)) {
        contents_free(&whole->out);
        whole->out = expectation;
        return;
    }
    /* Not every device can copy a half. */
    const char *type = type_info[range.type == F16 ? U16 : range.type].cl_name;
    char *source = format("%s\nkernel void pick(global %s *picked, global const %s *all) {\n    picked[0] = "
                          "all[%zu]%s%.0d;\n}\n",
                          file->source, type, type, index, range.modulus ? " % " : "", range.modulus);
    free(file->source);
    file->source = source;
    char *name = format("element %zu of argument %zu", index, argument);
    struct case_test *picking = case_append_test(file, name, "pick");
    case_append_argument(picking, ARGUMENT_BUFFER)->out = expectation;
    struct contents *all = &case_append_argument(picking, ARGUMENT_BUFFER)->in;
    *all = contents_carried(file, test, argument);
    if (shape_is_image(all->shape))
        all->shape = (struct shape){all->shape.type, 1, .length = shape_values(all->shape)};
    free(name);
}
