#include "harness/process/system.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/temporary.h"

/* From the OpenMP specification. Declared here because gcc's omp.h and clang's tools do not mix. */
int omp_get_max_threads(void);

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int host_threads(void) {
    return omp_get_max_threads();
}

uint64_t host_memory(void) {
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    struct error ignored;
    char *container = read_file("/sys/fs/cgroup/memory.max", NULL, &ignored);
    uint64_t limit = container ? strtoull(container, NULL, 10) : 0;
    free(container);
    return limit && limit < bytes ? limit : bytes;
}

double host_share(void) {
    struct error ignored;
    char *load = read_file("/proc/loadavg", NULL, &ignored), *at = load; /* 0.5 0.4 0.3 RUNNABLE/ALL PID */
    double runnable = 0;
    for (int field = 0; load && field < 4; field++)
        runnable = strtod(at, &at);
    free(load);
    double room = (double)sysconf(_SC_NPROCESSORS_ONLN) + 2; /* the reader, and one thread of slack */
    return runnable > room ? room / runnable : 1;
}

char *host_name(void) {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return duplicate(name);
}

/* Not realpath, which fails once an upgrade has replaced the file: its directory is still the right one. */
char *program_path(void) {
    char path[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    return length > 0 ? format("%.*s", (int)length, path) : duplicate("./clgauge");
}

static volatile sig_atomic_t interruption;

static void on_interrupt(int number) {
    interruption = number;
}

void catch_interrupts(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaction(numbers[i], &action, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) /* nohup */
            sigaction(SIGHUP, &before, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a file over its size limit is a failed write like any other */
}

bool interrupted(void) {
    return interruption != 0;
}

/* The descriptor stays open: its lock tells other runs that the directory is in use. */
char *scratch_create(struct error *error) {
    const char *base = getenv("TMPDIR");
    base = base && *base ? base : "/tmp";
    temporary_sweep(base);
    char *directory;
    if (temporary_create(base, true, &directory) >= 0)
        return directory;
    fail(error, "cannot make a directory in %s: %s; set TMPDIR to a writable one", base, strerror(errno));
    free(directory);
    return NULL;
}

void scratch_remove(const char *directory) {
    temporary_remove(directory);
}

static void remove_own_marker(void) {
    char name[64];
    snprintf(name, sizeof name, "/__KMP_REGISTERED_LIB_%d_%d", (int)getpid(), (int)getuid());
    shm_unlink(name);
}

/* LLVM's OpenMP library makes this file as it starts and again after each fork, only to notice a second copy
 * of itself. It starts first here, so that its handler of a fork runs before ours. */
void remove_openmp_markers(void) {
    omp_get_max_threads();
    remove_own_marker();
    pthread_atfork(NULL, NULL, remove_own_marker);
}
