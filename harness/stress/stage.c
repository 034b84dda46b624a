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

struct stage_worker {
    struct process *process; /* NULL once it has finished or is lost */
    int number, pid;
    int64_t rounds;
    bool allocated, waiting; /* `waiting`: for the parent's answer */
    double silence;
};

struct stress_stage {
    const struct session *session;
    const struct device *device;
    struct stage_evidence *evidence;
    struct stage_worker *workers;
    size_t count;
    uint64_t share, blocks; /* of each process */
    double seconds, looked_at;
    bool working, stopping;
    struct telemetry before;
};

/* Takes over `reason`. */
static void lose(struct stress_stage *stage, struct stage_worker *worker, enum loss_kind kind, char *reason) {
    char *output = worker->process ? process_output(worker->process) : duplicate("");
    APPEND(stage->evidence->losses, stage->evidence->loss_count,
           (struct loss){kind, worker->number, worker->pid, worker->rounds, reason, output});
    process_stop(worker->process);
    worker->process = NULL;
}

struct stress_stage *stage_begin(struct session *session, int device, json_t *spec, uint64_t share,
                                 double seconds, struct stage_evidence *evidence) {
    struct stress_stage *stage = allocate(1, sizeof *stage);
    *stage =
        (struct stress_stage){.session = session,
                              .device = &session->devices[device],
                              .evidence = evidence,
                              .workers = allocate((size_t)evidence->processes, sizeof(struct stage_worker)),
                              .count = (size_t)evidence->processes,
                              .share = share,
                              .blocks = (uint64_t)get_integer(spec, "blocks"),
                              .seconds = seconds,
                              .looked_at = now(),
                              .before = device_telemetry(&session->devices[device])};
    for (size_t i = 0; i < stage->count; i++) {
        struct error error;
        struct stage_worker *worker = &stage->workers[i];
        *worker =
            (struct stage_worker){.process = session_worker(session, device, &error), .number = (int)i + 1};
        if (!worker->process) {
            lose(stage, worker, LOSS_SHORTAGE, duplicate(error.text));
            continue;
        }
        worker->pid = worker->process->pid;
        set_integer(spec, "process", worker->number);
        session_send_order(session, worker->process, device, spec, (struct worker_order){.kind = STRESS_JOB});
    }
    json_decref(spec);
    return stage;
}

void stage_list_processes(const struct stress_stage *stage, struct process ***processes, size_t *count) {
    for (size_t i = 0; i < stage->count; i++)
        if (stage->workers[i].process)
            APPEND(*processes, *count, stage->workers[i].process);
}

static enum milestone reached(const struct stage_worker *worker) {
    if (worker->allocated)
        return MILESTONE_ALLOCATED;
    return worker->process->status->opened ? MILESTONE_OPENED : MILESTONE_STARTED;
}

static void take_reply(struct stress_stage *stage, struct stage_worker *worker,
                       const struct worker_reply *reply) {
    json_t *message = json_loads(reply->message, 0, NULL);
    const char *fault = reply->fault;
    worker->silence = 0;
    if (json_object_get(message, "verification")) {
        struct verification verification = verification_from_json(json_object_get(message, "verification"));
        evidence_add(stage->evidence, worker->number, &verification);
    } else if (json_object_get(message, "rounds")) {
        worker->rounds = get_integer(message, "rounds");
        worker->waiting = true;
        stage->evidence->rounds += worker->rounds > 0;
    } else if (get_bool(message, "allocated")) {
        worker->allocated = true;
        stage->evidence->memory += stage->share;
        stage->evidence->blocks += stage->blocks;
    } else if (*get_string(message, "rejected")) {
        lose(stage, worker, LOSS_BUILD, duplicate(get_string(message, "rejected")));
    } else if (*fault) {
        lose(stage, worker, loss_of_failed_call(fault, reached(worker), (int)stage->count), duplicate(fault));
    } else if (reply->done && worker->rounds < LEAST_ROUNDS) {
        lose(stage, worker, LOSS_ERROR, duplicate("the worker stopped before it had verified its work"));
    } else if (reply->done) {
        stage->evidence->finished++;
        process_stop(worker->process);
        worker->process = NULL;
    }
    json_decref(message);
}

static void follow_worker(struct stress_stage *stage, struct stage_worker *worker, double passed) {
    struct worker_reply reply;
    while (worker->process && channel_get(&worker->process->channel, &reply_form, &reply)) {
        take_reply(stage, worker, &reply);
        form_free(&reply_form, &reply);
    }
    struct process *process = worker->process;
    if (!process)
        return;
    if (process->ended) {
        int signal_number;
        if (process_await_exit(process, &signal_number))
            lose(stage, worker, loss_of_death(signal_number, reached(worker), (int)stage->count),
                 process_cause_of_death(process));
        else
            lose(stage, worker, LOSS_CRASH, duplicate("the worker closed its connection, and did not end"));
        return;
    }
    bool idle = !worker->waiting && process->status->phase == PHASE_HOST &&
                process->status->serial == process->serial;
    worker->silence = idle ? worker->silence + passed * host_share() : 0;
    char *overdue = process_overdue(process, stage->session->request->settings.timeout);
    if (!overdue && worker->silence > MOST_SILENCE)
        overdue = format("the worker stood still for %d s", MOST_SILENCE);
    if (overdue)
        lose(stage, worker, LOSS_TIMEOUT, overdue);
}

bool stage_follow(struct stress_stage *stage) {
    /* While the parent stands still (Ctrl-Z), so do the workers: that time does not count. */
    double time = now(), passed = fmin(time - stage->looked_at, 0.5);
    stage->looked_at = time;
    if (stage->working && !stage->stopping)
        stage->evidence->seconds += passed;
    bool any = false, all_waiting = true, all_verified = true;
    for (struct stage_worker *worker = stage->workers; worker < stage->workers + stage->count; worker++) {
        follow_worker(stage, worker, passed);
        any |= worker->process != NULL;
        all_waiting &= !worker->process || worker->waiting;
        all_verified &= !worker->process || worker->rounds >= LEAST_ROUNDS;
    }
    stage->working |= all_waiting;
    if (!stage->working)
        return any;
    stage->stopping = all_verified && stage->evidence->seconds >= stage->seconds;
    for (struct stage_worker *worker = stage->workers; worker < stage->workers + stage->count; worker++) {
        if (worker->process && worker->waiting)
            channel_put(&worker->process->channel, &order_form,
                        &(struct worker_order){.more = !stage->stopping});
        worker->waiting = false;
    }
    return any;
}

double stage_elapsed(const struct stress_stage *stage) {
    return stage->working ? fmin(stage->evidence->seconds, stage->seconds) : -1;
}

void stage_end(struct stress_stage *stage) {
    struct stage_evidence *evidence = stage->evidence;
    evidence->complete = (size_t)evidence->finished + evidence->loss_count == stage->count;
    for (size_t i = 0; i < stage->count; i++)
        if (stage->workers[i].process)
            process_kill(stage->workers[i].process);
    for (size_t i = 0; i < stage->count; i++)
        process_stop(stage->workers[i].process);
    struct telemetry before = stage->before, after = device_telemetry(stage->device);
    evidence->knows_ecc = before.knows_ecc && after.knows_ecc;
    if (evidence->knows_ecc) {
        evidence->ecc_corrected = after.corrected - smaller(after.corrected, before.corrected);
        evidence->ecc_uncorrected = after.uncorrected - smaller(after.uncorrected, before.uncorrected);
    }
    free(stage->workers);
    free(stage);
}
