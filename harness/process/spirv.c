#include "harness/process/spirv.h"

#include <string.h>
#include <unistd.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/process/tool.h"

enum { OLDEST_LLVM = 15, NEWEST_LLVM = 30 };
/* Of SPIR-V 1.x. For 1.4, llvm-spirv 15 leaves variables out of a kernel's interface, which is invalid. */
enum { NEWEST_MINOR = 3 };

struct tools {
    int llvm;
    char *clang, *translator, *validator;
};

/* Takes over the name. NULL if it is not there. */
static char *find_on_path(char *name) {
    struct strings directories = strings_split(getenv("PATH") ? getenv("PATH") : "", ":");
    char *path = NULL;
    for (size_t i = 0; !path && i < directories.count; i++) {
        path = format("%s/%s", directories.items[i], name);
        if (access(path, X_OK) != 0) {
            free(path);
            path = NULL;
        }
    }
    strings_free(&directories);
    free(name);
    return path;
}

static void tools_free(struct tools *tools) {
    free(tools->clang);
    free(tools->translator);
    free(tools->validator);
    *tools = (struct tools){0};
}

/* The translator reads only the bitcode of its own LLVM. */
static bool tools_find(struct tools *tools, struct error *error) {
    for (int llvm = NEWEST_LLVM; llvm >= OLDEST_LLVM; llvm--) {
        *tools =
            (struct tools){llvm, find_on_path(format("clang-%d", llvm)),
                           find_on_path(format("llvm-spirv-%d", llvm)), find_on_path(duplicate("spirv-val"))};
        if (tools->clang && tools->translator && tools->validator)
            return true;
        tools_free(tools);
    }
    return fail(error,
                "the flag spirv needs clang-N and llvm-spirv-N of one version N, %d or later, and spirv-val "
                "on PATH (Debian and Ubuntu: sudo apt-get install clang-15 llvm-spirv-15 spirv-tools)",
                OLDEST_LLVM);
}

bool spirv_tools_found(struct error *error) {
    struct tools tools;
    const bool found = tools_find(&tools, error);
    tools_free(&tools);
    return found;
}

static bool lists_version(const struct device *device, int minor) {
    char *name = format("SPIR-V_1.%d", minor);
    struct strings names = strings_split(device->il, " ");
    const bool listed = strings_contain(&names, name);
    strings_free(&names);
    free(name);
    return listed;
}

/* The last -cl-std, or else a driver's default. Clang knows nothing after 3.0. */
static const char *language_of(const struct strings *options) {
    const char *language = "-cl-std=CL1.2";
    for (size_t i = 0; i < options->count; i++)
        if (starts_with(options->items[i], "-cl-std="))
            language = starts_with(options->items[i], "-cl-std=CL3") ? "-cl-std=CL3.0" : options->items[i];
    return language;
}

/* Left alone, clang and its header give the SPIR target every extension and feature. */
static void add_device_macros(struct strings *command, const struct device *device, bool has_features) {
    struct strings names = strings_split(device->extensions, " ");
    struct text enabled = {0};
    text_add(&enabled, "-cl-ext=-all");
    for (size_t i = 0; i < names.count; i++) {
        if (!has_features && starts_with(names.items[i], "__opencl_c_") &&
            !starts_with(names.items[i], "__opencl_c_ext_"))
            continue;
        text_add(&enabled, ",+%s", names.items[i]);
        strings_adopt(command, format("-D%s=1", names.items[i]));
    }
    strings_add(command, "-Xclang");
    strings_adopt(command, text_take(&enabled));
    strings_add(command, "-U__SPIR__");
    strings_adopt(command, format("-D__OPENCL_VERSION__=%d", device->version));
    strings_add(command, device->no_images ? "-U__IMAGE_SUPPORT__" : "-D__IMAGE_SUPPORT__=1");
    if (device->embedded) {
        strings_add(command, "-D__EMBEDDED_PROFILE__=1");
        /* A contraction becomes a call of mad, which may have any value in this profile. */
        strings_add(command, "-ffp-contract=off");
    }
    strings_free(&names);
}

/* No pass of LLVM runs, so that the driver's optimizer is the one under test; -O0 would forbid it to inline.
 * With no inliner, an `inline` function needs a definition of its own. */
