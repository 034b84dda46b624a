#include "harness/check/validate.h"

#include <regex.h>
#include <string.h>

#include "harness/base/memory.h"

static bool is_float(enum type type) {
    return type_info[type].is_float;
}

static const char *image_misfit(const struct argument *argument, const struct parameter *parameter) {
    if (parameter->kind == PARAMETER_SAMPLER)
        return argument->kind == ARGUMENT_SAMPLER
                   ? NULL
                   : "write 'sampler normalized_coords 0 addressing_mode CLAMP filter_mode NEAREST'";
    if (argument->kind != ARGUMENT_IMAGE)
        return "write 'image TYPE VALUES image_width W image_height H'";
    if (parameter->image == IMAGE_KIND_COUNT) /* a depth image */
        return NULL;
    return argument_result(argument)->shape.image.kind == parameter->image
               ? NULL
               : "give it that image_type, with its sizes";
}

static const char *struct_misfit(struct shape shape, const struct parameter *parameter, bool is_twin) {
    if (is_twin && shape.layout && shape.layout->slot_count != parameter->layout.slot_count)
        return "a reference kernel's struct needs the same fields";
    return shape.layout || parameter->is_pointer || !parameter->size || shape_bytes(shape) == parameter->size
               ? NULL
               : "write 'struct' and a value for each field";
}

/* What the header should say instead; NULL if it will do. The types of buffers may differ from the kernel's,
 * unless the oracle has to widen them. */
static const char *misfit(const struct argument *argument, const struct parameter *parameter, bool widened,
                          bool is_twin) {
    const struct shape out = argument_result(argument)->shape;
    const struct shape in = argument->in.fill == FILL_ABSENT ? out : argument->in.shape;
    const bool is_local = parameter->is_pointer && parameter->space == SPACE_LOCAL;
    if (parameter->kind == PARAMETER_IMAGE || parameter->kind == PARAMETER_SAMPLER)
        return image_misfit(argument, parameter);
    if (argument->kind == ARGUMENT_IMAGE || argument->kind == ARGUMENT_SAMPLER)
        return "that is no image or sampler";
    if (parameter->kind == PARAMETER_OTHER)
        return NULL;
    if (is_local && argument->in.fill != FILL_NULL)
        return "write 'local TYPE[LENGTH]'";
    if (parameter->is_pointer && !is_local && argument->kind != ARGUMENT_BUFFER &&
        argument->in.fill != FILL_NULL)
        return "write 'buffer TYPE[LENGTH]' and its values";
    if (!parameter->is_pointer && argument->kind != ARGUMENT_VALUE)
        return "write its type and its value";
    if (parameter->kind == PARAMETER_STRUCT)
        return struct_misfit(in, parameter, is_twin);
    if (parameter->kind != PARAMETER_NUMBER || (argument->in.fill == FILL_NULL && !is_local))
        return NULL;
    const enum type type = parameter->type;
    const bool alike = is_float(in.type) == is_float(type) &&
                       (type_info[in.type].size == type_info[type].size || (is_twin && is_float(type)));
    if (!parameter->is_pointer)
        return alike && in.length == 1 && vector_room(in.width) == vector_room(parameter->width)
                   ? NULL
                   : "give it that type";
    if (widened && (is_float(type) || is_float(in.type) || is_float(out.type)) &&
        (!alike || in.type != out.type))
        return "the oracle needs that type on its lines too";
    return NULL;
}

static bool header_fits(const struct program *program, const struct case_test *test, const char *kernel,
                        const struct promotion *oracle, struct error *error) {
    if (program->signatures.skimmed)
        return true;
    const struct signature *signature = signature_named(&program->signatures, kernel);
    const char *path = program->file.path;
    if (!signature && !program->tree.error) {
        struct strings names = {0};
        for (size_t i = 0; i < program->signatures.count; i++)
            strings_add(&names, program->signatures.kernels[i].name);
        fail(error, "%s:%d: there is no kernel %.100s; did you mean %s?", path, test->line, kernel,
             strings_nearest(&names, kernel));
        strings_free(&names);
        return false;
    }
    if (signature && signature->parameter_count != test->argument_count)
        return fail(error, "%s:%d: %s takes %zu arguments, but this test gives %zu", path, test->line, kernel,
                    signature->parameter_count, test->argument_count);
    for (size_t i = 0; signature && i < test->argument_count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        const struct argument *argument = &test->arguments[i];
        const bool is_alias = argument->kind == ARGUMENT_ALIAS;
        const bool is_twin = kernel == test->launch.reference_kernel;
        const char *advice = misfit(is_alias ? &test->arguments[argument->alias] : argument, parameter,
                                    oracle && (is_twin || oracle->widens[i]), is_twin);
        if (oracle && is_alias && oracle->widens[i] != oracle->widens[argument->alias])
            advice =
                "it shares memory with an argument of another format in the oracle; give a reference_kernel";
        if (advice)
            return fail(error, "%s:%d: argument %zu of %s is '%s%s %s%s': %s", path,
                        argument->in.line ? argument->in.line : argument->out.line, i, kernel,
                        parameter->space == SPACE_LOCAL ? "local " : "", parameter->type_name,
                        parameter->is_pointer ? "*" : "", parameter->name, advice);
    }
    return true;
}

