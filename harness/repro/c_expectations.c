/* What a test expects of its outputs, as steps of a C program. */
#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/writer.h"
#include "harness/check/outcome.h"
#include "harness/check/test_launch.h"
#include "harness/repro/bounds.h"
#include "harness/repro/translation.h"

/* The program counts the fourth lane of a vector of 3. */
static size_t slots_of(struct shape shape) {
    return shape_is_padded(shape) ? 4 * shape.length : shape_values(shape);
}

static void pad(struct array *array, struct shape shape) {
    if (!shape_is_padded(shape))
        return;
    void *values = array->values;
    *array = (struct array){shape.type, slots_of(shape), shape_pack(shape, values)};
    free(values);
}

static void add_type(struct text *text, enum type type) {
    for (const char *letter = type_info[type].cl_name; *letter; letter++)
        text_add(text, "%c", toupper(*letter));
}

/* Whether the values lie in the bytes other than as an array. */
static bool has_fields(struct shape shape) {
    return shape.layout || (shape_is_image(shape) &&
                            shape_bytes(shape) != shape_values(shape) * (size_t)type_info[shape.type].size);
}

static void add_fields(struct translation *translation, struct shape shape) {
    struct layout element = shape_element(shape);
    struct text *steps = &translation->c.steps;
    text_add(steps, "    layout = (struct layout){%zu, %zu, (const struct field[]){", element.size,
             element.slot_count);
    for (size_t s = 0; s < element.slot_count; s++) {
        const struct layout_slot *slot = &element.slots[s];
        char *place = shape.layout ? layout_place(&element, s) : format(".s%zu", s);
        text_add(steps, "\n        {");
        c_add_string(steps, strchr(place, '.'));
        text_add(steps, ", ");
        add_type(steps, slot->bits          ? integer_type(type_info[slot->type].size, false)
                        : slot->type == U64 ? element.type
                                            : slot->type);
        text_add(steps, ", %zu, %d, %d},", slot->offset, slot->shift, slot->bits);
        free(place);
    }
    text_add(steps, "}};\n");
    translation->c.parts |= PART_FIELDS;
    layout_free(&element);
}

/* A zero that is expected as the bits of a float is shown as that float. */
static enum type shown_type(const struct translation *translation, size_t place, size_t index,
                            const struct expectation *expectation) {
    const struct parameter *parameter = translated_parameter(translation, place, index);
    const struct array want = expectation->want;
    const bool alike = parameter && parameter->kind == PARAMETER_NUMBER &&
                       type_info[parameter->type].is_float && !type_info[want.type].is_float &&
                       type_info[parameter->type].size == type_info[want.type].size;
    if (alike && want.count == 1 && expectation->tolerance.amount == 0 &&
        value_of(parameter->type, load_bits(want.type, want.values, 0)) == 0)
        return parameter->type;
    return translation->file->tests[place].arguments[index].out.shape.type;
}

static void add_expect_call(struct translation *translation, size_t place, size_t index, enum type type) {
    translate_name(translation, "expect", place, index);
    text_add(&translation->c.steps, ", ");
    add_type(&translation->c.steps, type);
    text_add(&translation->c.steps, ", %zu, ",
             slots_of(translation->file->tests[place].arguments[index].out.shape));
    translation->c.parts |= PART_EXPECTS | PART_READS;
}

static bool add_bounds(struct translation *translation, struct bounds *bounds, struct shape shape) {
    struct array *arrays[] = {&bounds->want, &bounds->low, &bounds->high};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pad(arrays[i], shape);
    const size_t period = period_of(shape.type, bounds->want.values, bounds->want.count, 1) == 1 &&
                                  period_of(shape.type, bounds->low.values, bounds->want.count, 1) == 1 &&
                                  period_of(shape.type, bounds->high.values, bounds->want.count, 1) == 1
                              ? 1
                              : bounds->want.count;
    text_add(&translation->c.steps, "%zu, ", period);
    bool ok = true;
    for (size_t i = 0, number = 0; ok && i < COUNT_OF(arrays); i++) {
        ok = c_add_array(&translation->c, (struct array){shape.type, period, arrays[i]->values}, &number,
                         translation->error);
        text_add(&translation->c.steps, "data%zu, ", number);
    }
    return ok;
}