static struct strings clang_command(const struct tools *tools, const struct device *device,
                                    const char *options) {
    struct strings given = flags_split(options), command = {0};
    const char *language = language_of(&given);
    char *fixed = format("-c -x cl -emit-llvm --target=%s %s -O2 -Xclang -disable-llvm-passes -Xclang "
                         "-disable-lifetime-markers -fgnu89-inline -fno-crash-diagnostics %s -o - -",
                         device->address_bits == 32 ? "spir" : "spir64", language,
                         tools->llvm < 17 ? "-Xclang -no-opaque-pointers" : "");
    struct strings words = strings_split(fixed, " ");
    strings_add(&command, tools->clang);
    for (size_t i = 0; i < words.count; i++)
        strings_add(&command, words.items[i]);
    add_device_macros(&command, device, strcmp(language, "-cl-std=CL3.0") == 0);
    for (size_t i = 0; i < given.count; i++) {
        const char *option = given.items[i];
        if ((starts_with(option, "-cl-") && (flags_in_force(option) & ~FLAG_OPT_DISABLE)) ||
            strcmp(option, "-w") == 0 || strcmp(option, "-Werror") == 0)
            strings_add(&command, option);
    }
    strings_free(&words);
    strings_free(&given);
    free(fixed);
    return command;
}

static struct strings translator_command(const struct tools *tools, const struct device *device, int minor) {
    static const struct {
        const char *opencl, *spirv;
    } extensions[] = {
        {"cl_ext_float_atomics", "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max"},
        {"cl_khr_extended_bit_ops", "+SPV_KHR_bit_instructions"},
        {"cl_khr_integer_dot_product", "+SPV_KHR_integer_dot_product"},
        {"cl_khr_subgroup_rotate", "+SPV_KHR_subgroup_rotate"},
        {"cl_intel_spirv_subgroups", "+SPV_INTEL_subgroups"},
    };
    struct text allowed = {0};
    text_add(&allowed, "--spirv-ext=-all");
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (device_has_extension(device, extensions[i].opencl))
            text_add(&allowed, ",%s", extensions[i].spirv);
    struct strings command = {0};
    strings_add(&command, tools->translator);
    strings_adopt(&command, format("--spirv-max-version=1.%d", minor));
    strings_adopt(&command, text_take(&allowed));
    strings_add(&command, "-o=-");
    strings_add(&command, "-");
    return command;
}

/* Frees the command. On success, `*data` is replaced by the output, if there is any. */
static bool run_step(struct strings command, struct spirv_module *data, struct error *error) {
    strings_adopt(&command, NULL);
    struct tool_result result = tool_run(command.items, NULL, data->bytes, data->size);
    const char *first = strcasestr(result.log, "error") ? strcasestr(result.log, "error") : result.log;
    while (first > result.log && first[-1] != '\n')
        first--;
    const char *name = strrchr(command.items[0], '/') + 1;
    if (result.status != 0)
        fail(error, "no SPIR-V could be made, which is no fault of the device: %s %s%s%.*s", name,
             result.status == TOOL_KILLED ? "crashed or ran out of time" : "says", *first ? ": " : "",
             (int)smaller(strcspn(first, "\n"), 400), first);
    if (result.status == 0 && result.size) {
        free(data->bytes);
        *data = (struct spirv_module){result.output, result.size};
    } else {
        free(result.output);
    }
    free(result.log);
    strings_free(&command);
    return result.status == 0;
}

/* The translator names the oldest version that will do, which the device need not list. */
static bool validate(const struct tools *tools, const struct device *device, int newest,
                     struct spirv_module *module, struct error *error) {
    enum { MINOR_AT = 5 };
    while (module->size > MINOR_AT && module->bytes[MINOR_AT] < newest &&
           !lists_version(device, module->bytes[MINOR_AT]))
        module->bytes[MINOR_AT]++;
    struct strings command = {0};
    strings_add(&command, tools->validator);
    strings_add(&command, "-");
    return run_step(command, module, error);
}

struct spirv_module spirv_compile(const struct device *device, const char *source, const char *options,
                                  struct error *error) {
    int minor = NEWEST_MINOR;
    while (minor >= 0 && !lists_version(device, minor))
        minor--;
    struct tools tools = {0};
    char *macros = option_macros(options);
    struct spirv_module data = {.bytes = format("%s#line 1\n%s", macros, source)};
    data.size = strlen(data.bytes);
    const bool made =
        (minor >= 0 || fail(error, "the device claims no SPIR-V of version 1.0 to 1.%d", NEWEST_MINOR)) &&
        tools_find(&tools, error) && run_step(clang_command(&tools, device, options), &data, error) &&
        run_step(translator_command(&tools, device, minor), &data, error) &&
        validate(&tools, device, minor, &data, error);
    tools_free(&tools);
    free(macros);
    if (!made)
        free(data.bytes);
    return made ? data : (struct spirv_module){0};
}
