#include "harness/stress/stage.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/opencl/opencl.h"
#include "harness/process/ending.h"
#include "harness/process/system.h"
#include "harness/process/telemetry.h"
#include "harness/stress/jobs.h"

enum {
    LEAST_ROUNDS = 2,  /* of each process: every chain runs twice, and every kind of pattern is checked */
    MOST_SILENCE = 60, /* seconds outside the driver, where process_overdue sets no deadline */
};

struct member {
    struct process *process; /* NULL once it has finished or is lost */
    int number, pid;
    int64_t rounds;
    bool allocated, waiting; /* `waiting`: for the parent's answer */
    double silence;
};

struct stage {
    const struct session *session;
    const struct device *device;
    struct stage_evidence *evidence;
    struct member *members;
    size_t count;
    uint64_t share, blocks; /* of each process */
    double seconds, looked_at;
    bool working, stopping;
    struct telemetry before;
};

/* Takes over `reason`. */
static void lose(struct stage *stage, struct member *member, enum loss_kind kind, char *reason) {
    char *output = member->process ? process_output(member->process) : duplicate("");
    APPEND(stage->evidence->losses, stage->evidence->loss_count,
           (struct loss){kind, member->number, member->pid, member->rounds, reason, output});
    process_stop(member->process);
    member->process = NULL;
}

static void send_and_free(struct member *member, json_t *message) {
    channel_send(&member->process->channel, message);
    json_decref(message);
}

struct stage *stage_begin(struct session *session, int device, json_t *spec, uint64_t share, double seconds,
                          struct stage_evidence *evidence) {
    struct stage *stage = allocate(1, sizeof *stage);
    *stage = (struct stage){.session = session,
                            .device = &session->devices[device],
                            .evidence = evidence,
                            .members = allocate((size_t)evidence->processes, sizeof(struct member)),
                            .count = (size_t)evidence->processes,
                            .share = share,
                            .blocks = (uint64_t)get_integer(spec, "blocks"),
                            .seconds = seconds,
                            .looked_at = now(),
                            .before = device_telemetry(&session->devices[device])};
    for (size_t i = 0; i < stage->count; i++) {
        struct error error;
        struct member *member = &stage->members[i];
        *member = (struct member){.process = session_worker(session, device, &error), .number = (int)i + 1};
        if (!member->process) {
            lose(stage, member, LOSS_SHORTAGE, duplicate(error.text));
            continue;
        }
        member->pid = member->process->pid;
        set_integer(spec, "process", member->number);
        send_and_free(member, json_pack("{ss sO sI sO so}", "kind", STRESS_JOB, "device", stage->device->json,
                                        "index", (json_int_t)session->homes[device].index, "spec", spec,
                                        "settings", settings_to_json(&session->request->settings)));
    }
    json_decref(spec);
    return stage;
}

void stage_list_processes(const struct stage *stage, struct process ***processes, size_t *count) {
    for (size_t i = 0; i < stage->count; i++)
        if (stage->members[i].process)
            APPEND(*processes, *count, stage->members[i].process);
}

static enum milestone reached(const struct member *member) {
    if (member->allocated)
        return MILESTONE_ALLOCATED;
    return member->process->status->opened ? MILESTONE_OPENED : MILESTONE_STARTED;
}

static void take_message(struct stage *stage, struct member *member, const json_t *envelope) {
    const json_t *message = json_object_get(envelope, "message");
    const char *fault = get_string(envelope, "fault");
    member->silence = 0;
    if (json_object_get(message, "finding")) {
        struct finding finding = finding_from_json(json_object_get(message, "finding"));
        evidence_add(stage->evidence, member->number, &finding);
    } else if (json_object_get(message, "rounds")) {
        member->rounds = get_integer(message, "rounds");
        member->waiting = true;
        stage->evidence->rounds += member->rounds > 0;
    } else if (get_bool(message, "allocated")) {
        member->allocated = true;
        stage->evidence->memory += stage->share;
        stage->evidence->blocks += stage->blocks;
    } else if (*get_string(message, "rejected")) {
        lose(stage, member, LOSS_BUILD, duplicate(get_string(message, "rejected")));
    } else if (*fault) {
        lose(stage, member, loss_of_failed_call(fault, reached(member), (int)stage->count), duplicate(fault));
    } else if (get_bool(envelope, "done") && member->rounds < LEAST_ROUNDS) {
        lose(stage, member, LOSS_ERROR, duplicate("the worker stopped before it had verified its work"));
    } else if (get_bool(envelope, "done")) {
        stage->evidence->finished++;
        process_stop(member->process);
        member->process = NULL;
    }
}

static void follow_member(struct stage *stage, struct member *member, double passed) {
    for (json_t *message; member->process && (message = channel_next(&member->process->channel));
         json_decref(message))
        take_message(stage, member, message);
    struct process *process = member->process;
    if (!process)
        return;
    if (process->ended) {
        char *cause = process_await_exit(process)
                          ? process_cause_of_death(process)
                          : duplicate("the worker closed its connection, and did not end");
        lose(stage, member, loss_of_death(cause, reached(member), (int)stage->count), cause);
        return;
    }
    bool idle = !member->waiting && process->status->phase == PHASE_HOST &&
                process->status->serial == process->serial;
    member->silence = idle ? member->silence + passed * host_share() : 0;
    char *overdue = process_overdue(process, stage->session->request->settings.timeout);
    if (!overdue && member->silence > MOST_SILENCE)
        overdue = format("the worker stood still for %d s", MOST_SILENCE);
    if (overdue)
        lose(stage, member, LOSS_TIMEOUT, overdue);
}

bool stage_follow(struct stage *stage) {
    /* While the parent stands still (Ctrl-Z), so do the workers: that time does not count. */
    double time = now(), passed = fmin(time - stage->looked_at, 0.5);
    stage->looked_at = time;
    if (stage->working && !stage->stopping)
        stage->evidence->seconds += passed;
    bool any = false, all_waiting = true, all_verified = true;
    for (struct member *member = stage->members; member < stage->members + stage->count; member++) {
        follow_member(stage, member, passed);
        any |= member->process != NULL;
        all_waiting &= !member->process || member->waiting;
        all_verified &= !member->process || member->rounds >= LEAST_ROUNDS;
    }
    stage->working |= all_waiting;
    if (!stage->working)
        return any;
    stage->stopping = all_verified && stage->evidence->seconds >= stage->seconds;
    for (struct member *member = stage->members; member < stage->members + stage->count; member++) {
        if (member->process && member->waiting)
            send_and_free(member, json_pack("{sb}", "more", !stage->stopping));
        member->waiting = false;
    }
    return any;
}

double stage_elapsed(const struct stage *stage) {
    return stage->working ? fmin(stage->evidence->seconds, stage->seconds) : -1;
}

void stage_end(struct stage *stage) {
    struct stage_evidence *evidence = stage->evidence;
    evidence->complete = (size_t)evidence->finished + evidence->loss_count == stage->count;
    for (size_t i = 0; i < stage->count; i++)
        if (stage->members[i].process)
            process_kill(stage->members[i].process);
    for (size_t i = 0; i < stage->count; i++)
        process_stop(stage->members[i].process);
    struct telemetry before = stage->before, after = device_telemetry(stage->device);
    evidence->knows_ecc = before.knows_ecc && after.knows_ecc;
    if (evidence->knows_ecc) {
        evidence->ecc_corrected = after.corrected - smaller(after.corrected, before.corrected);
        evidence->ecc_uncorrected = after.uncorrected - smaller(after.uncorrected, before.uncorrected);
    }
    free(stage->members);
    free(stage);
}
