#include "harness/capture/typing.h"

#include <stdio.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/builder.h"

enum { FIRST_ADDRESSING_CODE = 0x1130, LINEAR_FILTER_CODE = 0x1141 };

struct typing {
    const struct raw_launch *launch;
    const struct parameter *parameters;
    const char *raw_directory, *directory;
    struct error *error;
};

/* Arguments whose memory overlaps, as one buffer. */
struct overlap {
    size_t holder;     /* the argument that gets it */
    size_t start, end; /* in their root */
    bool is_written;
};

static bool is_buffer(const struct typing *typing, size_t index) {
    const struct raw_argument *raw = &typing->launch->arguments[index];
    return typing->parameters[index].is_pointer && raw->is_memory && !raw->memory.is_image;
}

static bool may_write(const struct typing *typing, size_t index) {
    const struct parameter *parameter = &typing->parameters[index];
    return parameter->kind == PARAMETER_IMAGE ? parameter->access != ACCESS_READ : !parameter->is_const;
}

static bool is_within(const struct typing *typing, size_t index, const struct overlap *overlap) {
    const struct raw_memory *memory = &typing->launch->arguments[index].memory;
    return index == overlap->holder ||
           (is_buffer(typing, index) && is_buffer(typing, overlap->holder) &&
            memory->root == typing->launch->arguments[overlap->holder].memory.root &&
            memory->offset < overlap->end && memory->offset + memory->size > overlap->start);
}

/* The holder starts lowest. Among such, one that is written gives the type by which outputs are judged. */
static struct overlap overlap_of(const struct typing *typing, size_t index) {
    const struct raw_argument *raws = typing->launch->arguments;
    const size_t count = typing->launch->argument_count, start = raws[index].memory.offset;
    struct overlap overlap = {index, start, start + raws[index].memory.size, false};
    for (size_t size = 0; size != overlap.end - overlap.start;) {
        size = overlap.end - overlap.start;
        for (size_t i = 0; i < count; i++) {
            if (!is_within(typing, i, &overlap))
                continue;
            overlap.start = smaller(overlap.start, raws[i].memory.offset);
            overlap.end = larger(overlap.end, raws[i].memory.offset + raws[i].memory.size);
        }
    }
    size_t holder = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        if (!is_within(typing, i, &overlap))
            continue;
        overlap.is_written |= may_write(typing, i);
        if (raws[i].memory.offset == overlap.start &&
            (holder == SIZE_MAX || (may_write(typing, i) && !may_write(typing, holder))))
            holder = i;
    }
    overlap.holder = holder;
    return overlap;
}

/* Elements of the parameter's type, enough for so many bytes. Bytes where the type is not known. Scalars
 * show an overrun within a last vector, but would make a value of a vector of 3's padding. */
static struct shape shape_for(const struct parameter *parameter, size_t bytes) {
    struct shape shape = {U8, 1, .length = 1};
    if (parameter->kind == PARAMETER_STRUCT && parameter->layout.slot_count)
        shape = struct_shape(&parameter->layout, 1);
    else if (parameter->held != TYPE_COUNT && type_info[parameter->held].is_float)
        shape.type = parameter->held; /* as bytes they would have to be exact */
    else if (parameter->kind == PARAMETER_NUMBER)
        shape = (struct shape){parameter->type,
                               bytes % parameter->size && parameter->width != 3 ? 1 : parameter->width,
                               .length = 1};
    shape.length = (bytes + shape_bytes(shape) - 1) / shape_bytes(shape);
    return shape;
}

/* The bytes of a shape, from the files of all arguments that overlap. NULL on an error. */
static char *memory_of(const struct typing *typing, const struct overlap *overlap, struct shape shape,
                       const char *when) {
    char *bytes = allocate(larger(shape_bytes(shape), overlap->end - overlap->start), 1);
    for (size_t i = 0; bytes && i < typing->launch->argument_count; i++) {
        const struct raw_memory *memory = &typing->launch->arguments[i].memory;
        if (!is_within(typing, i, overlap))
            continue;
        char *path = format(RAW_MEMORY, typing->raw_directory, typing->launch->memory_of, i, when);
        FILE *stream = fopen(path, "rbe");
        if (!stream || fread(bytes + memory->offset - overlap->start, memory->size, 1, stream) != 1) {
            fail(typing->error, "cannot read %s", path);
            free(bytes);
            bytes = NULL;
        }
        if (stream)
            fclose(stream);
        free(path);
    }
    return bytes;
}

