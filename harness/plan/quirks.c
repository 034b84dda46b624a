#include "harness/plan/quirks.h"

#include <string.h>

#include "harness/base/flags.h"

/* Part of the name of the platform that has each quirk. */
static const char *const platforms[] = {
    /* It compiles a kernel again at the first launch with each work-group size, so quick depth tries few. */
    [QUIRK_COMPILES_EACH_GROUP_SIZE] = "Portable Computing Language",
    /* It copies a kernel into three entry points and compiles each. A function that is called stays one. */
    [QUIRK_COMPILES_KERNELS_THRICE] = "Portable Computing Language",
    /* A launch takes as long as all branches of the kernel together, so packing functions into one is slower.
     */
    [QUIRK_LAUNCH_COSTS_WHOLE_KERNEL] = "rusticl",
    /* It is the driver that `make run` installs, so by default two machines get their references from the
       same. */
    [QUIRK_PREFERRED_ORACLE] = "Portable Computing Language",
};

bool device_has_quirk(const struct device *device, enum quirk quirk) {
    return strstr(device->platform, platforms[quirk]) != NULL;
}

/* What changes the code that a driver makes, or the arithmetic and work-groups that it offers. Each is named
 * in full: a prefix would let in caches, logs and the addresses of servers. */
static const struct {
    const char *platform, *names;
} variables[] = {
    {"Portable Computing Language",
     "POCL_CPU_LOCAL_MEM_SIZE POCL_EXTRA_BUILD_FLAGS POCL_FORCE_PARALLEL_OUTER_LOOP "
     "POCL_FULL_REPLICATION_THRESHOLD POCL_IGNORE_CL_STD POCL_KERNELLIB_NAME POCL_LLVM_ALWAYS_INLINE "
     "POCL_LLVM_CPU_NAME POCL_MAX_WORK_GROUP_SIZE POCL_PREGION_VALUE_REMAT POCL_SIGFPE_HANDLER "
     "POCL_VECTORIZER_FORCE_VECTOR_WIDTH POCL_VECTORIZER_PREFER_VECTOR_WIDTH POCL_WILOOPS_MAX_UNROLL_COUNT "
     "POCL_WORK_GROUP_METHOD POCL_WORK_GROUP_SPECIALIZATION"},
    {"Intel", "CL_CONFIG_CPU_EXPENSIVE_MEM_OPT CL_CONFIG_CPU_FORCE_MAX_WORK_GROUP_SIZE "
              "CL_CONFIG_CPU_FORCE_WORK_GROUP_SIZE CL_CONFIG_CPU_O0_VECTORIZATION "
              "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR CL_CONFIG_CPU_TARGET_ARCH CL_CONFIG_CPU_VECTORIZER_MODE "
              "CL_CONFIG_LLVM_OPTIONS CL_CONFIG_USE_FAST_RELAXED_MATH CL_CONFIG_USE_VECTORIZER "
              "IGC_EnableDPEmulation OverrideDefaultFP64Settings"},
    {"rusticl", "GALLIVM_PERF LP_NATIVE_VECTOR_WIDTH RUSTICL_CL_VERSION RUSTICL_FEATURES"},
    {"AMD Accelerated Parallel Processing",
     "AMD_OCL_BUILD_OPTIONS AMD_OCL_BUILD_OPTIONS_APPEND HSA_OVERRIDE_GFX_VERSION"},
    {"Oclgrind", "OCLGRIND_BUILD_OPTIONS OCLGRIND_MAX_WGSIZE OCLGRIND_QUICK"},
};

/* Results files get published, and build options may hold a home directory or a key. */
static char *public_setting(const char *name, const char *value) {
    struct strings options = flags_split(value);
    struct text setting = {0};
    text_add(&setting, "%s=", name);
    for (size_t i = 0; i < options.count; i++) {
        const char *option = options.items[i];
        const size_t named = strcspn(option, "=/~");
        text_add(&setting, "%s", i ? " " : "");
        if (starts_with(option, "-D") && option[named] == '=')
            text_add(&setting, "%.*s=...", (int)named, option);
        else if (strpbrk(option, "/~"))
            text_add(&setting, "%.*s...", *option == '-' ? (int)smaller(2, named) : 0, option);
        else
            text_add(&setting, "%s", option);
    }
    strings_free(&options);
    return text_take(&setting);
}

struct strings *driver_environment(const struct device *device) {
    struct strings *settings = allocate(1, sizeof *settings);
    for (size_t row = 0; row < COUNT_OF(variables); row++) {
        struct strings names = strings_split(variables[row].names, " ");
        for (size_t i = 0; i < names.count && strstr(device->platform, variables[row].platform); i++) {
            const char *value = getenv(names.items[i]);
            if (value)
                strings_adopt(settings, public_setting(names.items[i], value));
        }
        strings_free(&names);
    }
    return settings;
}