/* An earlier test's buffer is known only at run time, so the program applies the tolerance itself. */
static void add_carried_expectation(struct translation *translation, size_t place, size_t index) {
    const struct contents *out = &translation->file->tests[place].arguments[index].out;
    static const char *const fields[] = {
        [TOLERANCE_ABSOLUTE] = "absolute", [TOLERANCE_ULP] = "ulps", [TOLERANCE_RELATIVE] = "relative"};
    const struct tolerance tolerance = out->tolerance;
    const bool has_slack = tolerance.amount > 0 && tolerance.kind != TOLERANCE_NORM;
    if (has_slack) {
        text_add(&translation->c.steps, "    slack.%s = %.17Lg;\n", fields[tolerance.kind], tolerance.amount);
        translation->c.parts |= PART_SLACK;
    }
    text_add(&translation->c.steps, "    const void *earlier%zu = ", index);
    translate_copy(translation, out);
    text_add(&translation->c.steps, ";\n");
    add_expect_call(translation, place, index, out->shape.type);
    text_add(&translation->c.steps, "%zu, earlier%zu, earlier%zu, earlier%zu, %s);\n", slots_of(out->shape),
             index, index, index, shape_is_padded(out->shape) ? "EARLIER | PADDED" : "EARLIER");
    if (has_slack)
        text_add(&translation->c.steps, "    slack.%s = 0;\n", fields[tolerance.kind]);
}

static bool add_expectation(struct translation *translation, size_t place, size_t index) {
    const struct contents *out = &translation->file->tests[place].arguments[index].out;
    const struct device *device = translation->standalone->failure->device;
    const json_t *oracle = translation->standalone->oracle;
    struct shape shape = out->shape;
    struct expectation expectation = {
        .from_oracle = out->fill == FILL_ORACLE,
        .tolerance = out->tolerance,
        .may_flush = type_info[shape.type].is_float && device_has_type(device, shape.type) &&
                     device_may_flush(device, shape.type, flags_in_force(translation->options))};
    if (out->fill == FILL_FROM) {
        add_carried_expectation(translation, place, index);
        return true;
    }
    if (expectation.from_oracle
            ? !output_fetch(get_string(oracle, "keep"), place, index, oracle_type(shape.type),
                            shape_values(shape), &expectation.want, translation->error)
            : !translation_values(translation, out, index, &expectation.want))
        return false;
    char *test = format("%s%s", get_string(oracle, "prefix"), translation->file->tests[place].name);
    expectation.layout = shape.layout;
    if (expectation.from_oracle)
        add_reach(json_object_get(json_object_get(oracle, "oracles"), test), translation->standalone->program,
                  place, index, &expectation);
    free(test);
    shape.type = shown_type(translation, place, index, &expectation);
    if (shape.type != out->shape.type)
        expectation.want.type = shape.type;
    struct bounds bounds = bounds_of(shape, &expectation);
    add_expect_call(translation, place, index, shape.type);
    const bool ok = add_bounds(translation, &bounds, shape);
    text_add(&translation->c.steps, "%s%s);\n",
             may_stay_unwritten(&translation->file->tests[place].arguments[index]) ? "MAY_STAY | " : "",
             shape.type != out->shape.type ? "ZERO_SIGN_COUNTS"
             : shape_is_padded(shape)      ? "PADDED"
                                           : "0");
    bounds_free(&bounds);
    free((void *)expectation.reach);
    free(expectation.want.values);
    return ok;
}

/* Flags that license other answers leave only the faults that are no matter of values. */
bool translate_expectation(struct translation *translation, size_t place, size_t index) {
    const struct contents *out = &translation->file->tests[place].arguments[index].out;
    struct text *steps = &translation->c.steps;
    const bool is_normwise = out->tolerance.kind == TOLERANCE_NORM && out->tolerance.amount > 0;
    if (out->fill == FILL_ORACLE
            ? !translation->standalone->oracle
            : !expectation_binds(&(struct expectation){.tolerance = out->tolerance}, out->shape.type))
        return true;
    if (has_fields(out->shape))
        add_fields(translation, out->shape);
    if (is_normwise) {
        text_add(steps, "    norm_limit = %.17Lg;\n", out->tolerance.amount);
        translation->c.parts |= PART_NORM;
    }
    const bool ok = add_expectation(translation, place, index);
    text_add(steps, "%s%s", has_fields(out->shape) ? "    layout.fields = NULL;\n" : "",
             is_normwise ? "    norm_limit = 0;\n" : "");
    return ok;
}
