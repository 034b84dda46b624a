#include "harness/process/apart.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WALL_TIME_FACTOR = 50 }; /* for work that blocks, and so uses no CPU time */

static _Noreturn void become_copy(const struct work_apart *work, void *result) {
    const double whole = floor(work->cpu_seconds);
    const struct itimerval limit = {.it_value = {(time_t)whole, (long)(1e6 * (work->cpu_seconds - whole))}};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPROF, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_PROF, &limit, NULL);
    alarm(WALL_TIME_FACTOR * (unsigned)(whole + 1));
    if (dup2(open(work->log, O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO) < 0)
        _exit(1);
    work->run(work->context, result);
    _exit(0);
}

enum ending run_apart(struct work_apart work) {
    void *shared = mmap(NULL, work.result_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return ENDING_CRASH;
    const pid_t copy = fork();
    if (copy == 0)
        become_copy(&work, shared);
    int status = SIGKILL;
    while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR)
        continue;
    memcpy(work.result, shared, work.result_size);
    munmap(shared, work.result_size);
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM))
        return ENDING_OUT_OF_TIME;
    return status == 0 ? ENDING_DONE : ENDING_CRASH;
}

static double seconds_of(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

double cpu_seconds_used(void) {
    return seconds_of(RUSAGE_SELF) + seconds_of(RUSAGE_CHILDREN);
}
