#include "harness/process/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/process/system.h"

/* The first cells are mostly builds: an estimate from them alone is hours too long. */
static const double LEAST_SHARE = 0.02;

static bool would_mix(void) {
    struct stat out, err;
    if (isatty(STDOUT_FILENO) || fstat(STDOUT_FILENO, &out) != 0 || fstat(STDERR_FILENO, &err) != 0)
        return false;
    return isatty(STDERR_FILENO) ? S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode)
                                 : out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

struct progress progress_start(void) {
    const char *terminal = getenv("TERM");
    double time = now();
    return (struct progress){.started = time,
                             .shown_at = time,
                             .wanted = !would_mix(),
                             .terminal =
                                 isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0)};
}

static char *duration_text(double seconds) {
    if (seconds < 90)
        return format("%.0f s", seconds);
    return seconds < 5400 ? format("%.0f min", seconds / 60) : format("%.1f h", seconds / 3600);
}

void progress_show(struct progress *progress, double share, size_t cells_done, size_t cell_count) {
    double time = now(), spent = time - progress->started;
    if (!progress->wanted || spent < 1 || time - progress->shown_at < (progress->terminal ? 0.25 : 15))
        return;
    progress->shown_at = time;
    char *so_far = duration_text(spent),
         *left = share > LEAST_SHARE && spent > 3 ? duration_text(spent * (1 - share) / share) : NULL;
    fprintf(stderr, "%s%3.0f%%  %zu%s%.0zu cells, %s so far%s%s%s%s", progress->terminal ? "\r" : "",
            100 * share, cells_done, cell_count ? " of " : "", cell_count, so_far, left ? ", about " : "",
            left ? left : "", left ? " left" : "", progress->terminal ? "\033[K" : "\n");
    progress->visible = progress->terminal;
    free(so_far);
    free(left);
}

void progress_tell(struct progress *progress, const char *news) {
    progress_clear(progress);
    if (progress->wanted)
        fprintf(stderr, "%s\n", news);
}

void progress_clear(struct progress *progress) {
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}
