/* The arguments of a test as steps of a C program. */
#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/writer.h"
#include "harness/check/test_launch.h"
#include "harness/repro/translation.h"

enum { LONGEST_PERIOD = 64 };

const struct parameter *translated_parameter(const struct translation *translation, size_t place,
                                             size_t index) {
    return parameter_of(translation->standalone->program, translation->file->tests[place].launch.kernel,
                        index);
}

void translate_name(struct translation *translation, const char *call, size_t place, size_t index) {
    const struct parameter *parameter = translated_parameter(translation, place, index);
    char *name = parameter && *parameter->name ? duplicate(parameter->name) : format("argument%zu", index);
    text_add(&translation->c.steps, "    %s(", call);
    c_add_string(&translation->c.steps, name);
    text_add(&translation->c.steps, ", %zu", translation->buffers[place][index]);
    free(name);
}

bool translation_values(const struct translation *translation, const struct contents *contents, size_t index,
                        struct array *array) {
    *array =
        (struct array){contents->shape.type, shape_values(contents->shape),
                       contents_values(translation->file, contents, index,
                                       translation->standalone->failure->settings.seed, translation->error)};
    return array->values != NULL;
}

/* Defines the values of an arg_in, and gives the bytes after which they repeat. */
static bool define_input(struct translation *translation, const struct argument *argument, size_t index,
                         size_t *number, size_t *period) {
    const struct shape shape = argument->in.shape;
    const enum type type = shape.layout ? U8 : shape.type;
    struct array array;
    if (!translation_values(translation, &argument->in, index, &array))
        return false;
    void *values = array.values;
    array =
        (struct array){type, shape_bytes(shape) / (size_t)type_info[type].size, shape_pack(shape, values)};
    free(values);
    if (argument->kind != ARGUMENT_VALUE)
        array.count = period_of(array.type, array.values, array.count, LONGEST_PERIOD);
    *period = array.count * (size_t)type_info[array.type].size;
    const bool ok = c_add_array(&translation->c, array, number, translation->error);
    free(array.values);
    return ok;
}

static size_t takers_of(const struct case_file *file, const struct contents *taken) {
    size_t takers = 0;
    for (size_t t = taken->from_test; t < file->test_count; t++) {
        for (size_t i = 0; i < 2 * file->tests[t].argument_count; i++) {
            const struct argument *argument = &file->tests[t].arguments[i / 2];
            const struct contents *contents = i % 2 ? &argument->out : &argument->in;
            takers += contents->fill == FILL_FROM && contents->from_test == taken->from_test &&
                      contents->from_argument == taken->from_argument;
        }
    }
    return takers;
}

/* Values in each step of a layout that both shapes share. */
static size_t lanes_of(struct shape shape, struct shape other) {
    return shape_is_padded(shape) ? 4 : shape_is_padded(other) ? 3 : 1;
}

static struct shape carried_shape(const struct case_file *file, const struct contents *contents) {
    return argument_result(&file->tests[contents->from_test].arguments[contents->from_argument])->shape;
}

void translate_copy(struct translation *translation, const struct contents *contents) {
    const struct shape old = carried_shape(translation->file, contents);
    text_add(&translation->c.steps, "copy_of(%zu, %d, %zu, %zu)",
             translation->buffers[contents->from_test][contents->from_argument],
             old.layout ? 1 : type_info[old.type].size, lanes_of(old, contents->shape),
             lanes_of(contents->shape, old));
    translation->c.parts |= PART_COPIES | PART_READS;
}

/* The formats of OpenCL 2.0 have no names under CL_TARGET_OPENCL_VERSION 120. */
static void add_image(struct translation *translation, size_t place, size_t index) {
    static const char *const uses[] = {[ACCESS_READ] = "CL_MEM_READ_ONLY",
                                       [ACCESS_WRITE] = "CL_MEM_WRITE_ONLY",
                                       [ACCESS_READ_WRITE] = "1 << 12 /* CL_MEM_KERNEL_READ_AND_WRITE */"};
    const struct image image =
        test_image(translation->standalone->program, &translation->file->tests[place], index);
    struct text *steps = &translation->c.steps;
    text_add(steps, "    make_image(%zu, CL_MEM_OBJECT_IMAGE", translation->buffers[place][index]);
    for (const char *letter = image_kinds[image.kind].name; *letter; letter++)
        text_add(steps, "%c", toupper(*letter));
    text_add(steps, ", (cl_image_format){0x%X, 0x%X} /* %s %s */,\n               %s, %zu, %zu, %zu);\n",
             image.format.order->code, image.format.type->code, image.format.order->name,
             image.format.type->name, uses[image.access], image.size[0], image.size[1], image.size[2]);
    translation->c.parts |= PART_IMAGES;
}

