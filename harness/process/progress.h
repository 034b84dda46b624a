/* Progress and time left, on standard error: one changing line on a terminal, else a line now and then. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct progress {
    double started, shown_at;
    bool terminal, visible;
};

struct progress progress_start(void);
void progress_show(struct progress *progress, double share, size_t cells_done, size_t cell_count);
/* Call before anything else is printed. */
void progress_clear(struct progress *progress);
