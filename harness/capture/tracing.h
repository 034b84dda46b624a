/* Runs a user's program under the layer. */
#pragma once

#include "harness/capture/recording.h"

/* The path of the layer's library, or NULL. The caller frees it. */
char *layer_find(struct error *error);
/* Whether the loader that this process has, and so most programs, takes layers. `*path` names it. */
bool loader_has_layers(const char **path);

/* Waits for the program, and for all its processes that use OpenCL. `*ending` is as from waitpid. Signals go
 * on to the program, and stay blocked afterwards. False if it could not be started. */
bool trace_program(struct recording *recording, const char *layer, char *const *command, int *ending,
                   struct error *error);
