/* A job as the worker sees it. Every kind of job runs through this interface. */
#pragma once

#include "harness/opencl/opencl.h"
#include "harness/plan/plan.h"
#include "harness/plan/request.h"
#include "harness/record/device.h"
#include "harness/record/record.h"

struct task {
    struct ocl *ocl;
    struct device device;
    struct settings settings;
    const json_t *spec;
    const struct cell *cells; /* any subset of the planned ones, in their order */
    size_t cell_count;
    int threads; /* how many the host's share of the work may use */
    struct channel *channel;
    struct worker_status *status;
};

struct job_kind {
    const char *name;
    /* Reports every cell once. It may return early when task_failed: the parent then finds the guilty
     * cell, and runs the others in a fresh worker. */
    void (*run)(struct task *task);
    /* Its launches take milliseconds, so by default one that takes seconds counts as hung. */
    bool small_kernels;
};

void job_kind_register(const struct job_kind *kind);

#define REGISTER_JOB_KIND(kind)                                                                              \
    __attribute__((constructor)) static void register_##kind(void) {                                         \
        job_kind_register(&(kind));                                                                          \
    }

/* The worker's main function. */
int worker_serve(void);

/* Whether an OpenCL call has failed. */
bool task_failed(const struct task *task);
/* Names the cell that the calls from here on are for: a crash, hang or error is its fault. */
void task_blame(struct task *task, size_t cell);
/* Adds a suspect, for work that several cells share. */
void task_blame_also(struct task *task, size_t cell);
/* The share of the job that is done, where the number of reported cells would not tell. */
void task_progress(struct task *task, double share);

/* Reports a cell, and frees `record`, whose key need not be set. Does nothing more once task_failed, since
 * the result may rest on the failed call. */
void task_record(struct task *task, size_t cell, struct record *record);
/* The same for a record that has only these two. `reason` may be NULL. */
void task_verdict(struct task *task, size_t cell, enum verdict verdict, const char *reason);
/* Reports a build-error, with the log's first error as the reason; or a skip, for an offline_failure. */
void task_report_build_error(struct task *task, size_t cell, const char *log);
/* Passes `message`, which is taken over, to the listener of whoever planned the job. */
void task_send(struct task *task, json_t *message);

/* The source of a program of the suite: prelude.cl, then `defines`, then a file of kernels/. If a file
 * cannot be read, the source is an #error that says so. */
char *kernel_source(const char *defines, const char *file);
/* Appends a file of kernels/ in the same way, keeping its line numbers. */
void add_kernel_file(struct text *source, const char *file);
/* The build options for a flag set: without contract-off, and under unsafe math with
 * the device's newest -cl-std, unless the set names one. */
char *build_options(const struct device *device, const char *flag_set);
/* Builds with these very options, through SPIR-V if they have the word spirv. See ocl_build. */
struct ocl_program *task_compile(struct task *task, const char *source, const char *options, char **log);
/* From the log of a failed build: why the program never reached the driver; NULL if it did. */
const char *offline_failure(const char *log);
/* The same as task_compile under a flag set, with the pragma if the set has contract-off. */
struct ocl_program *task_build(struct task *task, const char *source, const char *flag_set, char **log);
