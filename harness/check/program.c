#include "harness/check/program.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/source/branches.h"

static char *chosen_options(const char *options, bool (*keep)(const char *option)) {
    struct strings all = flags_split(options), chosen = {0};
    for (size_t i = 0; i < all.count; i++)
        if (keep(all.items[i]))
            strings_add(&chosen, all.items[i]);
    char *joined = strings_join(&chosen, " ");
    strings_free(&all);
    strings_free(&chosen);
    return joined;
}

static bool is_defining(const char *option) {
    return starts_with(option, "-D") || starts_with(option, "-U") || starts_with(option, "-I");
}

static bool is_strict(const char *option) {
    return !(flags_in_force(option) & (LICENCES | FLAG_MAD_ENABLE | FLAG_SPIRV));
}

static bool is_for_the_driver(const char *option) {
    return flags_in_force(option) != FLAG_CONTRACT_OFF;
}

char *defining_flags(const char *flag_set) {
    return chosen_options(flag_set, is_defining);
}

char *without_licences(const char *options) {
    return chosen_options(options, is_strict);
}

/* Each branch of an #if may have the one kernel. */
static const char *only_kernel(const struct signatures *signatures) {
    for (size_t i = 1; i < signatures->count; i++)
        if (strcmp(signatures->kernels[i].name, signatures->kernels[0].name) != 0)
            return NULL;
    return signatures->count ? signatures->kernels[0].name : NULL;
}

static bool name_kernels(struct program *program, struct error *error) {
    const char *only = only_kernel(&program->signatures);
    for (size_t i = 0; i < program->file.test_count; i++) {
        struct case_test *test = &program->file.tests[i];
        if (!test->launch.kernel && !only)
            return fail(error, "%s:%d: this test needs a kernel_name", program->file.path, test->line);
        if (!test->launch.kernel)
            test->launch.kernel = duplicate(only);
    }
    return true;
}

static bool give_layouts(struct program *program, size_t place, struct error *error) {
    const struct case_test *test = &program->file.tests[place];
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct argument *argument = &test->arguments[i];
        if (!argument_lacks_layout(argument))
            continue;
        const struct parameter *parameter = parameter_of(program, test->launch.kernel, i);
        if (!parameter || !parameter->layout.slot_count)
            return fail(error,
                        "%s:%d: argument %zu is a struct, but %s%s. Its bytes can be given as uchar[N]",
                        program->file.path, argument_result(argument)->line, i,
                        !program->tree.nodes                  ? "its layout needs clang: "
                        : !parameter                          ? "the kernel has no such parameter"
                        : parameter->kind == PARAMETER_STRUCT ? "its fields are not known"
                                                              : "the kernel takes ",
                        !program->tree.nodes                               ? program->unreadable.text
                        : parameter && parameter->kind != PARAMETER_STRUCT ? parameter->type_name
                                                                           : "");
        if (!case_give_layout(&program->file, place, i, &parameter->layout, error))
            return false;
    }
    return true;
}

/* With what the header leaves to the source. */
static bool complete_tests(struct program *program, struct error *error) {
    bool ok = name_kernels(program, error);
    for (size_t t = 0; ok && t < program->file.test_count; t++)
        ok = give_layouts(program, t, error);
    return ok;
}

static void add_file(struct strings *files, const char *path) {
    if (path && !strings_contain(files, path))
        strings_add(files, path);
}

static void list_files(const struct case_file *file, struct strings *files) {
    add_file(files, file->path);
    add_file(files, file->source_path);
    for (size_t t = 0; t < file->test_count; t++)
        for (size_t i = 0; i < file->tests[t].argument_count; i++) {
            add_file(files, file->tests[t].arguments[i].in.path);
            add_file(files, file->tests[t].arguments[i].out.path);
            add_file(files, file->tests[t].arguments[i].recorded.path);
        }
}

struct source program_source(const struct program *program) {
    return (struct source){program->file.source_path, program->fixed ? program->fixed : program->text,
                           program->options, NULL};
}