_Static_assert((int)CASE_MAX_ARGUMENTS <= PROMOTION_MAX_ARGUMENTS, "a promotion tells of every argument");

struct promotion promotion_for(const struct program *program, const struct case_test *test) {
    struct promotion promotion = {0};
    struct error ignored;
    if (!test->launch.reference_kernel)
        promotion = program_promote(program, test->launch.kernel, NULL, &ignored);
    free(promotion.text);
    promotion.text = NULL;
    return promotion;
}

bool validate_oracle(const struct program *program, const struct case_test *test, struct error *error) {
    const struct promotion promotion = promotion_for(program, test);
    const char *twin = test->launch.reference_kernel;
    /* The oracle's device may have a twin that the device under test leaves out. */
    return (twin && program->fixed && !signature_named(&program->signatures, twin)) ||
           header_fits(program, test, twin ? twin : test->launch.kernel, &promotion, error);
}

struct promotion program_promote(const struct program *program, const char *kernel, struct edits *edits,
                                 struct error *error) {
    struct promotion promotion = {.unreadable = program->status == CLANG_REJECTS};
    if (program->tree.nodes)
        promotion = promote(&program->tree, kernel, edits, error);
    else
        *error = program->unreadable;
    if (!promotion.text)
        fail(error,
             "%s. %s the kernel cannot be promoted to double as its own oracle: name a twin in double with "
             "reference_kernel, or give the expected values with 'file PATH'",
             error->text, program->status == CLANG_MISSING ? "Without it" : "So");
    return promotion;
}

/* Frees `needed`, which is by test. A kernel that cannot be promoted stands in for its oracle. */
static bool stages_have_oracles(const struct program *program, bool *needed, struct error *error) {
    struct strings promoted = {0}, refused = {0};
    bool ok = true;
    for (size_t t = 0; ok && t < program->file.test_count; t++) {
        const struct case_test *test = &program->file.tests[t];
        if (needed[t] && !test->launch.reference_kernel && !strings_contain(&promoted, test->launch.kernel)) {
            const struct promotion promotion = program_promote(program, test->launch.kernel, NULL, error);
            if (!promotion.text)
                strings_add(&refused, test->launch.kernel);
            strings_add(&promoted, test->launch.kernel);
            free(promotion.text);
        }
        const bool stands_in =
            !test->launch.reference_kernel && strings_contain(&refused, test->launch.kernel);
        ok = !needed[t] || stands_in || validate_oracle(program, test, error);
    }
    strings_free(&refused);
    strings_free(&promoted);
    free(needed);
    return ok;
}

bool validate_kernels(const struct program *program, struct error *error) {
    const struct case_file *file = &program->file;
    if (file->is_binary)
        return true;
    for (size_t t = 0; t < file->test_count; t++)
        if (!header_fits(program, &file->tests[t], file->tests[t].launch.kernel, NULL, error))
            return false;
    bool *needed = allocate(file->test_count, sizeof *needed);
    for (size_t t = 0, count; t < file->test_count; t++)
        if (test_uses_oracle(&file->tests[t]))
            free(stages_missing(file, t, needed, &count));
    return stages_have_oracles(program, needed, error);
}

static bool data_is_readable(const struct case_file *file, const struct contents *contents, size_t index,
                             struct error *error) {
    void *values = contents->fill == FILL_FILE ? contents_values(file, contents, index, 0, error) : NULL;
    bool ok = contents->fill != FILL_FILE || values;
    free(values);
    return ok;
}

