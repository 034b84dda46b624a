#include "harness/process/telemetry.h"

#include <dlfcn.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/process/system.h"

/* The number after `label` in a file. */
static bool read_number(const char *path, const char *label, uint64_t *number) {
    struct error ignored;
    char *text = read_file(path, NULL, &ignored), *at = text ? strstr(text, label) : NULL, *end = NULL;
    uint64_t value = at ? strtoull(at + strlen(label), &end, 10) : 0;
    bool found = at && end != at + strlen(label);
    if (found)
        *number = value;
    free(text);
    return found;
}

uint64_t host_free_memory(void) {
    uint64_t limit = host_memory(), kibibytes = limit >> 10, used = 0, cached = 0;
    read_number("/proc/meminfo", "MemAvailable:", &kibibytes);
    if (read_number("/sys/fs/cgroup/memory.max", "", &limit)) {
        read_number("/sys/fs/cgroup/memory.current", "", &used);
        read_number("/sys/fs/cgroup/memory.stat", "\ninactive_file", &cached);
    } else if (read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", &limit)) {
        read_number("/sys/fs/cgroup/memory/memory.usage_in_bytes", "", &used);
        read_number("/sys/fs/cgroup/memory/memory.stat", "\ntotal_inactive_file", &cached);
    }
    return smaller(kibibytes << 10, limit - smaller(limit, used - smaller(used, cached)));
}

/* `pool` is vram, the card's own memory, or gtt, the part of the host's that the card may use. */
static bool read_pool(const char *directory, const char *pool, uint64_t *total, uint64_t *unused) {
    char *total_path = format("%s/mem_info_%s_total", directory, pool),
         *used_path = format("%s/mem_info_%s_used", directory, pool);
    uint64_t used = 0;
    bool known = read_number(total_path, "", total) && read_number(used_path, "", &used);
    *unused = *total - smaller(*total, used);
    free(total_path);
    free(used_path);
    return known;
}

/* On an APU, vram is only what the firmware has set aside, often 512 MiB. A driver that offers more than
 * that puts its buffers in gtt. Not every driver can fill both pools, so they are not added. */
struct telemetry amdgpu_telemetry(const char *directory, uint64_t global_memory, uint64_t host_free) {
    struct telemetry telemetry = {0};
    uint64_t vram = 0, gtt = 0, gtt_free = 0;
    telemetry.knows_free = read_pool(directory, "vram", &vram, &telemetry.free_memory);
    if (global_memory > vram && read_pool(directory, "gtt", &gtt, &gtt_free))
        telemetry.free_memory = larger(telemetry.free_memory, smaller(gtt_free, host_free));
    return telemetry;
}

/* NVML's functions return 0 for success. */
static struct nvml {
    bool tried, ready;
    int (*init)(void);
    int (*by_uuid)(const char *uuid, void **card);
    int (*by_pci)(const char *address, void **card);
    int (*memory)(void *card, unsigned long long total_free_used[3]);
    int (*ecc_errors)(void *card, int uncorrected, int over_lifetime, unsigned long long *count);
} nvml;

static bool bind_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load_nvml(void) {
    void *library = nvml.tried ? NULL : dlopen("libnvidia-ml.so.1", RTLD_NOW);
    nvml.tried = true;
    if (library)
        nvml.ready = bind_function(library, "nvmlInit_v2", &nvml.init) &&
                     bind_function(library, "nvmlDeviceGetHandleByUUID", &nvml.by_uuid) &&
                     bind_function(library, "nvmlDeviceGetHandleByPciBusId_v2", &nvml.by_pci) &&
                     bind_function(library, "nvmlDeviceGetMemoryInfo", &nvml.memory) &&
                     bind_function(library, "nvmlDeviceGetTotalEccErrors", &nvml.ecc_errors) &&
                     nvml.init() == 0;
    return nvml.ready;
}

static void ask_nvml(const struct device *device, struct telemetry *telemetry) {
    void *card = NULL;
    char *uuid = format("GPU-%s", device->uuid);
    bool found = load_nvml() && (nvml.by_uuid(uuid, &card) == 0 || nvml.by_pci(device->pci, &card) == 0);
    free(uuid);
    if (!found)
        return;
    unsigned long long memory[3] = {0}, corrected = 0, uncorrected = 0;
    telemetry->knows_free = nvml.memory(card, memory) == 0;
    telemetry->free_memory = memory[1];
    telemetry->knows_ecc =
        nvml.ecc_errors(card, 0, 0, &corrected) == 0 && nvml.ecc_errors(card, 1, 0, &uncorrected) == 0;
    telemetry->corrected = corrected;
    telemetry->uncorrected = uncorrected;
}

struct telemetry device_telemetry(const struct device *device) {
    struct telemetry telemetry = {0};
    if (device_has_extension(device, "cl_nv_device_attribute_query")) {
        ask_nvml(device, &telemetry);
    } else if (*device->pci) {
        char *directory = format("/sys/bus/pci/devices/%s", device->pci);
        telemetry = amdgpu_telemetry(directory, device->global_memory, host_free_memory());
        free(directory);
    }
    return telemetry;
}
