/* Work in a copy of this process, so that a crash or an endless loop costs nothing else. */
#pragma once

#include <stddef.h>

enum ending { ENDING_DONE, ENDING_OUT_OF_TIME, ENDING_CRASH };

struct work_apart {
    void (*run)(const void *context, void *result);
    const void *context;
    void *result; /* comes back as `run` left it, however it ends */
    size_t result_size;
    double cpu_seconds;
    const char *log; /* the file that takes its standard error */
};

/* The copy has only the calling thread, so no driver with threads of its own may be loaded. */
enum ending run_apart(struct work_apart work);
/* CPU seconds of this process, and of the copies that have ended. */
double cpu_seconds_used(void);
