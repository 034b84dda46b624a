/* From kernel files and a flag set to a built program. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/process/kernels.h"
#include "harness/process/spirv.h"
#include "harness/process/task.h"

static const char unseen_mark[] = "(offline) ";

void add_kernel_file(struct text *source, const char *file) {
    struct error error;
    char *text = kernels_read(file, &error);
    if (text)
        text_add(source, "\n#line 1 \"%s\"\n%s\n", file, text + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0));
    else
        text_add(source, "\n#error \"%s\"\n", error.text);
    free(text);
}

char *kernel_source(const char *defines, const char *file) {
    struct text source = {0};
    add_kernel_file(&source, "prelude.cl");
    text_add(&source, "%s", defines);
    add_kernel_file(&source, file);
    return text_take(&source);
}

char *build_options(const struct device *device, const char *flag_set) {
    struct strings given = flags_split(flag_set), options = {0};
    for (size_t i = 0; i < given.count; i++)
        if (strcmp(given.items[i], "contract-off") != 0)
            strings_add(&options, given.items[i]);
    /* The relaxed limits exist from OpenCL C 2.0 on, and without -cl-std a program is 1.2. */
    if ((flags_in_force(flag_set) & FLAG_UNSAFE_MATH) && device->version > 120 && device->c_version > 120 &&
        !strstr(flag_set, "-cl-std="))
        strings_adopt(&options,
                      format("-cl-std=CL%d.%d", device->c_version / 100, device->c_version / 10 % 10));
    char *joined = strings_join(&options, " ");
    strings_free(&given);
    strings_free(&options);
    return joined;
}

const char *offline_failure(const char *log) {
    return starts_with(log, unseen_mark) ? log + strlen(unseen_mark) : NULL;
}

struct ocl_program *task_compile(struct task *task, const char *source, const char *options, char **log) {
    if (!(flags_in_force(options) & FLAG_SPIRV) || task_failed(task))
        return ocl_build(task->ocl, source, options, log);
    struct error error;
    const struct spirv_module module = spirv_compile(&task->device, source, options, &error);
    if (!module.bytes) {
        *log = format("%s%s", unseen_mark, error.text);
        return NULL;
    }
    struct ocl_program *program =
        ocl_build_module(task->ocl, source, options, module.bytes, module.size, log);
    free(module.bytes);
    return program;
}

struct ocl_program *task_build(struct task *task, const char *source, const char *flag_set, char **log) {
    bool unfused = flags_in_force(flag_set) & FLAG_CONTRACT_OFF;
    char *whole = format("%s%s", unfused ? "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" : "", source);
    char *options = build_options(&task->device, flag_set);
    struct ocl_program *program = task_compile(task, whole, options, log);
    free(options);
    free(whole);
    return program;
}
