/* The source of each program. It goes to disk when it is built, with its included files in place, since they
 * may be gone later. A binary that the program asks for is remembered by its hash, for when it comes back. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utime.h>

#include "harness/base/directory.h"
#include "harness/base/files.h"
#include "harness/base/temporary.h"
#include "harness/capture/layer/layer.h"
#include "harness/source/source.h"

struct traced_program {
    cl_program handle;
    bool is_text; /* so each build gives it a new file */
    enum fate fate;
    uint64_t hash;
};

static void *programs;
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER; /* harness/base is for one thread */

enum fate source_of_program(cl_program handle, uint64_t *hash) {
    const struct traced_program *program = table_find(&programs, handle);
    *hash = program ? program->hash : 0;
    return program ? program->fate : FATE_BINARY;
}

static struct traced_program known(cl_program handle) {
    pthread_mutex_lock(&objects_lock);
    const struct traced_program *found = table_find(&programs, handle);
    const struct traced_program program = found ? *found : (struct traced_program){.fate = FATE_BINARY};
    pthread_mutex_unlock(&objects_lock);
    return program;
}

static cl_program note(struct traced_program program) {
    pthread_mutex_lock(&objects_lock);
    if (program.handle)
        free(table_put(&programs, memcpy(allocate(1, sizeof program), &program, sizeof program)));
    pthread_mutex_unlock(&objects_lock);
    return program.handle;
}

/* Whole or not at all, since other processes read it. */
static bool put_file(const char *path, const char *bytes, size_t size) {
    char *temporary = format("%s.%d", path, (int)gettid());
    void *file = map_new_file(temporary, larger(size, 1));
    if (file) {
        memset(file, '\n', 1);
        munmap(memcpy(file, bytes, size), larger(size, 1));
    }
    const bool ok = file && rename(temporary, path) == 0;
    free(temporary);
    return ok;
}

/* Frees `path`. */
static bool add_file(struct text *units, char *path) {
    struct error ignored;
    size_t size = 0;
    pthread_mutex_lock(&files_lock);
    char *bytes = read_file(path, &size, &ignored);
    pthread_mutex_unlock(&files_lock);
    const bool found = bytes != NULL;
    if (found)
        text_add_bytes(units, bytes, size);
    free(bytes);
    free(path);
    return found;
}

/* Empties `units`. */
static struct traced_program stored(cl_program handle, struct text *units) {
    struct traced_program program = {handle, .hash = XXH3_64bits(units->data, units->length)};
    char *path = format(RAW_PROGRAM, raw_directory, program.hash);
    if (access(path, F_OK) != 0)
        program.fate = !budget_take(units->length)                  ? FATE_BUDGET
                       : put_file(path, units->data, units->length) ? FATE_KEPT
                                                                    : FATE_DISK;
    free(path);
    free(text_take(units));
    return program;
}

static char *text_of(cl_program program) {
    size_t size = 0;
    driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *text = allocate(size + 1, 1);
    driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, NULL);
    return text;
}

/* `path` stands for the text's own place, from which its #include lines look first. */
static void note_text(cl_program handle, const char *path, const char *options) {
    if (!known(handle).is_text)
        return;
    struct error ignored; /* the #include lines stay, and clang says later what is missing */
    struct strings included = {0};
    struct text units = {0};
    char *text = text_of(handle);
    options = options ? options : "";
    pthread_mutex_lock(&files_lock);
    char *whole = source_with_includes(&(struct source){path, text, options, NULL}, &included, &ignored);
    pthread_mutex_unlock(&files_lock);
    text_add_bytes(&units, options, strlen(options) + 1);
    text_add_bytes(&units, whole ? whole : text, strlen(whole ? whole : text) + 1);
    struct traced_program program = stored(handle, &units);
    program.is_text = true;
    note(program);
    strings_free(&included);
    free(whole);
    free(text);
}

static cl_int build(cl_program program, cl_uint device_count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data) {
    note_text(program, "program", options);
    return driver.clBuildProgram(program, device_count, devices, options, notify, data);
}

/* Of two headers with one name, the first counts. A name that leads upward is left to the -I options. */
static void put_headers(const char *directory, cl_uint count, const cl_program *headers, const char **names) {
    struct error ignored;
    for (cl_uint i = count; headers && names && i-- > 0;) {
        if (!names[i] || strstr(names[i], "../"))
            continue;
        char *path = format("%s/%s", directory, names[i]), *slash = strrchr(path, '/');
        char *text = text_of(headers[i]);
        *slash = '\0';
        directory_prepare(path, &ignored);
        *slash = '/';
        put_file(path, text, strlen(text));
        free(text);
        free(path);
    }
}

