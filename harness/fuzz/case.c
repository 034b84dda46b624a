#include "harness/fuzz/case.h"

#include <math.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/casefile/builder.h"
#include "harness/casefile/writer.h"
#include "harness/fuzz/interpret.h"
#include "harness/fuzz/print.h"

/* As floats, zeros of both signs are equal, and as bits NaNs are not. */
static enum type type_to_compare(struct array values, unsigned flags) {
    bool has_zero = false, has_nan = false;
    for (size_t i = 0; i < values.count; i++) {
        const real value = value_of(values.type, load_bits(values.type, values.values, i));
        has_zero |= value == 0;
        has_nan |= isnan(value);
    }
    const bool as_bits =
        type_info[values.type].is_float && has_zero && !has_nan && !(flags & FLAG_NO_SIGNED_ZEROS);
    return as_bits ? integer_type(type_info[values.type].size, false) : values.type;
}

static void add_argument(struct case_test *test, const struct fuzz_kernel *kernel,
                         const struct variable *variable, struct array want) {
    const struct array start = starting_values(kernel, variable);
    const struct shape shape = {.type = want.values ? type_to_compare(want, kernel->flags) : start.type,
                                .width = variable->type.width,
                                .length = (size_t)elements_of(kernel, variable)};
    struct argument *argument =
        case_append_argument(test, variable->storage == IN_ARGUMENT ? ARGUMENT_VALUE : ARGUMENT_BUFFER);
    argument->in = contents_listed(shape, start.values, start.count);
    if (want.values)
        argument->out = contents_listed(shape, want.values, want.count);
    free(start.values);
}

static struct case_file case_of(const struct fuzz_kernel *kernel, const char *flags) {
    struct case_file file = {.source = kernel_text(kernel, ""), .build_options = duplicate(flags)};
    struct case_test *test = case_append_test(&file, "shrunk", FUZZ_KERNEL);
    struct census *census = census_of(kernel);
    struct interpretation *right = interpret(kernel, 0);
    test->launch.dimensions = kernel->dimensions;
    for (unsigned d = 0; d < kernel->dimensions; d++) {
        test->launch.local[d] = (size_t)kernel->local[d];
        test->launch.global[d] = (size_t)kernel->local[d] * (size_t)kernel->groups[d];
    }
    for (int v = 0; v < kernel->variable_count; v++)
        if (census->used[v] && is_kernel_parameter(&kernel->variables[v]))
            add_argument(test, kernel, &kernel->variables[v], right->outputs[v]);
    for (int i = 0; i < census->count && !file.device_extensions; i++) {
        const struct fuzz_type type = kernel->parts[census->order[i]].type;
        if (type.width && (type.scalar == F16 || type.scalar == F64))
            file.device_extensions = format("cl_khr_fp%d", 8 * type_info[type.scalar].size);
    }
    interpretation_free(right);
    free(census);
    return file;
}

char *kernel_as_case(const struct fuzz_kernel *kernel, const char *flags, const char *comment,
                     const char *scratch) {
    struct case_file file = case_of(kernel, flags);
    struct case_writer writer = {scratch, "shrunk", comment, .lists_all = true};
    struct error error;
    char *path = format("%s/shrunk.cl", scratch),
         *text = case_write(&writer, &file, &error) ? read_file(path, NULL, &error) : NULL;
    forget_input(path);
    free(path);
    case_writer_clear(&writer);
    case_free(&file);
    return text;
}
