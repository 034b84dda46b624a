/* The arguments of each kernel, and which launches go to disk. All others must cost next to nothing. */
#include <fnmatch.h>
#include <string.h>

#include "harness/capture/layer/layer.h"

enum { MOST_PROBES = 64 };

struct traced_argument {
    enum fate fate; /* FATE_KEPT if it is known */
    size_t size;
    void *value;                  /* NULL for local memory and a null pointer */
    struct traced_memory *memory; /* during a launch */
};

struct traced_kernel {
    cl_kernel handle;
    cl_program program;
    char name[sizeof((struct raw_launch *)0)->kernel];
    bool reaches_svm; /* through pointers in its memory */
    /* From its first launch on. */
    struct ledger_kernel *slot;
    enum fate fate;
    uint64_t source;

    size_t argument_count;
    struct traced_argument arguments[];
};

static void *kernels;

static void set_value(struct traced_argument *argument, size_t size, const void *value) {
    if (!value || size != argument->size) {
        free(argument->value);
        argument->value = NULL;
    }
    if (value)
        argument->value = memcpy(argument->value ? argument->value : allocate(size, 1), value, size);
    argument->size = size;
}

/* A kernel's entry lasts until the driver uses its handle again. `original` is that of a clone, or NULL. */
static cl_kernel note_kernel(cl_kernel handle, cl_kernel original) {
    cl_uint count = 0;
    if (!handle)
        return NULL;
    driver.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    struct traced_kernel *kernel = allocate(1, sizeof *kernel + count * sizeof *kernel->arguments);
    kernel->handle = handle;
    kernel->argument_count = count;
    driver.clGetKernelInfo(handle, CL_KERNEL_PROGRAM, sizeof(cl_program), &kernel->program, NULL);
    driver.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof kernel->name - 1, kernel->name, NULL);

    pthread_mutex_lock(&objects_lock);
    const struct traced_kernel *model = table_find(&kernels, original);
    kernel->reaches_svm = model && model->reaches_svm;
    for (size_t i = 0; i < count; i++) {
        kernel->arguments[i].fate = model ? model->arguments[i].fate : FATE_EXTENSION;
        if (model)
            set_value(&kernel->arguments[i], model->arguments[i].size, model->arguments[i].value);
    }
    struct traced_kernel *stale = table_put(&kernels, kernel);
    pthread_mutex_unlock(&objects_lock);
    for (size_t i = 0; stale && i < stale->argument_count; i++)
        free(stale->arguments[i].value);
    free(stale);
    return handle;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
    return note_kernel(driver.clCreateKernel(program, name, status), NULL);
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *status) {
    return note_kernel(driver.clCloneKernel(original, status), original);
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *made, cl_uint *count) {
    cl_uint own_count = 0;
    count = count || !made ? count : &own_count;
    const cl_int status = driver.clCreateKernelsInProgram(program, room, made, count);
    for (cl_uint i = 0; status == CL_SUCCESS && made && i < *count; i++)
        note_kernel(made[i], NULL);
    return status;
}

static cl_int note_argument(cl_int status, cl_kernel handle, cl_uint index, enum fate fate, size_t size,
                            const void *value) {
    pthread_mutex_lock(&objects_lock);
    struct traced_kernel *kernel = table_find(&kernels, handle);
    if (status == CL_SUCCESS && kernel && index < kernel->argument_count) {
        kernel->arguments[index].fate = fate;
        set_value(&kernel->arguments[index], size, value);
    }
    pthread_mutex_unlock(&objects_lock);
    return status;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return note_argument(driver.clSetKernelArg(kernel, index, size, value), kernel, index, FATE_KEPT, size,
                         value);
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
    return note_argument(driver.clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index,
                         pointer ? FATE_SVM : FATE_KEPT, sizeof pointer, NULL);
}

static cl_int set_exec_info(cl_kernel handle, cl_kernel_exec_info what, size_t size, const void *value) {
    const cl_int status = driver.clSetKernelExecInfo(handle, what, size, value);
    pthread_mutex_lock(&objects_lock);
    struct traced_kernel *kernel = table_find(&kernels, handle);
    if (status == CL_SUCCESS && kernel && what == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        kernel->reaches_svm = size > 0;
    pthread_mutex_unlock(&objects_lock);
    return status;
}

/* The slot with this key in a table of the ledger, whose slots start with their keys. Without `may_add`, or
 * without room, it may be NULL. */
static void *slot_of(void *table, size_t count, size_t size, uint64_t key, bool may_add, bool *is_new) {
    key |= UINT64_C(1) << 63;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        _Atomic uint64_t *slot = (void *)((char *)table + (key + probe) % count * size);
        uint64_t found = *slot;
        *is_new = !found && may_add && atomic_compare_exchange_strong(slot, &found, key);
        if (*is_new || found == key)
            return (void *)slot;
        if (!found)
            break;
    }
    return NULL;
}

static bool is_wanted(const char *name) {
    for (const char *pattern = ledger->patterns; *pattern; pattern += strlen(pattern) + 1)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return !*ledger->patterns;
}