/* Gives `contents` the elements that lie wholly in gaps between the set ranges. Returns their number. */
static size_t find_unset(const struct raw_ranges *set, const struct overlap *overlap,
                         struct contents *contents) {
    const size_t length = contents->shape.length, size = shape_bytes(contents->shape) / length;
    size_t count = 0;
    for (size_t r = 0; r <= set->count; r++) {
        const size_t start = larger(r ? set->items[r - 1].end : 0, overlap->start) - overlap->start;
        const size_t end =
            r < set->count ? larger(set->items[r].start, overlap->start) - overlap->start : SIZE_MAX;
        const size_t first = (start + size - 1) / size, beyond = smaller(end / size, length);
        if (first < beyond) {
            contents_add_unset(contents, first, beyond - 1);
            count += beyond - first;
        }
    }
    return count;
}

/* What was never set is whatever the process had there before, which is nobody's business. */
static bool store_input(const struct typing *typing, const struct contents *marked, const char *bytes,
                        struct contents *in) {
    const size_t size = shape_bytes(marked->shape), element = size / marked->shape.length;
    char *clean = marked->unset_count ? memcpy(allocate(size, 1), bytes, size) : NULL;
    for (const struct element_range *gap = marked->unset; clean && gap < marked->unset + marked->unset_count;
         gap++)
        memset(clean + gap->first * element, 0, (gap->last + 1 - gap->first) * element);
    const bool ok =
        contents_stored(typing->directory, marked->shape, clean ? clean : bytes, in, typing->error);
    for (size_t r = 0; r < marked->unset_count; r++)
        contents_add_unset(in, marked->unset[r].first, marked->unset[r].last);
    free(clean);
    return ok;
}

/* Memory is an output if the kernel changed it; or if it might have, and the program meant it to. */
static bool fill_memory(const struct typing *typing, const struct overlap *overlap, struct shape shape,
                        struct argument *argument) {
    const struct raw_argument *raw = &typing->launch->arguments[overlap->holder];
    struct contents marked = {.shape = shape};
    const bool is_set = find_unset(&raw->set, overlap, &marked) < shape.length;
    const bool has_outputs = typing->launch->has_outputs;
    char *before = is_set ? memory_of(typing, overlap, shape, "before") : NULL;
    char *after = has_outputs ? memory_of(typing, overlap, shape, "after") : NULL;
    argument->in = (struct contents){FILL_UNSET, .shape = shape};
    bool ok = (after || !has_outputs) &&
              (!is_set || (before && store_input(typing, &marked, before, &argument->in)));
    const bool is_same = before && after && memcmp(before, after, shape_bytes(shape)) == 0;
    const bool is_changed = before && after && !is_same;
    if (ok && (is_changed || (overlap->is_written && !(raw->memory.is_read_only && is_same)))) {
        argument->out = (struct contents){FILL_ORACLE, .shape = shape};
        ok = !after || contents_stored(typing->directory, shape, after, &argument->recorded, typing->error);
    }
    contents_free(&marked);
    free(before);
    free(after);
    return ok;
}

/* Without a format if case files lack its kind or its format. */
static struct image image_of(const struct parameter *parameter, const struct raw_memory *memory) {
    struct image image = {parameter->image, .access = parameter->access};
    memcpy(image.size, memory->region, sizeof image.size);
    for (const struct channel_order *order = channel_orders; order < channel_orders + CHANNEL_ORDER_COUNT;
         order++)
        for (const struct channel_type *type = channel_types; type < channel_types + CHANNEL_TYPE_COUNT;
             type++)
            if (order->code == memory->order && type->code == memory->channel_type)
                image.format = (struct image_format){order, type};
    const bool fits = image.kind != IMAGE_KIND_COUNT && image.format.order &&
                      shape_bytes(image_shape(image)) == memory->size;
    return fits ? image : (struct image){0};
}

