/* The layer's entry points, and when its fault is due. */
#include "ci/mutants/layer/layer.h"

#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

cl_icd_dispatch driver;
static json_t *plant;
/* Whether the last program and kernel meet the conditions. clgauge calls a CPU driver from one thread. */
static bool noted;

const char *plant_line(const char *key, size_t index) {
    return json_string_value(json_array_get(json_object_get(plant, key), index));
}

const char *plant_after(const char *key, const char *word) {
    const size_t length = strlen(word);
    for (size_t i = 0; plant_line(key, i); i++) {
        const char *line = plant_line(key, i);
        if (strncmp(line, word, length) == 0 && (line[length] == ' ' || !line[length]))
            return line + length + (line[length] == ' ');
    }
    return NULL;
}

/* A file carries this from one worker to the others, and to the runner. */
static int open_mark(int flags) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/fired", plant_line("directory", 0));
    return open(path, flags | O_WRONLY | O_CLOEXEC, 0600);
}

static bool has_fired(void) {
    const int file = open_mark(0);
    return file >= 0 && close(file) == 0;
}

bool plant_fired(void) {
    const int file = open_mark(O_CREAT | O_EXCL);
    return file >= 0 && close(file) == 0;
}

static bool program_has(cl_program program, const char *text) {
    size_t size = 0;
    driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = calloc(size + 1, 1);
    const bool found =
        source && driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL) == CL_SUCCESS &&
        strstr(source, text);
    free(source);
    return found;
}

static bool was_built_with(cl_program program, const char *option) {
    cl_device_id device = NULL;
    char options[4096] = "";
    driver.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, NULL);
    driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);
    return strstr(options, option);
}

void trigger_note(cl_program program, cl_kernel kernel) {
    char name[256] = "";
    if (kernel) {
        driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        driver.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    }
    const char *text = plant_after("when", "source"), *option = plant_after("when", "options"),
               *wanted = plant_after("when", "kernel");
    noted = (!text || program_has(program, text)) && (!option || was_built_with(program, option)) &&
            (!wanted || strcmp(wanted, name) == 0);
}

static bool is_due(cl_uint query) {
    static long calls;
    const char *only = plant_after("when", "query"), *after = plant_after("when", "after");
    const bool needs_note =
        plant_after("when", "source") || plant_after("when", "options") || plant_after("when", "kernel");
    if ((needs_note && !noted) || (only && query_named(only) != query) ||
        (after && calls++ < strtol(after, NULL, 10)))
        return false;
    return plant_fired() || !plant_after("when", "once");
}

bool triggers_action(const char *call, const char *action) {
    const char *planted = plant_after("fault", call);
    return planted && strcmp(planted, action) == 0 && is_due(0);
}

static void crash(void) {
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

static void hang(void) {
    for (;;)
        pause();
}

static cl_int refusal_of_lost_device(const char *call) {
    const char *fault = plant_line("fault", 0);
    if (!fault || !strstr(fault, " lose") || !has_fired() || strncmp(call, "clGet", 5) == 0)
        return CL_SUCCESS;
    return strcmp(call, "clCreateContext") == 0 ? CL_DEVICE_NOT_AVAILABLE : CL_OUT_OF_RESOURCES;
}

cl_int trigger(const char *call, cl_uint query) {
    const char *action = plant_after("fault", call);
    if (action && strcmp(action, "crash") == 0 && is_due(query))
        crash();
    if (action && strcmp(action, "hang") == 0 && is_due(query))
        hang();
    if (action && strncmp(action, "error ", 6) == 0 && is_due(query))
        return (cl_int)strtol(action + 6, NULL, 10);
    if (triggers_action(call, "round-up"))
        fesetround(FE_UPWARD);
    if (triggers_action(call, "litter"))
        close(creat("dump", 0600));
    triggers_action(call, "lose");
    return refusal_of_lost_device(call);
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    static cl_icd_dispatch table;
    const cl_uint ours = sizeof table / sizeof(void *);
    *num_entries_ret = num_entries < ours ? num_entries : ours;
    memcpy(&driver, target_dispatch, *num_entries_ret * sizeof(void *));
    const char *text = getenv("CLGAUGE_MUTANT");
    plant = json_loads(text ? text : "{}", 0, NULL);
    table = driver;
    hook_claims(&table);
    hook_sources(&table);
    hook_calls(&table);
    *layer_dispatch_ret = &table;
    if (triggers_action("exit", "crash"))
        atexit(crash);
    if (triggers_action("exit", "hang"))
        atexit(hang);
    return plant ? CL_SUCCESS : CL_INVALID_VALUE;
}

/* Newer Khronos loaders call only this, which older headers do not declare. */
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties);
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties) {
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