/* A buffer that only one test takes over is used again, as a program would. */
static bool add_buffer(struct translation *translation, size_t place, size_t index) {
    const struct argument *argument = &translation->file->tests[place].arguments[index];
    const struct contents *in = &argument->in;
    const size_t size = shape_bytes(argument_result(argument)->shape);
    const bool is_poisoned = in->fill == FILL_ABSENT || in->fill == FILL_UNSET;
    size_t *buffer = &translation->buffers[place][index], number = 0, period = 0;
    if (in->fill == FILL_FROM && takers_of(translation->file, in) == 1 && !in->unset_count &&
        !shape_is_image(in->shape) && !shape_is_image(carried_shape(translation->file, in)) &&
        shape_bytes(carried_shape(translation->file, in)) == size) {
        *buffer = translation->buffers[in->from_test][in->from_argument];
        return true;
    }
    if (in->fill != FILL_FROM && !is_poisoned &&
        !define_input(translation, argument, index, &number, &period))
        return false;
    *buffer = translation->buffer_count++;
    translation->c.parts |= PART_BUFFERS;
    text_add(&translation->c.steps, "    new_buffer(%zu, %zu, ", *buffer, size);
    if (in->fill == FILL_FROM) {
        translate_copy(translation, in);
        text_add(&translation->c.steps, ", %zu);\n", size);
    } else if (is_poisoned) {
        text_add(&translation->c.steps, "NULL, 0);\n");
    } else {
        text_add(&translation->c.steps, "data%zu, %zu);\n", number, period);
    }
    for (const struct element_range *range = in->unset; range && range < in->unset + in->unset_count;
         range++) {
        const size_t step = size / in->shape.length;
        text_add(&translation->c.steps, "    unset(%zu, %zu, %zu);\n", *buffer, range->first * step,
                 (range->last + 1 - range->first) * step);
        translation->c.parts |= PART_UNSET;
    }
    if (argument->kind == ARGUMENT_IMAGE)
        add_image(translation, place, index);
    return true;
}

static bool add_argument(struct translation *translation, size_t place, size_t index,
                         struct text *arguments) {
    const struct argument *argument = &translation->file->tests[place].arguments[index];
    const struct case_test *test = &translation->file->tests[place];
    size_t number = 0, size = 0;
    bool ok = true;
    text_add(arguments, "%s", index ? ", " : "");
    if (argument_has_memory(argument)) {
        text_add(arguments, "BUFFER(%zu)", translation->buffers[place][index]);
    } else if (argument->kind == ARGUMENT_ALIAS && !argument->alias_offset) {
        text_add(arguments, "BUFFER(%zu)", translation->buffers[place][argument->alias]);
    } else if (argument->kind == ARGUMENT_ALIAS) {
        text_add(arguments, "{sizeof(cl_mem), (cl_mem[]){sub_buffer(%zu, %zu)}}",
                 translation->buffers[place][argument->alias], argument->alias_offset);
        translation->c.parts |= PART_VIEWS;
    } else if (argument->kind == ARGUMENT_SAMPLER) {
        text_add(arguments,
                 "{sizeof(cl_sampler), (cl_sampler[]){new_sampler(%d, CL_ADDRESS_%s, CL_FILTER_%s)}}",
                 argument->sampler.normalized, addressing_names[argument->sampler.addressing],
                 argument->sampler.linear ? "LINEAR" : "NEAREST");
        translation->c.parts |= PART_SAMPLERS;
    } else if (argument->kind == ARGUMENT_VALUE) {
        ok = define_input(translation, argument, index, &number, &size);
        text_add(arguments, "{%zu, data%zu}", size, number);
    } else if (takes_local_memory(translation->standalone->program, test->launch.kernel, test, index)) {
        text_add(arguments, "{%zu, NULL}", larger(shape_bytes(argument->in.shape), sizeof(void *)));
    } else {
        text_add(arguments, "{sizeof(cl_mem), NULL}");
    }
    return ok;
}

bool translate_arguments(struct translation *translation, size_t place, struct text *arguments) {
    const struct case_test *test = &translation->file->tests[place];
    bool ok = true;
    translation->buffers[place] = allocate(test->argument_count, sizeof(size_t));
    for (size_t i = 0; ok && i < test->argument_count; i++)
        ok = !argument_has_memory(&test->arguments[i]) || add_buffer(translation, place, i);
    for (size_t i = 0; ok && i < test->argument_count; i++)
        ok = add_argument(translation, place, i, arguments);
    return ok;
}