static void enter_kernel(struct traced_kernel *kernel, uint64_t launch) {
    kernel->fate = source_of_program(kernel->program, &kernel->source);
    kernel->fate = is_wanted(kernel->name) ? kernel->fate : FATE_UNWANTED;
    bool is_new;
    kernel->slot =
        slot_of(ledger->kernels, LEDGER_KERNELS, sizeof *ledger->kernels,
                XXH3_64bits_withSeed(kernel->name, strlen(kernel->name), kernel->source), true, &is_new);
    if (!is_new)
        return;
    memcpy(kernel->slot->name, kernel->name, sizeof kernel->slot->name - 1);
    kernel->slot->first_launch = launch;
}

static const void *as_handle(const struct traced_argument *argument) {
    return argument->value && argument->size == sizeof(void *) ? *(void **)argument->value : NULL;
}

/* One launch while the layer decides about it. */
struct decision {
    uint64_t number;
    enum fate fate;
    struct ledger_kernel *slot;
    struct ledger_shape *shape; /* if it took one of that shape's places */
    struct raw_launch *raw;     /* if it goes to disk */
    size_t raw_size;
    struct raw_flight flight; /* if it does not */
};

static void copy_sizes(size_t to[3], const size_t *from, cl_uint dimensions) {
    for (cl_uint d = 0; from && d < dimensions; d++)
        to[d] = from[d];
}

/* Of the sizes of the range and of all memory, and of which arguments share memory. */
static uint64_t shape_key(const struct traced_kernel *kernel, const struct enqueuing *call) {
    size_t sizes[6] = {0};
    copy_sizes(sizes, call->global, call->dimensions);
    copy_sizes(sizes + 3, call->local, call->dimensions);
    uint64_t key = XXH3_64bits_withSeed(sizes, sizeof sizes, kernel->slot->key);
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const struct traced_memory *memory = kernel->arguments[i].memory;
        size_t first = 0;
        while (memory && kernel->arguments[first].memory != memory)
            first++;
        const size_t words[] = {memory ? memory->about.size : kernel->arguments[i].size, first,
                                memory ? memory->about.order << 16 | memory->about.channel_type
                                       : 1 + (kernel->arguments[i].value != NULL)};
        key = XXH3_64bits_withSeed(words, sizeof words, key);
    }
    return key;
}

static enum fate take_place(const struct traced_kernel *kernel, const struct enqueuing *call,
                            struct decision *decision) {
    bool is_new;
    struct ledger_shape *shape =
        slot_of(ledger->shapes, LEDGER_SHAPES, sizeof *ledger->shapes, shape_key(kernel, call),
                kernel->slot->shapes < MOST_SHAPES, &is_new);
    if (!shape)
        return FATE_SHAPES;
    kernel->slot->shapes += is_new;
    decision->flight.model = shape->latest;
    for (uint64_t kept = shape->kept; kept < ledger->per_shape;) {
        if (atomic_compare_exchange_weak(&shape->kept, &kept, kept + 1)) {
            decision->shape = shape;
            return FATE_KEPT;
        }
    }
    return FATE_ENOUGH;
}

static bool is_watched(uint64_t bytes) {
    const bool has_room =
        ledger->watched < MOST_WATCHED && ledger->watched_bytes + bytes <= MOST_WATCHED_BYTES;
    if (!(has_room || ledger->watch_all) || !may_wait())
        return false;
    ledger->watched++;
    ledger->watched_bytes += bytes;
    return true;
}

static void describe_argument(const struct traced_argument *argument, struct raw_argument *raw) {
    const struct raw_sampler *sampler = sampler_find(as_handle(argument));
    raw->size = argument->size;
    raw->is_sampler = sampler != NULL;
    raw->is_memory = argument->memory != NULL;
    if (sampler)
        raw->sampler = *sampler;
    if (!argument->memory)
        return;
    raw->memory = argument->memory->about;
    raw->set = argument->memory->root->set;
}

static void mark_arguments(const struct traced_kernel *kernel) {
    for (size_t i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].memory)
            memory_mark(kernel->arguments[i].memory, 0, SIZE_MAX);
}

/* A command that is enqueued later may run sooner while a user event is open, so then all counts as set. */
static struct raw_launch *describe(const struct traced_kernel *kernel, const struct enqueuing *call,
                                   size_t *size) {
    size_t end = *size = sizeof(struct raw_launch) + kernel->argument_count * sizeof(struct raw_argument);
    for (size_t i = 0; i < kernel->argument_count; i++)
        *size += kernel->arguments[i].value ? kernel->arguments[i].size : 0;
    struct raw_launch *launch = allocate(1, *size);
    launch->deferred = !may_wait();
    if (launch->deferred || ledger->has_command_buffers)
        mark_arguments(kernel);
    launch->program = kernel->source;
    launch->slot = (uint64_t)(kernel->slot - ledger->kernels);
    memcpy(launch->kernel, kernel->name, sizeof launch->kernel);
    launch->dimensions = call->dimensions;
    copy_sizes(launch->global, call->global, call->dimensions);
    copy_sizes(launch->local, call->local, call->dimensions);
    copy_sizes(launch->offset, call->offset, call->dimensions);
    launch->argument_count = kernel->argument_count;
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const struct traced_argument *argument = &kernel->arguments[i];
        describe_argument(argument, &launch->arguments[i]);
        if (!argument->value)
            continue;
        memcpy((char *)launch + (launch->arguments[i].value = end), argument->value, argument->size);
        end += argument->size;
    }
    return launch;
}

