#include "harness/capture/tracing.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/process/system.h"

#define LAYER "libclgauge-record.so"

enum { PATIENCE = 2, START_UP = 5 }; /* seconds */

char *layer_find(struct error *error) {
    char *directory = program_path();
    *strrchr(directory, '/') = '\0';
    char *beside = format("%s/" LAYER, directory), *installed = format("%s/../lib/clgauge/" LAYER, directory);
    char *path = realpath(access(beside, R_OK) == 0 ? beside : installed, NULL);
    if (!path)
        fail(error, "there is no " LAYER " in %s or in ../lib/clgauge from there; install clgauge again",
             directory);
    if (path && strchr(path, ':')) {
        fail(error, "a loader cannot take the layer %s, whose path has a colon", path);
        free(path);
        path = NULL;
    }
    free(installed);
    free(beside);
    free(directory);
    return path;
}

/* No call tells it, but the variable's name stands in the library's text. */
bool loader_has_layers(const char **path) {
    Dl_info loaded = {.dli_fname = "libOpenCL.so.1"};
    struct error ignored;
    size_t size = 0;
    dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loaded);
    char *bytes = read_file(*path = loaded.dli_fname, &size, &ignored);
    const bool has = !bytes || memmem(bytes, size, "OPENCL_LAYERS", strlen("OPENCL_LAYERS"));
    free(bytes);
    return has;
}

/* The last layer is nearest to the program. Caches are off where a variable can do that, since one that was
 * filled before the first recording holds binaries of which the layer has not seen the source. */
static void set_environment(const struct recording *recording, const char *layer) {
    const char *others = getenv("OPENCL_LAYERS");
    char *layers = others && *others ? format("%s:%s", others, layer) : duplicate(layer);
    setenv("OPENCL_LAYERS", layers, true);
    setenv("CLGAUGE_RECORDING", recording->raw_directory, true);
    setenv("PYOPENCL_NO_CACHE", "1", true);
    setenv("OPENCV_OPENCL_CACHE_ENABLE", "0", true);
    unsetenv("CLFFT_CACHE_PATH");
    free(layers);
}

/* The pipe carries the error of exec. A program that hangs must not outlive a kill -9 of clgauge. */
static pid_t start(const struct recording *recording, const char *layer, char *const *command,
                   const sigset_t *mask) {
    int ends[2], cause = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    const pid_t child = fork();
    if (child == 0) {
        set_environment(recording, layer);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(command[0], command);
        _exit(write(ends[1], &errno, sizeof errno) > 0);
    }
    cause = child < 0 ? errno : 0;
    close(ends[1]);
    if (read(ends[0], &cause, sizeof cause) > 0)
        waitpid(child, NULL, 0);
    close(ends[0]);
    errno = cause;
    return cause ? -1 : child;
}

struct vigil {
    struct recording *recording;
    pid_t child; /* 0 once it has ended */
    uint64_t running, written;
    double running_since, signalled_at; /* 0 before any signal */
    double in_use_at;                   /* when the program, or a process under the layer, was last seen */
};

/* A launch that goes on and on becomes a case file at once, since clgauge may be killed with the program. A
 * program that waits for a kernel may be deaf to signals, as Python is, so it is killed for one. */
static void watch_running(struct vigil *vigil) {
    const struct ledger *ledger = vigil->recording->ledger;
    struct suspect suspects[MOST_SUSPECTS];
    uint64_t running = ledger->running;
    pid_t process = ledger->running_process;
    if (!running && suspects_find(ledger, true, suspects)) {
        running = suspects->number;
        process = suspects->about.process;
    }
    if (running != vigil->running)
        vigil->running_since = now();
    vigil->running = running;
    if (!running || now() - vigil->running_since < PATIENCE)
        return;
    if (vigil->written != running)
        recording_write(vigil->recording, vigil->written = running);
    if (vigil->signalled_at > vigil->running_since && now() - vigil->signalled_at > PATIENCE && process > 0 &&
        getsid(process) == getsid(0))
        kill(process, SIGKILL);
}

/* Each process under the layer holds a lock on the ledger. After a signal they get little time. Any other
 * that the program leaves behind may be about to use OpenCL, or may be a daemon that never ends. */
static bool has_ended(struct vigil *vigil, int *ending) {
    const int ledger_file = vigil->recording->ledger_file;
    pid_t ended;
    for (int status; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (ended == vigil->child) {
            *ending = status;
            vigil->child = 0;
        }
    }
    vigil->recording->has_stragglers = ended == 0;
    const bool is_in_use =
        vigil->child || (flock(ledger_file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK);
    flock(ledger_file, LOCK_UN);
    if (is_in_use)
        vigil->in_use_at = now();
    if (!vigil->child && vigil->signalled_at > 0)
        return !is_in_use || now() - vigil->signalled_at > 2 * PATIENCE + 1;
    return !is_in_use && (ended < 0 || now() - vigil->in_use_at > START_UP);
}

bool trace_program(struct recording *recording, const char *layer, char *const *command, int *ending,
                   struct error *error) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    sigset_t awaited, before;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&awaited, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &awaited, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct vigil vigil = {recording, .in_use_at = now(), .child = start(recording, layer, command, &before)};
    if (vigil.child < 0)
        return fail(error, "cannot run %s: %s", command[0], strerror(errno));
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    while (!has_ended(&vigil, ending)) {
        siginfo_t info;
        const int number = sigtimedwait(&awaited, &info, &(struct timespec){.tv_nsec = 100000000});
        watch_running(&vigil);
        if (number <= 0 || number == SIGCHLD)
            continue;
        if (vigil.child && info.si_code != SI_KERNEL) /* the terminal's reach the program by themselves */
            kill(vigil.child, number);
        if (number != SIGUSR1 && number != SIGUSR2)
            vigil.signalled_at = now();
    }
    recording->has_succeeded = *ending == 0;
    return true;
}