bool program_include(struct program *program, const char *flag_set, const struct device *device,
                     struct error *error) {
    const struct case_file *file = &program->file;
    char *defining = defining_flags(flag_set);
    program->options = format("%s %s", file->build_options ? file->build_options : "", defining);
    free(defining);
    struct source source = {file->source_path, file->source, program->options,
                            device ? device->extensions : NULL};
    source.text = program->text = source_with_includes(&source, &program->files, error);
    program->is_guess = source.text && source_depends_on_device(&source);
    return program->text != NULL;
}

static void find_signatures(struct program *program) {
    program->signatures = signatures_of(&program->tree);
    if (program->signatures.count == 0) /* a guess at the device's macros may have hidden them too */
        program->signatures = signatures_skimmed(program_source(program).text);
}

void program_parse(struct program *program, const struct program *known) {
    const struct source source = program_source(program);
    program->status = known ? known->status : tree_parse(&source, &program->tree, &program->unreadable);
    if (known && known->tree.nodes)
        program->tree = tree_from_bytes(
            memcpy(allocate(known->tree.size, 1), known->tree.bytes, known->tree.size), known->tree.size);
    else if (known)
        program->unreadable = known->unreadable;
    find_signatures(program);
}

bool program_open(struct program *program, const char *path, const char *flag_set,
                  const struct device *device, struct error *error) {
    *program = (struct program){0};
    if (!case_read(path, &program->file, error))
        return false;
    list_files(&program->file, &program->files);
    if (program->file.is_binary)
        return true;
    if (!program_include(program, flag_set, device, error))
        return false;
    program_parse(program, NULL);
    return complete_tests(program, error);
}

static bool store_part(const char *directory, const char *name, const char *bytes, size_t size,
                       struct error *error) {
    char *path = format("%s/%s", directory, name);
    const bool ok = write_file(path, bytes, size, error);
    free(path);
    return ok;
}

bool program_store(const struct program *program, const char *directory, struct error *error) {
    const char *fixed = program_source(program).text;
    return store_part(directory, "text", program->text, strlen(program->text), error) &&
           store_part(directory, "fixed", fixed, strlen(fixed), error) &&
           store_part(directory, "tree", program->tree.bytes ? program->tree.bytes : "", program->tree.size,
                      error);
}

static char *stored_part(const char *directory, const char *name, size_t *size, struct error *error) {
    char *path = format("%s/%s", directory, name), *bytes = read_file(path, size, error);
    free(path);
    return bytes;
}

bool program_open_for_job(struct program *program, const json_t *spec, struct error *error) {
    const char *directory = get_string(spec, "program");
    *program = (struct program){0};
    if (!*directory)
        return fail(error, "%s", get_string(spec, "obstacle"));
    size_t size;
    char *bytes = NULL;
    if (!case_read(get_string(spec, "path"), &program->file, error) ||
        !(program->text = stored_part(
              directory, get_bool(spec, "fixed") && !get_bool(spec, "never_fixed") ? "fixed" : "text", NULL,
              error)) ||
        !(bytes = stored_part(directory, "tree", &size, error)))
        return false;
    if (size)
        program->tree = tree_from_bytes(bytes, size);
    else
        free(bytes);
    fail(&program->unreadable, "%s", get_string(spec, "unreadable"));
    find_signatures(program);
    return complete_tests(program, error);
}

void program_close(struct program *program) {
    signatures_free(&program->signatures);
    tree_free(&program->tree);
    strings_free(&program->files);
    free(program->fixed);
    free(program->text);
    free(program->options);
    case_free(&program->file);
}

int newest_c_version(const struct case_file *file, const struct device *device) {
    static const int versions[] = {300, 200, 120, 110, 100};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char name[] = {(char)('0' + versions[i] / 100), '.', (char)('0' + versions[i] / 10 % 10), '\0'};
        if (versions[i] <= device->c_version &&
            (!file->most_c_version || versions[i] <= file->most_c_version) &&
            (*device->c_versions ? word_among(name, device->c_versions)
                                 : versions[i] != 200 || device->c_version < 300))
            return versions[i];
    }
    return 0;
}

