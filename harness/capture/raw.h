/* What the layer leaves for `clgauge record`, in a directory that both remove as they go:
 *
 *   ledger          a struct ledger, which every process maps
 *   HASH.program    for each translation unit, its options and its text, each with a NUL after it
 *   N.launch        a struct raw_launch, its arguments, and the bytes of those that are passed by value
 *   N.I.before      the memory of argument I, unless none of it was set
 *   N.I.after       the same when the launch had finished
 *   HASH.data       another link to such memory, by which equal data is found */
#pragma once

#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define RAW_LEDGER "%s/ledger"
#define RAW_PROGRAM "%s/%016" PRIx64 ".program"
#define RAW_LAUNCH "%s/%" PRIu64 ".launch"
#define RAW_MEMORY "%s/%" PRIu64 ".%zu.%s"
#define RAW_DATA "%s/%016" PRIx64 "%016" PRIx64 ".data"

enum {
    LEDGER_KERNELS = 1 << 13,
    LEDGER_SHAPES = 1 << 16,
    LEDGER_FLIGHTS = 1 << 11,
    MOST_SHAPES = 100, /* of one kernel */
    /* So many launches that are not kept are on disk while they run, with so much data in all. */
    MOST_WATCHED = 128,
    MOST_WATCHED_BYTES = 64 << 20,
    MOST_RANGES = 32,
};

/* What became of a launch. */
enum fate {
    FATE_KEPT,
    FATE_ENOUGH, /* of its shape */
    FATE_UNWANTED,
    FATE_SHAPES,
    FATE_BUDGET,
    FATE_BINARY,
    FATE_IL,
    FATE_BUILT_IN,
    FATE_SVM,
    FATE_EXTENSION, /* an argument was set behind the loader's back */
    FATE_UNREADABLE,
    FATE_DISK,
    FATE_COUNT,
};

/* A slot of either table is free while its key is 0. */
struct ledger_kernel {
    _Atomic uint64_t key, first_launch, shapes, launches[FATE_COUNT];
    char name[128]; /* may be cut */
};

struct ledger_shape {
    _Atomic uint64_t key, kept, latest; /* the number of the latest that was kept */
};

/* A launch without its memory, as it differs from a kept one of its shape. */
struct raw_flight {
    uint64_t slot, model; /* the number of that one, or 0 */
    int process;
    size_t offset[3], value_bytes;
    char values[1024]; /* of the arguments that are passed by value, in order */
};

#define FLIGHT_CLAIMED UINT64_MAX

struct ledger_flight {
    _Atomic uint64_t number; /* 0 once the launch has finished */
    _Atomic bool has_failed;
    const void *thread, *queue; /* in its process */
    struct raw_flight about;
};

struct ledger {
    /* From `clgauge record`. */
    char clgauge[PATH_MAX];
    char sources[PATH_MAX];  /* the directory in which programs are found by the hashes of their binaries */
    char patterns[PATH_MAX]; /* each with a NUL after it, up to an empty one */
    uint64_t budget, per_shape;
    bool watch_all;

    _Atomic uint64_t processes, launches, bytes, watched, watched_bytes;
    _Atomic uint64_t running;        /* a launch that is on disk and has not finished, or 0 */
    _Atomic int running_process;     /* and who waits for it */
    _Atomic uint64_t unlisted;       /* launches of kernels that found no slot */
    _Atomic uint64_t host_functions; /* calls of clEnqueueNativeKernel */
    _Atomic bool has_command_buffers, has_saved_sources;
    struct ledger_kernel kernels[LEDGER_KERNELS];
    struct ledger_shape shapes[LEDGER_SHAPES];
    struct ledger_flight flights[LEDGER_FLIGHTS]; /* by the launch's number */
};

struct raw_range {
    size_t start, end;
};

/* The bytes that the program has set, or may have: in order, and with gaps between them. */
struct raw_ranges {
    size_t count;
    struct raw_range items[MOST_RANGES];
};

/* Kinds, formats and modes are OpenCL's constants. */
struct raw_memory {
    uint64_t root; /* the same for a buffer and its sub-buffers */
    size_t offset, size;
    bool is_read_only, is_closed; /* to kernels; to reads by the host */
    bool is_image;
    unsigned kind, order, channel_type;
    size_t region[3];
};

struct raw_sampler {
    unsigned normalized, addressing, filter;
};

/* The source's types have the last word: a value may have the bytes of a handle by chance. */
struct raw_argument {
    size_t size;
    size_t value; /* where its bytes are in the file; 0 for local memory and a null pointer */
    bool is_memory, is_sampler;
    struct raw_memory memory;
    struct raw_ranges set; /* counted from the start of the root */
    struct raw_sampler sampler;
};

struct raw_launch {
    uint8_t started; /* the queue sets it once the inputs are in their files */
    bool is_kept;    /* else it is here only until it has finished */
    bool finished, has_outputs;
    bool deferred; /* the layer could not wait for it, so it is not known to finish */
    uint64_t number, program, slot;
    uint64_t memory_of; /* the launch whose files hold its memory: itself, unless it is a suspect */
    char kernel[1024], device[512], extensions[8192];
    unsigned dimensions;
    size_t global[3], local[3], offset[3];
    size_t argument_count;
    struct raw_argument arguments[];
};
