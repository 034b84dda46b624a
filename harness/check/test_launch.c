#include "harness/check/test_launch.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/distance.h"
#include "harness/check/printed_text.h"
#include "harness/check/validate.h"

/* A reference kernel gets what its parameter takes. A promoted one gets doubles where it widens an
 * argument. Without `widened`, there is no oracle to serve. */
static struct shape oracle_shape(const struct chain *chain, const struct case_test *test, size_t index,
                                 struct shape shape, const struct promotion *widened) {
    const char *twin = test->launch.reference_kernel;
    if (!widened || (!twin && !widened->widens[index]))
        return shape;
    const struct parameter *parameter = twin ? parameter_of(&chain->program, twin, index) : NULL;
    if (shape.layout && parameter && parameter->layout.slot_count == shape.layout->slot_count)
        return struct_shape(&parameter->layout, shape.length);
    const bool known =
        parameter && parameter->kind == PARAMETER_NUMBER && type_info[parameter->type].is_float;
    if (shape_is_plain(shape) && type_info[shape.type].is_float)
        shape.type = known ? parameter->type : F64;
    return shape;
}

/* Without the kernel's word, an output is written and anything else is read. */
struct image test_image(const struct program *program, const struct case_test *test, size_t index) {
    const struct parameter *parameter = parameter_of(program, test->launch.kernel, index);
    const struct argument *argument = &test->arguments[index];
    struct image image = argument_result(argument)->shape.image;
    image.access = parameter && parameter->kind == PARAMETER_IMAGE ? parameter->access
                   : argument->out.fill != FILL_ABSENT             ? ACCESS_WRITE
                                                                   : ACCESS_READ;
    return image;
}

static char *own_refusal(const struct chain *chain, const struct case_test *test) {
    struct task *task = chain->task;
    char *refusal = NULL;
    for (size_t i = 0; !refusal && i < test->argument_count; i++) {
        const struct image image = test_image(&chain->program, test, i);
        if (test->arguments[i].kind == ARGUMENT_IMAGE)
            refusal = ocl_image_refusal(task->ocl, &task->device, &image);
        else if (test->arguments[i].kind == ARGUMENT_SAMPLER && !ocl_has_images(task->ocl))
            refusal = duplicate("the device has no images");
    }
    return refusal;
}

static bool has_images(const struct case_file *file) {
    for (size_t t = 0; t < file->test_count; t++)
        for (size_t i = 0; i < file->tests[t].argument_count; i++)
            if (file->tests[t].arguments[i].kind == ARGUMENT_IMAGE ||
                file->tests[t].arguments[i].kind == ARGUMENT_SAMPLER)
                return true;
    return false;
}

char *test_refusal(const struct chain *chain, size_t place) {
    const struct case_file *file = &chain->program.file;
    if (file->needs_images && !ocl_has_images(chain->task->ocl))
        return duplicate("the device has no images");
    bool *needed = has_images(file) ? stages_of(file, place) : NULL;
    char *refusal = NULL;
    for (size_t t = 0; needed && !refusal && t <= place; t++)
        refusal = needed[t] ? own_refusal(chain, &file->tests[t]) : NULL;
    free(needed);
    return refusal;
}

/* The same element of an owner that the oracle has widened. */
static struct launch_argument described_alias(const struct chain *chain, const struct case_test *test,
                                              const struct argument *given, const struct promotion *widened) {
    const struct shape own = argument_result(&test->arguments[given->alias])->shape,
                       wide = oracle_shape(chain, test, given->alias, own, widened);
    return (struct launch_argument){.kind = LAUNCH_SHARED,
                                    .shared = given->alias,
                                    .offset = given->alias_offset * (shape_bytes(wide) / wide.length) /
                                              (shape_bytes(own) / own.length)};
}

static bool read_input(const struct chain *chain, const struct contents *in, size_t index, enum type type,
                       struct array *input, struct error *error) {
    if (in->fill == FILL_ABSENT || in->fill == FILL_UNSET)
        return true;
    if (!chain_values(chain, in, index, input, error))
        return false;
    if (input->type != type) {
        void *narrow = input->values;
        *input = array_converted(*input, type);
        free(narrow);
    }
    return true;
}

static enum launch_use use_of(const struct argument *given) {
    return given->out.fill != FILL_ABSENT || given->carried ? USE_OUTPUT
           : given->recorded.fill != FILL_ABSENT            ? USE_SCRATCH
                                                            : USE_INPUT;
}

bool may_stay_unwritten(const struct argument *given) {
    const struct layout *layout = given->out.shape.layout;
    return given->in.fill == FILL_ABSENT
               ? layout && layout->has_union
               : use_of(given) != USE_INPUT && (given->in.fill == FILL_UNSET || given->in.unset_count);
}