/* 0 for the driver's default, which is the newest 1.x and what an application gets. */
static int language_version(const struct case_file *file, const struct device *device) {
    const int newest = newest_c_version(file, device);
    return file->least_c_version > 120 || newest == 110 ? newest : 0;
}

char *program_build_options(const struct program *program, const struct device *device,
                            const char *flag_set) {
    const struct case_file *file = &program->file;
    struct text all = {0};
    text_add(&all, "%s %s", file->build_options ? file->build_options : "", flag_set);
    int version = strstr(all.data, "-cl-std=") ? 0 : language_version(file, device);
    if (version)
        text_add(&all, " -cl-std=CL%d.%d", version / 100, version / 10 % 10);
    char *options = chosen_options(all.data, is_for_the_driver);
    free(all.data);
    return options;
}

char *language_option(const struct program *program, const struct device *device, const char *flag_set) {
    char *all = program_build_options(program, device, flag_set);
    const char *version = strstr(all, "-cl-std=") ? strstr(all, "-cl-std=") : "";
    /* A device may have the features of 2.0 only under 3.0. */
    const bool needs_3 = starts_with(version, "-cl-std=CL2.0") && !strstr(device->c_versions, "2.0") &&
                         device_has_extension(device, "__opencl_c_generic_address_space");
    char *option = needs_3 ? duplicate("-cl-std=CL3.0") : format("%.*s", (int)strcspn(version, " "), version);
    free(all);
    return option;
}

const struct parameter *parameter_of(const struct program *program, const char *kernel, size_t index) {
    const struct signature *signature = signature_named(&program->signatures, kernel);
    return signature && index < signature->parameter_count ? &signature->parameters[index] : NULL;
}

struct strings argument_names(const struct program *program, const struct case_test *test) {
    struct strings names = {0};
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct parameter *parameter = parameter_of(program, test->launch.kernel, i);
        strings_adopt(&names, parameter && *parameter->name ? format("argument %zu (%s)", i, parameter->name)
                                                            : format("argument %zu", i));
    }
    return names;
}

size_t stage_before(const struct case_file *file, size_t place, size_t line) {
    const struct argument *argument = &file->tests[place].arguments[line / 2];
    const struct contents *contents = line % 2 ? &argument->out : &argument->in;
    return contents->fill == FILL_FROM ? contents->from_test : place;
}

static int by_size(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

size_t *stages_missing(const struct case_file *file, size_t place, bool *taken, size_t *count) {
    size_t *stages = NULL;
    *count = 0;
    if (taken[place])
        return NULL;
    taken[place] = true;
    APPEND(stages, *count, place);
    for (size_t s = 0; s < *count; s++)
        for (size_t line = 0; line < 2 * file->tests[stages[s]].argument_count; line++) {
            const size_t earlier = stage_before(file, stages[s], line);
            if (!taken[earlier])
                APPEND(stages, *count, earlier);
            taken[earlier] = true;
        }
    qsort(stages, *count, sizeof *stages, by_size);
    return stages;
}

bool *stages_of(const struct case_file *file, size_t place) {
    bool *needed = allocate(file->test_count, sizeof *needed);
    size_t count;
    free(stages_missing(file, place, needed, &count));
    return needed;
}

bool is_rounded_image(const struct program *program, const struct argument *argument) {
    return argument->kind == ARGUMENT_IMAGE && !type_info[argument->out.shape.type].is_float &&
           (strstr(program->text, "write_imagef") || strstr(program->text, "write_imageh"));
}

bool test_uses_oracle(const struct case_test *test) {
    for (size_t i = 0; i < test->argument_count; i++)
        if (test->arguments[i].out.fill == FILL_ORACLE)
            return true;
    return false;
}

bool takes_local_memory(const struct program *program, const char *kernel, const struct case_test *test,
                        size_t index) {
    const struct parameter *parameter = parameter_of(program, kernel, index);
    return (parameter && parameter->space == SPACE_LOCAL) ||
           (test->arguments[index].kind == ARGUMENT_LOCAL && (!parameter || program->signatures.skimmed));
}
