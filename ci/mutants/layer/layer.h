/* An OpenCL layer that plants one fault in the driver below it. docs/architecture.md lists its keys.
 * The fault comes as JSON in $CLGAUGE_MUTANT: for each key of the mutant, a list of its lines. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <jansson.h>
#include <stdbool.h>

extern cl_icd_dispatch driver;

/* Line `index` under `key`; NULL if there is none. */
const char *plant_line(const char *key, size_t index);
/* What follows `word` in the first line under `key` that starts with it; NULL if none does. */
const char *plant_after(const char *key, const char *word);
/* Tells the runner that the fault took effect. True the first time in a run. */
bool plant_fired(void);

/* The program and kernel that the `when` conditions are held against, until the next. Either may be NULL. */
void trigger_note(cl_program program, cl_kernel kernel);
/* Crashes or hangs if that is the fault of this call. Otherwise returns the error to fail it with. */
cl_int trigger(const char *call, cl_uint query);
/* Whether this call is due for `action`, such as "short". */
bool triggers_action(const char *call, const char *action);

/* 0 if the layer knows no such query. */
cl_uint query_named(const char *name);

/* Each replaces some entries of the layer's table. */
void hook_calls(cl_icd_dispatch *table);
void hook_claims(cl_icd_dispatch *table);
void hook_sources(cl_icd_dispatch *table);
