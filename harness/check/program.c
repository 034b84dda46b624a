#include "harness/check/program.h"

#include <string.h>

#include "harness/base/memory.h"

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
    return !(flags_in_force(option) & (LICENCES | FLAG_MAD_ENABLE));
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

static bool name_kernels(struct program *program, struct error *error) {
    for (size_t i = 0; i < program->file.test_count; i++) {
        struct case_test *test = &program->file.tests[i];
        if (!test->launch.kernel && program->signatures.count != 1)
            return fail(error, "%s:%d: this test needs a kernel_name", program->file.path, test->line);
        if (!test->launch.kernel)
            test->launch.kernel = duplicate(program->signatures.kernels[0].name);
    }
    return true;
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
        }
}

bool program_open(struct program *program, const char *path, const char *flag_set,
                  const struct device *device, struct error *error) {
    *program = (struct program){0};
    struct case_file *file = &program->file;
    if (!case_read(path, file, error))
        return false;
    list_files(file, &program->files);
    if (file->is_binary)
        return true;
    char *defining = defining_flags(flag_set);
    program->options = format("%s %s", file->build_options ? file->build_options : "", defining);
    free(defining);
    program->source = (struct source){file->source_path, file->source, program->options,
                                      device ? get_string(device->json, "extensions") : NULL};
    program->text = source_with_includes(&program->source, &program->files, error);
    if (!program->text)
        return false;
    signatures_read(&program->source, &program->signatures, &program->unreadable);
    return name_kernels(program, error);
}

void program_close(struct program *program) {
    signatures_free(&program->signatures);
    strings_free(&program->files);
    free(program->text);
    free(program->options);
    case_free(&program->file);
}

/* 0 for the driver's default, which is the newest 1.x and what an application gets. */
static int language_version(const struct case_file *file, const struct device *device) {
    int newest = file->most_c_version && file->most_c_version < device->c_version ? file->most_c_version
                                                                                  : device->c_version;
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

bool *stages_of(const struct case_file *file, size_t place) {
    bool *needed = allocate(file->test_count, sizeof *needed);
    needed[place] = true;
    for (size_t t = place + 1; t-- > 0;) {
        for (size_t i = 0; needed[t] && i < file->tests[t].argument_count; i++) {
            const struct argument *argument = &file->tests[t].arguments[i];
            needed[argument->in.from_test] |= argument->in.fill == FILL_FROM;
            needed[argument->out.from_test] |= argument->out.fill == FILL_FROM;
        }
    }
    return needed;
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
    return parameter ? parameter->space == SPACE_LOCAL : test->arguments[index].kind == ARGUMENT_LOCAL;
}
