/* Runs a compiler's program on some bytes. It starts afresh and without the user's environment, whose
 * LD_PRELOAD may hold a driver. So it shares no LLVM with a driver that this process has loaded. */
#pragma once

#include <stddef.h>

enum { TOOL_MISSING = 127, TOOL_KILLED = -1 };

struct tool_result {
    int status;         /* its exit status, or one of the above */
    char *output, *log; /* standard output and error, each with a NUL after it; the caller frees them */
    size_t size;        /* of the output */
};

/* `command` starts with a path and ends in NULL. `setting` is its whole environment: NAME=VALUE, or NULL.
 * Several threads may call this at once. */
struct tool_result tool_run(char *const *command, char *setting, const void *input, size_t size);
