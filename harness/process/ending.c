#include "harness/process/ending.h"

#include <sys/wait.h>
#include <unistd.h>

#include "harness/process/system.h"

enum { MOST_WAIT = 10 }; /* seconds: releasing a GPU context takes a while */

bool process_await_exit(const struct process *process, int *signal_number) {
    siginfo_t info = {0};
    for (double start = now(); !info.si_pid && now() - start < MOST_WAIT; usleep(1000))
        if (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
            break;
    *signal_number = info.si_code == CLD_EXITED ? 0 : info.si_status;
    return info.si_pid != 0;
}
