#include "harness/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/opencl/opencl.h"
#include "harness/process/system.h"

enum { DEFAULT_TIMEOUT = 60, SMALL_KERNEL_TIMEOUT = 2 }; /* seconds */

static const char *const phase_names[] = {
    [PHASE_HOST] = "work on the host", [PHASE_SETUP] = "the driver's start-up",
    [PHASE_BUILD] = "the build",       [PHASE_TRANSFER] = "a transfer",
    [PHASE_LAUNCH] = "the launch",     [PHASE_RUNNING] = "the launch",
};

/* Earlier entries win, so the settings go before the inherited ones. */
static struct strings worker_environment(const char *vendors, const char *cache) {
    static const char *const uncached[] = {"POCL_KERNEL_CACHE=0", "CUDA_CACHE_DISABLE=1",
                                           "NEO_CACHE_PERSISTENT=0", "MESA_SHADER_CACHE_DISABLE=true",
                                           "AMD_COMGR_CACHE=0"};
    struct strings entries = {0};
    strings_adopt(&entries, format("OCL_ICD_VENDORS=%s/", vendors));
    for (size_t i = 0; cache && i < COUNT_OF(uncached); i++)
        strings_add(&entries, uncached[i]);
    if (cache)
        strings_adopt(&entries, format("POCL_CACHE_DIR=%s", cache));
    for (char **entry = environ; *entry; entry++)
        if (!starts_with(*entry, "OCL_ICD_FILENAMES=") && !starts_with(*entry, "OCL_ICD_VENDORS="))
            strings_add(&entries, *entry);
    strings_add(&entries, "OMP_WAIT_POLICY=passive"); /* spinning would starve a CPU device */
    strings_adopt(&entries, NULL);
    return entries;
}

/* Its own process group keeps Ctrl-C away from it and lets one signal reach a driver's children. */
static _Noreturn void become_worker(pid_t parent, int socket, int page, int log, char **environment) {
    static char name[] = "clgauge", argument[] = WORKER_ARGUMENT;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int sources[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), log, log, socket, page};
    for (int i = 0; i <= WORKER_PAGE; i++)
        sources[i] = fcntl(sources[i], F_DUPFD_CLOEXEC, WORKER_PAGE + 1);
    for (int i = 0; i <= WORKER_PAGE; i++)
        if (dup2(sources[i], i) < 0) /* out of descriptors: it would take an inherited file for its page */
            _exit(127);
    if (getppid() == parent)
        execve("/proc/self/exe", (char *[]){name, argument, NULL}, environment);
    _exit(127);
}

struct process *process_start(const char *vendors, const char *cache, struct error *error) {
    struct process *process = allocate(1, sizeof *process);
    int sockets[2] = {-1, -1}, page = memfd_create("clgauge-status", MFD_CLOEXEC);
    process->log = memfd_create("clgauge-log", MFD_CLOEXEC);
    process->status = MAP_FAILED;
    if (page >= 0 && process->log >= 0 && ftruncate(page, sizeof *process->status) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0)
        process->status = mmap(NULL, sizeof *process->status, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    process->channel.socket = sockets[0];
    process->looked_at = now();
    struct strings environment = worker_environment(vendors, cache);
    pid_t parent = getpid();
    process->pid = process->status == MAP_FAILED ? -1 : fork();
    if (process->pid == 0)
        become_worker(parent, sockets[1], page, process->log, environment.items);
    if (process->pid < 0)
        fail(error, "cannot start a worker process: %s", strerror(errno));
    strings_free(&environment);
    if (page >= 0)
        close(page);
    if (sockets[1] >= 0)
        close(sockets[1]);
    if (process->pid > 0)
        return process;
    process_stop(process);
    return NULL;
}

/* A driver's child may hold the socket open after the worker has died. */
static bool has_exited(const struct process *process) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

void processes_wait(struct process *const *processes, size_t count) {
    struct pollfd *sockets = allocate(count, sizeof *sockets);
    bool *exited = allocate(count, sizeof *exited);
    for (size_t i = 0; i < count; i++) {
        sockets[i] = (struct pollfd){.fd = processes[i]->channel.socket, .events = POLLIN};
        exited[i] = has_exited(processes[i]);
    }
    bool answered = poll(sockets, count, 50) >= 0;
    for (size_t i = 0; answered && i < count; i++)
        processes[i]->ended = sockets[i].revents ? !channel_fill(&processes[i]->channel) : exited[i];
    free(exited);
    free(sockets);
}

char *process_overdue(struct process *process, double timeout) {
    unsigned serial = process->status->serial;
    enum ocl_phase phase = (enum ocl_phase)process->status->phase;
    double time = now(), passed = time - process->looked_at;
    process->looked_at = time;
    if (serial != process->serial || phase == PHASE_HOST || phase > PHASE_RUNNING) {
        process->serial = serial;
        process->spent = 0;
        return NULL;
    }
    /* Time in which this process stood still (Ctrl-Z, a suspended machine) is no fault of the driver's.
     * Nor, under the default limits, is time that an overloaded host gave to others. */
    process->spent += (passed < 1 ? passed : 1) * (timeout > 0 ? 1 : host_share());
    double limit = phase == PHASE_RUNNING && process->status->small ? SMALL_KERNEL_TIMEOUT : DEFAULT_TIMEOUT;
    if (timeout > 0 && (phase != PHASE_SETUP || timeout > 10))
        limit = timeout;
    else if (timeout > 0) /* a short limit is meant for kernels, not for loading the driver */
        limit = 10;
    process->limit = limit;
    return process->spent > limit ? format("%s did not finish within %g s", phase_names[phase], limit) : NULL;
}

void process_kill(const struct process *process) {
    if (process->pid > 0) {
        kill(-process->pid, SIGKILL);
        kill(process->pid, SIGKILL);
    }
}

/* A process stuck in the kernel's driver may never end: then it is left to the system. */
static int reap(struct process *process) {
    process_kill(process);
    int status = SIGKILL;
    for (double start = now(); process->pid > 0 && now() - start < 10; usleep(500))
        if (waitpid(process->pid, &status, WNOHANG) != 0)
            break;
    process->pid = 0;
    return status;
}

char *process_cause_of_death(struct process *process) {
    int status = reap(process);
    const char *phase = phase_names[(unsigned)process->status->phase % COUNT_OF(phase_names)];
    if (WIFSIGNALED(status))
        return format("the worker died of signal %d (%s) during %s", WTERMSIG(status),
                      strsignal(WTERMSIG(status)), phase);
    return format("the worker exited with status %d during %s", WEXITSTATUS(status), phase);
}

char *process_output(const struct process *process) {
    char tail[1024];
    off_t size = lseek(process->log, 0, SEEK_END), most = sizeof tail;
    ssize_t count = pread(process->log, tail, sizeof tail, size > most ? size - most : 0);
    return format("%.*s", count > 0 ? (int)count : 0, tail);
}

void process_stop(struct process *process) {
    if (!process)
        return;
    reap(process);
    if (process->channel.socket >= 0)
        close(process->channel.socket);
    if (process->log >= 0)
        close(process->log);
    if (process->status != MAP_FAILED)
        munmap(process->status, sizeof *process->status);
    free(process->channel.received.data);
    free(process);
}