/* ARGUMENT_ABSENT if it is none that a case file has. */
static enum argument_kind kind_of(const struct typing *typing, size_t index) {
    const struct parameter *parameter = &typing->parameters[index];
    const struct raw_argument *raw = &typing->launch->arguments[index];
    const char *value = (const char *)typing->launch + raw->value;
    const bool is_null =
        !raw->value || (raw->size == sizeof(void *) && memcmp(value, &(void *){NULL}, raw->size) == 0);
    if (is_buffer(typing, index))
        return overlap_of(typing, index).holder == index ? ARGUMENT_BUFFER : ARGUMENT_ALIAS;
    if (parameter->is_pointer)
        return !is_null                          ? ARGUMENT_ABSENT
               : parameter->space == SPACE_LOCAL ? ARGUMENT_LOCAL
                                                 : ARGUMENT_BUFFER;
    if (parameter->kind == PARAMETER_IMAGE && raw->is_memory &&
        image_of(parameter, &raw->memory).format.order)
        return ARGUMENT_IMAGE;
    if (parameter->kind == PARAMETER_SAMPLER && raw->is_sampler)
        return ARGUMENT_SAMPLER;
    return raw->value && (parameter->kind == PARAMETER_NUMBER || parameter->kind == PARAMETER_STRUCT)
               ? ARGUMENT_VALUE
               : ARGUMENT_ABSENT;
}

bool launch_fits(const struct raw_launch *launch, const struct signature *signature, struct error *error) {
    const struct typing typing = {launch, .parameters = signature->parameters};
    if (launch->argument_count != signature->parameter_count)
        return fail(error, "it takes %zu arguments on the device, but %zu as clang reads it",
                    launch->argument_count, signature->parameter_count);
    if (launch->argument_count > CASE_MAX_ARGUMENTS)
        return fail(error, "it is past a case file's limit of %d arguments", CASE_MAX_ARGUMENTS);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        const struct raw_argument *raw = &launch->arguments[i];
        const enum argument_kind kind = kind_of(&typing, i);
        if (kind == ARGUMENT_ABSENT)
            return fail(error, "argument %zu (%s) is %s", i, parameter->name,
                        raw->is_memory && raw->memory.is_image
                            ? "an image of a kind or a format that case files lack"
                            : "a pipe, a queue, or memory that is shared with graphics");
        if (kind == ARGUMENT_VALUE && raw->size != parameter->size)
            return fail(error, "argument %zu (%s) has %zu bytes, but clang gives its type %zu", i,
                        parameter->name, raw->size, parameter->size);
        const struct overlap overlap = overlap_of(&typing, i);
        if (overlap.end - overlap.start > CASE_MAX_BUFFER_BYTES)
            return fail(error, "argument %zu (%s) is past a case file's limit of 4 GiB", i, parameter->name);
    }
    return true;
}

static bool fill_argument(const struct typing *typing, size_t index, struct argument *argument) {
    const struct parameter *parameter = &typing->parameters[index];
    const struct raw_argument *raw = &typing->launch->arguments[index];
    const struct overlap overlap = overlap_of(typing, index);
    if (argument->kind == ARGUMENT_IMAGE)
        return fill_memory(typing, &overlap, image_shape(image_of(parameter, &raw->memory)), argument);
    if (argument->kind == ARGUMENT_BUFFER && raw->is_memory)
        return fill_memory(typing, &overlap, shape_for(parameter, overlap.end - overlap.start), argument);
    if (argument->kind == ARGUMENT_ALIAS) {
        argument->alias = overlap.holder;
        argument->alias_offset = raw->memory.offset - overlap.start;
    } else if (argument->kind == ARGUMENT_SAMPLER) {
        argument->sampler = (struct image_sampler){
            raw->sampler.normalized, (raw->sampler.addressing - FIRST_ADDRESSING_CODE) % ADDRESSING_COUNT,
            raw->sampler.filter == LINEAR_FILTER_CODE};
    } else if (argument->kind == ARGUMENT_VALUE) {
        argument->in =
            contents_of_bytes(shape_for(parameter, raw->size), (const char *)typing->launch + raw->value);
    } else {
        const size_t bytes = argument->kind == ARGUMENT_LOCAL ? larger(raw->size, 1) : 1;
        argument->in = (struct contents){FILL_NULL, .shape = shape_for(parameter, bytes)};
    }
    return true;
}

bool type_launch(struct case_test *test, const struct raw_launch *launch, const struct signature *signature,
                 const char *raw_directory, const char *directory, struct error *error) {
    const struct typing typing = {launch, signature->parameters, raw_directory, directory, error};
    test->launch.dimensions = launch->dimensions;
    test->launch.has_local_size = true;
    memcpy(test->launch.global, launch->global, sizeof launch->global);
    memcpy(test->launch.local, launch->local, sizeof launch->local);
    memcpy(test->launch.offset, launch->offset, sizeof launch->offset);
    bool ok = true;
    for (size_t i = 0; ok && i < launch->argument_count; i++)
        ok = fill_argument(&typing, i, case_append_argument(test, kind_of(&typing, i)));
    return ok;
}