/* Headers that are given as programs become files beside the text's place, and the current directory, which
 * would otherwise be that place, comes last. */
static cl_int compile(cl_program program, cl_uint device_count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **names, void (*notify)(cl_program, void *), void *data) {
    char *directory = format("%s/headers%d", raw_directory, (int)gettid());
    char *path = format("%s/program", directory), *wider = format("%s -I.", options ? options : "");
    put_headers(directory, header_count, headers, names);
    note_text(program, header_count ? path : "program", wider);
    temporary_remove(directory);
    free(wider);
    free(path);
    free(directory);
    return driver.clCompileProgram(program, device_count, devices, options, header_count, headers, names,
                                   notify, data);
}

/* The linker's options are a last unit without text. */
static cl_program link_programs(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                const char *options, cl_uint count, const cl_program *parts,
                                void (*notify)(cl_program, void *), void *data, cl_int *status) {
    cl_program linked =
        driver.clLinkProgram(context, device_count, devices, options, count, parts, notify, data, status);
    struct text units = {0};
    enum fate fate = FATE_KEPT;
    for (cl_uint i = 0; linked && fate == FATE_KEPT && i < count; i++) {
        const struct traced_program part = known(parts[i]);
        fate = part.fate;
        if (fate == FATE_KEPT && !add_file(&units, format(RAW_PROGRAM, raw_directory, part.hash)))
            fate = FATE_DISK;
    }
    text_add(&units, "%s", options ? options : "");
    text_add_bytes(&units, "\0", 2);
    note(linked && fate == FATE_KEPT ? stored(linked, &units)
                                     : (struct traced_program){linked, .fate = fate});
    free(units.data);
    return linked;
}

static char *source_of_binary(const void *binary, size_t size) {
    return format(RAW_PROGRAM, ledger->sources, (uint64_t)XXH3_64bits(binary, size));
}

static void remember_binaries(cl_program handle, unsigned char *const *binaries, size_t count) {
    const struct traced_program program = known(handle);
    size_t *sizes = allocate(count, sizeof *sizes);
    struct text units = {0};
    struct error ignored;
    if (program.fate == FATE_KEPT && add_file(&units, format(RAW_PROGRAM, raw_directory, program.hash)) &&
        directory_prepare(ledger->sources, &ignored))
        driver.clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    for (size_t i = 0; i < count; i++) {
        char *path = binaries[i] && sizes[i] ? source_of_binary(binaries[i], sizes[i]) : NULL;
        if (path && put_file(path, units.data, units.length))
            ledger->has_saved_sources = true;
        free(path);
    }
    free(units.data);
    free(sizes);
}

static cl_int get_info(cl_program program, cl_program_info what, size_t size, void *value, size_t *needed) {
    const cl_int status = driver.clGetProgramInfo(program, what, size, value, needed);
    if (status == CL_SUCCESS && what == CL_PROGRAM_BINARIES && value)
        remember_binaries(program, value, size / sizeof(void *));
    return status;
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                              cl_int *status) {
    cl_program program =
        driver.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
    struct text units = {0};
    char *path = program ? source_of_binary(binaries[0], sizes[0]) : NULL;
    if (path)
        utime(path, NULL); /* so that it is the last to be trimmed */
    if (path && add_file(&units, path))
        return note(stored(program, &units));
    return note((struct traced_program){program, .fate = FATE_BINARY});
}

static cl_program from_source(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                              cl_int *status) {
    cl_program program = driver.clCreateProgramWithSource(context, count, strings, lengths, status);
    return note((struct traced_program){program, .is_text = true, .fate = FATE_BINARY});
}

static cl_program from_il(cl_context context, const void *il, size_t size, cl_int *status) {
    cl_program program = driver.clCreateProgramWithIL(context, il, size, status);
    return note((struct traced_program){program, .fate = FATE_IL});
}

static cl_program from_built_ins(cl_context context, cl_uint count, const cl_device_id *devices,
                                 const char *names, cl_int *status) {
    cl_program program = driver.clCreateProgramWithBuiltInKernels(context, count, devices, names, status);
    return note((struct traced_program){program, .fate = FATE_BUILT_IN});
}

void hook_programs(cl_icd_dispatch *table) {
    table->clCreateProgramWithSource = from_source;
    table->clCreateProgramWithBinary = from_binary;
    table->clCreateProgramWithIL = from_il;
    table->clCreateProgramWithBuiltInKernels = from_built_ins;
    table->clBuildProgram = build;
    table->clCompileProgram = compile;
    table->clLinkProgram = link_programs;
    table->clGetProgramInfo = get_info;
}
