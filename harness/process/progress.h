/* Progress and time left, on standard error: one changing line on a terminal, else a line now and then. There
 * is none where it would land among the output: in its pipe or file, or on the screen that its pipe leads to.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct progress {
    double started, shown_at;
    bool wanted, terminal, visible;
};

struct progress progress_start(void);
void progress_show(struct progress *progress, double share, size_t cells_done, size_t cell_count);
/* A line that stays. */
void progress_tell(struct progress *progress, const char *news);
/* Call before anything else is printed. */
void progress_clear(struct progress *progress);