/* -1 if the pattern is malformed. */
static int matches(const char *pattern, const char *text) {
    regex_t regex;
    if (!pattern)
        return 1;
    if (strlen(pattern) > 1000 || regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return -1;
    int found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

bool validate_header(const struct case_file *file, struct error *error) {
    if (matches(file->platform_regex, "") < 0 || matches(file->device_regex, "") < 0)
        return fail(error, "%s: %s_regex is no POSIX extended regular expression", file->path,
                    matches(file->device_regex, "") < 0 ? "device" : "platform");
    bool ok = true;
    for (size_t t = 0; ok && t < file->test_count && !file->is_binary; t++) {
        const struct case_test *test = &file->tests[t];
        for (size_t i = 0; ok && i < test->argument_count; i++)
            ok = data_is_readable(file, &test->arguments[i].in, i, error) &&
                 data_is_readable(file, &test->arguments[i].out, i, error) &&
                 data_is_readable(file, &test->arguments[i].recorded, i, error);
    }
    return ok;
}

/* A platform's extensions are those that all its devices have, so a device lists them too. */
static char *missing_extension(const char *list, const struct device *device) {
    struct strings names = strings_split(list ? list : "", " \t,");
    char *reason = NULL;
    for (size_t i = 0; i < names.count && !reason; i++)
        if (!device_has_extension(device, names.items[i]) && strcmp(names.items[i], "cl_khr_icd") != 0)
            reason = format("the device lacks %s", names.items[i]);
    strings_free(&names);
    return reason;
}

static char *unmet_requirement(const struct case_file *file, const struct device *device) {
    const int least = file->least_c_version, newest = newest_c_version(file, device);
    if (file->is_binary)
        return duplicate("a program binary is for one device, and clgauge builds from source");
    /* OpenCL C 3.0 made optional what 2.0 had added. */
    if (least > newest || (least / 100 == 2 && newest >= 300 &&
                           !device_has_extension(device, "__opencl_c_generic_address_space")))
        return format("the device has no OpenCL C %d.%d", least / 100, least / 10 % 10);
    if (matches(file->platform_regex, device->platform) != 1)
        return format("the platform's name does not match %s", file->platform_regex);
    if (matches(file->device_regex, device->name) != 1)
        return format("the device's name does not match %s", file->device_regex);
    char *reason = missing_extension(file->device_extensions, device);
    return reason ? reason : missing_extension(file->platform_extensions, device);
}

static char *exceeded_limit(const struct case_test *test, const struct device *device, const char *flags) {
    const size_t *local = test->launch.local;
    size_t group = 1;
    for (unsigned d = 0; d < test->launch.dimensions; d++) {
        if (local[d] > device->max_item_sizes[d] || (group *= local[d]) > device->max_group_size)
            return format("the device's work-groups end at %zu work-items",
                          smaller(device->max_item_sizes[d], device->max_group_size));
    }
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct argument *argument = &test->arguments[i];
        const struct shape shape = argument_result(argument)->shape;
        const bool is_local = argument->kind == ARGUMENT_LOCAL;
        const uint64_t most = is_local ? device->local_memory : device->max_allocation;
        /* Any device can hold half in a buffer. */
        for (size_t lane = 0; lane < (size_t)shape.width; lane++)
            if (shape_type_at(shape, lane) != F16 && !device_has_type(device, shape_type_at(shape, lane)))
                return duplicate(device_refusal(device, shape_type_at(shape, lane), flags));
        if (argument->alias_offset % larger(device->buffer_alignment, 1))
            return format(
                "argument %zu starts at byte %zu, and the device's sub-buffers start at multiples of %zu", i,
                argument->alias_offset, (size_t)device->buffer_alignment);
        if (shape_bytes(shape) > most)
            return format("argument %zu has %zu bytes, and the device allows %zu", i, shape_bytes(shape),
                          (size_t)most);
    }
    return NULL;
}

struct strings skip_reasons(const struct case_file *file, const struct device *device, const char *flags) {
    char *for_all = unmet_requirement(file, device);
    if (!for_all && device_refusal(device, F32, flags))
        for_all = duplicate(device_refusal(device, F32, flags));
    struct strings reasons = {0};
    for (size_t t = 0; t < larger(file->test_count, 1); t++) {
        char *reason = for_all ? duplicate(for_all) : NULL;
        for (size_t line = 0; !reason && t < file->test_count && line < 2 * file->tests[t].argument_count;
             line++) {
            const size_t earlier = stage_before(file, t, line);
            reason = earlier < t && *reasons.items[earlier] ? duplicate(reasons.items[earlier]) : NULL;
        }
        reason = reason || t == file->test_count ? reason : exceeded_limit(&file->tests[t], device, flags);
        strings_adopt(&reasons, reason ? reason : duplicate(""));
    }
    free(for_all);
    return reasons;
}
