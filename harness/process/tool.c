#include "harness/process/tool.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

/* No deadline of a worker's covers work on the host. */
static const struct rlimit most_seconds = {120, 120};

/* Its status, with `files` as its standard input, output and error. */
static int run_command(char *const *command, char *setting, const int files[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, files[i], i);
    pid_t child;
    int status = -1;
    const int failure = posix_spawn(&child, command[0], &actions, NULL, command, (char *[]){setting, NULL});
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return failure == ENOENT ? TOOL_MISSING : TOOL_KILLED;
    prlimit(child, RLIMIT_CPU, &most_seconds, NULL);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : TOOL_KILLED;
}

static char *contents_of(int file, size_t *size) {
    const off_t end = lseek(file, 0, SEEK_END);
    *size = end > 0 ? (size_t)end : 0;
    char *bytes = allocate(*size + 1, 1);
    *size = pread(file, bytes, *size, 0) < 0 ? 0 : *size;
    return bytes;
}

struct tool_result tool_run(char *const *command, char *setting, const void *input, size_t size) {
    int files[3];
    for (int i = 0; i < 3; i++)
        files[i] = memfd_create("clgauge-tool", MFD_CLOEXEC);
    struct tool_result result = {.status = TOOL_KILLED};
    if (files[1] < 0 || files[2] < 0 || pwrite(files[0], input, size, 0) != (ssize_t)size) {
        result.log = format("error: cannot hand over the input: %s", strerror(errno));
    } else {
        result.status = run_command(command, setting, files);
        result.log = contents_of(files[2], &(size_t){0});
    }
    result.output = contents_of(files[1], &result.size);
    for (int i = 0; i < 3; i++)
        close(files[i]);
    return result;
}
