/* The layer's entry points, and what its parts share. */
#include "harness/capture/layer/layer.h"

#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/process/system.h"

#define EXPORT __attribute__((visibility("default")))

cl_icd_dispatch driver;
struct ledger *ledger;
const char *raw_directory;
pthread_mutex_t objects_lock = PTHREAD_MUTEX_INITIALIZER;

/* An #include that a macro names starts clgauge-clang, which lies beside clgauge and not beside this host. */
char *program_path(void) {
    return duplicate(ledger->clgauge);
}

/* The linker puts this in place of `printable`, which needs a library. Nobody reads the layer's errors. */
char *__wrap_printable(const char *string);
char *__wrap_printable(const char *string) {
    return duplicate(string);
}

static int by_handle(const void *a, const void *b) {
    const uintptr_t first = *(const uintptr_t *)a, second = *(const uintptr_t *)b;
    return (first > second) - (first < second);
}

void *table_find(void *const *table, const void *handle) {
    void **node = tfind(&handle, table, by_handle);
    return node ? *node : NULL;
}

void *table_put(void **table, void *entry) {
    void **node = tsearch(entry, table, by_handle), *before = node && *node != entry ? *node : NULL;
    if (before)
        *node = entry;
    return before;
}

void table_remove(void **table, const void *entry) {
    tdelete(entry, table, by_handle);
}

bool budget_take(uint64_t bytes) {
    if (atomic_fetch_add(&ledger->bytes, bytes) + bytes <= ledger->budget)
        return true;
    ledger->bytes -= bytes;
    return false;
}

/* A file past the process's limit would raise a signal. */
void *map_new_file(const char *path, size_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size > limit.rlim_cur)
        return NULL;
    const int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    void *bytes = posix_fallocate(file, 0, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    close(file);
    if (bytes != MAP_FAILED)
        return bytes;
    unlink(path);
    return NULL;
}

/* The mapping keeps the lock, which tells `clgauge record` that this process is alive. */
static bool open_ledger(void) {
    const char *directory = getenv("CLGAUGE_RECORDING");
    if (!directory)
        return false;
    char *path = format(RAW_LEDGER, directory);
    const int file = open(path, O_RDWR | O_CLOEXEC);
    free(path);
    if (file < 0)
        return false;
    struct stat status;
    flock(file, LOCK_SH);
    void *mapped = fstat(file, &status) == 0 && status.st_size == sizeof *ledger
                       ? mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    if (mapped == MAP_FAILED)
        return false;
    ledger = mapped;
    raw_directory = duplicate(directory);
    ledger->processes++;
    return true;
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION ||
        (param_value && param_value_size < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (param_value)
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

/* Without a recording, and for a second loader in the process, it hands back the table that it got. */
EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    static cl_icd_dispatch table;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = target_dispatch;
    if (ledger || !open_ledger())
        return CL_SUCCESS;
    *num_entries_ret = (cl_uint)smaller(num_entries, sizeof table / sizeof(void *));
    memcpy(&driver, target_dispatch, *num_entries_ret * sizeof(void *));
    table = driver;
    hook_events(&table);
    hook_flights(&table);
    hook_kernels(&table);
    hook_objects(&table);
    hook_programs(&table);
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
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