static void describe_flight(const struct traced_kernel *kernel, const struct enqueuing *call,
                            struct raw_flight *flight) {
    flight->slot = (uint64_t)(kernel->slot - ledger->kernels);
    copy_sizes(flight->offset, call->offset, call->dimensions);
    for (const struct traced_argument *a = kernel->arguments; a < kernel->arguments + kernel->argument_count;
         a++) {
        if (!a->value || a->memory)
            continue;
        if (flight->value_bytes + a->size > sizeof flight->values) {
            flight->model = 0;
            return;
        }
        memcpy(flight->values + flight->value_bytes, a->value, a->size);
        flight->value_bytes += a->size;
    }
}

static void decide(struct traced_kernel *kernel, const struct enqueuing *call, struct decision *decision) {
    uint64_t bytes = 0;
    decision->fate = kernel->fate == FATE_KEPT && kernel->reaches_svm ? FATE_SVM : kernel->fate;
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const struct traced_argument *argument = &kernel->arguments[i];
        bytes += argument->memory ? argument->memory->about.size : 0;
        decision->fate = decision->fate == FATE_KEPT ? argument->fate : decision->fate;
    }
    if (decision->fate != FATE_KEPT)
        return;
    decision->fate = take_place(kernel, call, decision);
    if (decision->fate == FATE_KEPT && ledger->bytes + 2 * bytes > ledger->budget)
        decision->fate = FATE_BUDGET;
    if (decision->fate == FATE_KEPT || is_watched(bytes)) {
        decision->raw = describe(kernel, call, &decision->raw_size);
        decision->raw->number = decision->raw->memory_of = decision->number;
    }
}

/* Nothing here knows what a kernel writes, so all its memory counts as set afterwards. */
static struct decision consider(const struct enqueuing *call) {
    struct decision decision = {.number = ++ledger->launches};
    pthread_mutex_lock(&objects_lock);
    struct traced_kernel *kernel = table_find(&kernels, call->kernel);
    if (kernel && !kernel->slot)
        enter_kernel(kernel, decision.number);
    for (size_t i = 0; kernel && i < kernel->argument_count; i++) {
        const void *handle = as_handle(&kernel->arguments[i]);
        kernel->arguments[i].memory = handle ? memory_find(handle) : NULL;
    }
    if (kernel && (decision.slot = kernel->slot)) {
        decide(kernel, call, &decision);
        describe_flight(kernel, call, &decision.flight);
    }
    if (kernel)
        mark_arguments(kernel);
    pthread_mutex_unlock(&objects_lock);
    return decision;
}

static bool has_work(const struct enqueuing *call) {
    bool has = call->global && call->dimensions >= 1 && call->dimensions <= 3;
    for (cl_uint d = 0; has && d < call->dimensions; d++)
        has = call->global[d] > 0;
    return has;
}

/* A launch is counted before it is made, which may be the end of the process. */
static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                      const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                      cl_event *event) {
    const struct enqueuing call = {queue, kernel,     dimensions, offset, global,
                                   local, wait_count, waits,      event};
    if (!has_work(&call))
        return enqueue_plainly(&call);
    struct decision decision = consider(&call);
    _Atomic uint64_t *count = decision.slot ? &decision.slot->launches[decision.fate] : &ledger->unlisted;
    const bool is_kept = decision.raw && decision.fate == FATE_KEPT;
    cl_int status;
    ++*count;
    if (!decision.raw ||
        !enqueue_on_disk(&call, decision.raw, decision.raw_size, is_kept, &status, &decision.fate)) {
        if (is_kept) {
            --*count;
            ++*(count = &decision.slot->launches[decision.fate]);
        }
        status = decision.slot ? enqueue_in_flight(&call, decision.number, &decision.flight)
                               : enqueue_plainly(&call);
    } else if (is_kept && status == CL_SUCCESS) {
        decision.shape->latest = decision.number;
    }
    *count -= status != CL_SUCCESS;
    if (decision.shape && status != CL_SUCCESS)
        decision.shape->kept--;
    free(decision.raw);
    return status;
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
    const size_t one = 1;
    return enqueue(queue, kernel, 1, NULL, &one, &one, wait_count, waits, event);
}

void hook_kernels(cl_icd_dispatch *table) {
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_svm_argument;
    table->clSetKernelExecInfo = set_exec_info;
    table->clEnqueueNDRangeKernel = enqueue;
    table->clEnqueueTask = enqueue_task;
}
