/* The OpenCL layer behind `clgauge record`. It lives in other people's processes, beside their drivers, so it
 * needs no library but libc, prints nothing, and passes on every call whatever goes wrong here. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/capture/raw.h"

extern cl_icd_dispatch driver;
extern struct ledger *ledger;
extern const char *raw_directory;

/* Guards the tables of objects. A driver's threads take it in callbacks, so no driver is called under it. */
extern pthread_mutex_t objects_lock;
/* A table starts as NULL, and its entries start with their handles. */
void *table_find(void *const *table, const void *handle);
/* Returns the entry that had the handle before, for the caller to free; or NULL. */
void *table_put(void **table, void *entry);
void table_remove(void **table, const void *entry);

/* Takes so many bytes of the disk budget, unless they do not fit. */
bool budget_take(uint64_t bytes);
/* A new file as memory, with its room on the disk secured. NULL on failure. */
void *map_new_file(const char *path, size_t size);

/* Each replaces some entries of the layer's table. */
void hook_events(cl_icd_dispatch *table);
void hook_flights(cl_icd_dispatch *table);
void hook_kernels(cl_icd_dispatch *table);
void hook_objects(cl_icd_dispatch *table);
void hook_programs(cl_icd_dispatch *table);

/* False where waiting for a queue could wait for this very thread. */
bool may_wait(void);

struct traced_memory {
    cl_mem handle;
    struct traced_memory *root; /* itself, unless it is a sub-buffer */
    struct raw_memory about;
    struct raw_ranges set; /* of a root */
};

/* These want the lock held. A handle may be any bytes. */
struct traced_memory *memory_find(const void *handle);
const struct raw_sampler *sampler_find(const void *handle);
void memory_mark(struct traced_memory *memory, size_t start, size_t size);
/* FATE_KEPT, with the hash that names its file; or why it has no source. */
enum fate source_of_program(cl_program handle, uint64_t *hash);

/* The arguments of clEnqueueNDRangeKernel. */
struct enqueuing {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
};

cl_int enqueue_plainly(const struct enqueuing *call);
/* Makes the call with the launch in the ledger until it has finished. */
cl_int enqueue_in_flight(const struct enqueuing *call, uint64_t number, const struct raw_flight *about);
/* Makes the call with the launch on disk. `launch` is the whole file, of `size` bytes. Unless it is `kept`,
 * it is removed when the kernel has finished. False, with `*fate`, if the call is still to be made. */
bool enqueue_on_disk(const struct enqueuing *call, struct raw_launch *launch, size_t size, bool kept,
                     cl_int *status, enum fate *fate);
