#include "harness/stress/evidence.h"

#include <signal.h>
#include <string.h>

#include "harness/base/memory.h"

void evidence_add(struct stage_evidence *stage, int process, const struct verification *verification) {
    struct stress_tally *tally = &stage->tallies[verification->test];
    tally->launches++;
    tally->words += verification->words;
    tally->kernel_ns += verification->kernel_ns;
    if (!verification->wrong)
        return;
    if (tally->bad_launches++ == 0) {
        tally->first = *verification;
        tally->first_process = process;
    }
    tally->wrong += verification->wrong;
    tally->varied |= verification->signature != tally->first.signature;
    tally->same += verification->replay == REPLAY_SAME;
    tally->stuck += verification->replay == REPLAY_STUCK;
    tally->differs += verification->replay == REPLAY_DIFFERS;
}

size_t evidence_losses(const struct stage_evidence *stage, enum loss_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < stage->loss_count; i++)
        count += stage->losses[i].kind == kind;
    return count;
}

void evidence_free(struct stage_evidence *stage) {
    for (size_t i = 0; i < stage->loss_count; i++) {
        free(stage->losses[i].reason);
        free(stage->losses[i].output);
    }
    free(stage->losses);
    *stage = (struct stage_evidence){0};
}

/* Drivers also answer CL_OUT_OF_RESOURCES when a kernel has faulted, so it means a shortage only before the
 * first launch. A device that is out of contexts or in exclusive mode refuses one with all sorts of codes. */
enum loss_kind loss_of_failed_call(const char *failure, enum milestone reached, int processes) {
    bool no_memory =
        strstr(failure, "CL_MEM_OBJECT_ALLOCATION_FAILURE") || strstr(failure, "CL_OUT_OF_HOST_MEMORY");
    bool no_resources = strstr(failure, "CL_OUT_OF_RESOURCES") || strstr(failure, "CL_DEVICE_NOT_AVAILABLE");
    bool shortage = no_memory || (no_resources && reached < MILESTONE_ALLOCATED) ||
                    (reached < MILESTONE_OPENED && (processes > 1 || strstr(failure, "CL_INVALID_DEVICE ")));
    return shortage ? LOSS_SHORTAGE : LOSS_ERROR;
}

/* A worker or driver that gets no file or thread at its start exits or aborts. */
enum loss_kind loss_of_death(int signal_number, enum milestone reached, int processes) {
    if (signal_number == SIGHUP || signal_number == SIGINT || signal_number == SIGKILL ||
        signal_number == SIGTERM)
        return LOSS_KILLED;
    bool gave_up = signal_number == 0 || signal_number == SIGABRT;
    return gave_up && reached < MILESTONE_OPENED && processes > 1 ? LOSS_SHORTAGE : LOSS_CRASH;
}