static bool describe_argument(const struct chain *chain, const struct case_test *test, const char *kernel,
                              size_t index, const struct promotion *widened, struct test_launch *launch,
                              struct error *error) {
    const struct argument *given = &test->arguments[index];
    struct shape out = argument_result(given)->shape,
                 in = given->in.fill == FILL_ABSENT ? out : given->in.shape;
    in = oracle_shape(chain, test, index, in, widened);
    out = oracle_shape(chain, test, index, out, widened);
    if (given->kind == ARGUMENT_SAMPLER || given->kind == ARGUMENT_ALIAS) {
        launch->arguments[index] = given->kind == ARGUMENT_ALIAS
                                       ? described_alias(chain, test, given, widened)
                                       : SAMPLER_ARGUMENT(given->sampler);
        return true;
    }
    /* piglit gives local memory as a NULL buffer, and allots a pointer's size whatever its length. That size
     * with no value is also a null pointer, so it serves a parameter whose address space is not known. */
    if (given->in.fill == FILL_NULL) {
        const size_t bytes = takes_local_memory(&chain->program, kernel, test, index) ? shape_bytes(in) : 0;
        launch->arguments[index] = LOCAL_ARGUMENT(U8, larger(bytes, sizeof(void *)));
        return true;
    }
    if (!read_input(chain, &given->in, index, in.type, &launch->inputs[index], error))
        return false;
    launch->arguments[index] =
        (struct launch_argument){.kind = given->kind == ARGUMENT_VALUE   ? LAUNCH_VALUE
                                         : given->kind == ARGUMENT_IMAGE ? LAUNCH_IMAGE
                                                                         : LAUNCH_BUFFER,
                                 .use = use_of(given),
                                 .name = launch->names.items[index],
                                 .type = in.type,
                                 .count = shape_values(in),
                                 .width = in.width,
                                 .values = launch->inputs[index].values,
                                 .unset = contents_unset_values(&given->in),
                                 .partial = may_stay_unwritten(given),
                                 .layout = in.layout,
                                 .result_layout = out.layout,
                                 .result_type = out.type,
                                 .result_width = out.width,
                                 .image = test_image(&chain->program, test, index)};
    return true;
}

bool chain_describe(struct chain *chain, size_t place, struct ocl_program *built, const char *kernel,
                    bool widen, struct test_launch *launch, struct error *error) {
    const struct case_file *file = &chain->program.file;
    const struct case_test *test = &file->tests[place];
    const size_t count = test->argument_count;
    *launch = (struct test_launch){.arguments = allocate(count, sizeof *launch->arguments),
                                   .inputs = allocate(count, sizeof *launch->inputs),
                                   .names = argument_names(&chain->program, test)};
    struct kernel_call *call = &launch->description.call;
    *call = (struct kernel_call){
        ocl_kernel_new(built, kernel), {.dimensions = test->launch.dimensions}, launch->arguments, count};
    memcpy(call->range.global, test->launch.global, sizeof call->range.global);
    memcpy(call->range.local, test->launch.local, sizeof call->range.local);
    memcpy(call->range.offset, test->launch.offset, sizeof call->range.offset);
    if (call->range.local[0] == 0)
        ocl_kernel_required_group(call->kernel, call->range.local);
    launch->description.prints = printing_of(&chain->program, test);
    char *refusal = own_refusal(chain, test);
    if (refusal) {
        fail(error, "%s", refusal);
        free(refusal);
        return false;
    }
    const size_t parameters = ocl_parameter_count(call->kernel);
    if (parameters != count + chain->added_parameters)
        return fail(error, "%s:%d: %s takes %zu arguments, but this test gives %zu", file->path, test->line,
                    kernel, parameters, count);
    const struct promotion promotion = widen ? promotion_for(&chain->program, test) : (struct promotion){0};
    for (size_t i = 0; i < count; i++)
        if (!describe_argument(chain, test, kernel, i, widen ? &promotion : NULL, launch, error))
            return false;
    return true;
}

void test_launch_free(struct test_launch *launch) {
    for (size_t i = 0; i < launch->description.call.argument_count; i++) {
        free(launch->inputs[i].values);
        free((bool *)launch->arguments[i].unset);
    }
    ocl_kernel_free(launch->description.call.kernel);
    free(launch->inputs);
    free(launch->arguments);
    strings_free(&launch->names);
    *launch = (struct test_launch){0};
}

bool local_memory_fits(const struct chain *chain, const struct case_test *test, struct ocl_program *built,
                       bool widen) {
    struct ocl_kernel *kernel = ocl_kernel_new(built, test->launch.kernel);
    uint64_t bytes = ocl_kernel_local_bytes(kernel);
    ocl_kernel_free(kernel);
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct shape shape = test->arguments[i].in.shape;
        if (test->arguments[i].kind == ARGUMENT_LOCAL)
            bytes += shape_bytes(shape) * (widen && shape_is_plain(shape) && type_info[shape.type].is_float
                                               ? 8 / type_info[shape.type].size
                                               : 1);
    }
    return bytes <= chain->task->device.local_memory;
}

size_t recorded_misses(const struct chain *chain, size_t place, const struct launch_outcome *found) {
    const struct case_test *test = &chain->program.file.tests[place];
    size_t misses = SIZE_MAX;
    for (size_t a = 0; a < test->argument_count; a++) {
        const struct array got = found->first.arrays[a];
        const bool *untouched = found->untouched ? found->untouched[a] : NULL;
        struct array want;
        struct error ignored; /* validate_header has read the file */
        if (test->arguments[a].recorded.fill == FILL_ABSENT ||
            !chain_values(chain, &test->arguments[a].recorded, a, &want, &ignored))
            continue;
        misses = misses == SIZE_MAX ? 0 : misses;
        for (size_t i = 0; i < got.count; i++)
            misses += !(untouched && untouched[i]) &&
                      load_bits(got.type, got.values, i) != load_bits(want.type, want.values, i);
        free(want.values);
    }
    return misses;
}
