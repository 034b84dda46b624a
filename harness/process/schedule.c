/* Runs a plan: hands batches to workers, collects records, and turns faults into verdicts.
 *
 * A device gets several workers, since compiling is what a short run costs and drivers compile on one
 * thread. GPUs run side by side; CPU devices take turns. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/process/backlog.h"
#include "harness/process/process.h"
#include "harness/process/session.h"
#include "harness/process/system.h"

enum {
    MOST_WORKERS = 16,
    FAILED_OPENINGS = 3, /* in a row, after which a device counts as lost */
    DOUBTFUL_FAULTS = 4, /* in a row, after which a new worker must first run a trivial kernel */
};

struct worker_slot {
    struct process *process;
    struct batch *batch; /* NULL when idle */
    bool fresh;
};

struct device_queue {
    struct batch *backlog;
    struct worker_slot *slots;
    size_t slot_count, slot_limit;
    int failed_openings, faults; /* since the last result */
};

struct schedule {
    struct session *session;
    struct listener listener;
    struct device_queue *queues;
    struct incident *incidents; /* blank once the fault has come back */
    size_t incident_count;
    int threads;
    size_t cells_done, cell_count;
    double cost_done, cost;
};

static double cell_cost(const struct job *job) {
    return job->cost / (double)larger(job->cell_count, 1);
}

/* Frees `record`. */
static void emit(struct schedule *schedule, const struct job *job, size_t place, struct record *record) {
    const struct cell *cell = &job->cells[place];
    record_set_key(record, cell->test, cell->variant, job->device, cell->flags, cell->width);
    schedule->cells_done++;
    if (!cell->skip)
        schedule->cost_done += cell_cost(job);
    if (schedule->listener.result)
        schedule->listener.result(schedule->listener.context, job, record);
    record_free(record);
}

/* The fault that the batch was suspected of has come back. */
static void forget_incident(struct schedule *schedule, const struct batch *batch) {
    if (batch->incident)
        form_free(&incident_form, &schedule->incidents[batch->incident - 1]);
}

/* Takes over `outcome`. */
static void emit_unfinished(struct schedule *schedule, struct batch *batch, struct record outcome) {
    if (batch_unfinished(batch) > 0)
        forget_incident(schedule, batch);
    for (size_t i = 0; i < batch->count; i++) {
        if (!batch->done[i]) {
            struct record record = record_copy(&outcome);
            emit(schedule, batch->job, batch->cells[i], &record);
        }
    }
    record_free(&outcome);
}

static size_t busy_slots(const struct device_queue *queue) {
    size_t busy = 0;
    for (size_t i = 0; i < queue->slot_count; i++)
        busy += queue->slots[i].batch != NULL;
    return busy;
}

/* Names the first suspect. */
static struct incident incident_of(const struct batch *batch, const unsigned char *blamed, char *what) {
    size_t place = 0;
    while (place < batch->count && !blamed[place])
        place++;
    const struct cell *cell = &batch->job->cells[batch->cells[place < batch->count ? place : 0]];
    return (struct incident){.test = cell->test,
                             .variant = cell->variant,
                             .flags = cell->flags,
                             .device = batch->job->device,
                             .width = cell->width,
                             .reason = what,
                             .afterwards = batch_unfinished(batch) == 0};
}

/* With other workers at work, the device may only be out of contexts or memory: it gets fewer. */
static void handle_failed_opening(struct schedule *schedule, struct device_queue *queue, struct batch *batch,
                                  enum verdict verdict, const char *fault, bool on_trial) {
    batch->next = queue->backlog;
    queue->backlog = batch;
    if (queue->slot_limit > 1) {
        queue->slot_limit = larger(1, smaller(queue->slot_limit - 1, busy_slots(queue)));
        return;
    }
    if (++queue->failed_openings < FAILED_OPENINGS)
        return;
    char *reason = format(
        "%s: %s", on_trial ? "the device does not run even a trivial kernel" : "the device cannot be opened",
        fault);
    while ((batch = queue->backlog)) {
        queue->backlog = batch->next;
        emit_unfinished(schedule, batch, record_of_verdict(verdict, reason));
        batch_free(batch);
    }
    free(reason);
}

/* Only a cell that fails alone in a fresh worker is found guilty: another may have damaged the driver. */
static void handle_fault(struct schedule *schedule, struct device_queue *queue, struct worker_slot *slot,
                         enum verdict verdict, char *fault) {
    struct batch *batch = slot->batch;
    struct process *process = slot->process;
    bool alone = batch->count == 1 && slot->fresh;
    *slot = (struct worker_slot){0};
    queue->faults++;
    if (!batch->job->once && (!process || !process->status->opened)) {
        handle_failed_opening(schedule, queue, batch, verdict, fault, process && process->status->on_trial);
        batch = NULL;
    } else if (process && batch_unfinished(batch) == 0) {
        const struct incident incident = incident_of(batch, process->status->blamed, fault);
        form_append_copy(&incident_form, &schedule->session->unrepeated, &incident);
    } else if (alone || batch->job->once) {
        struct record outcome = record_of_verdict(verdict, fault);
        replace_text(&outcome.driver_output, process ? process_output(process) : NULL);
        outcome.deadline = process && verdict == VERDICT_TIMEOUT ? process->limit : NAN;
        emit_unfinished(schedule, batch, outcome);
    } else {
        const struct incident incident = incident_of(batch, process->status->blamed, fault);
        forget_incident(schedule, batch);
        form_append_copy(&incident_form, &schedule->incidents, &incident);
        queue->backlog =
            backlog_retry(queue->backlog, batch, process->status->blamed, schedule->incident_count);
    }
    batch_free(batch);
    process_stop(process);
}

static void send_batch(struct schedule *schedule, struct worker_slot *slot, int threads) {
    const struct job *job = slot->batch->job;
    struct worker_order order = {.kind = job->kind,
                                 .threads = threads,
                                 .doubted =
                                     !job->once && schedule->queues[job->device].faults >= DOUBTFUL_FAULTS};
    for (size_t i = 0; i < slot->batch->count; i++)
        APPEND(order.cells, order.cell_count, job->cells[slot->batch->cells[i]]);
    memset(slot->process->status->blamed, 0, slot->batch->count);
    slot->process->status->progress = 0;
    session_send_order(schedule->session, slot->process, job->device, job->spec, order);
    free(order.cells);
}

/* An idle slot, one with a worker if there is any; NULL if the next batch has to wait. */
static struct worker_slot *free_slot(struct device_queue *queue) {
    size_t busy = busy_slots(queue);
    if (busy >= queue->slot_limit || (busy > 0 && queue->backlog->job->exclusive))
        return NULL;
    struct worker_slot *chosen = NULL;
    for (size_t i = 0; i < queue->slot_count; i++) {
        struct worker_slot *slot = &queue->slots[i];
        if (slot->batch && slot->batch->job->exclusive)
            return NULL;
        if (!slot->batch && (!chosen || (slot->process && !chosen->process)))
            chosen = slot;
    }
    return chosen;
}

static void dispatch(struct schedule *schedule, struct device_queue *queue) {
    for (struct worker_slot *slot; queue->backlog && (slot = free_slot(queue));) {
        size_t sharing = busy_slots(queue);
        for (const struct batch *batch = queue->backlog; batch && sharing < queue->slot_limit;
             batch = batch->next)
            sharing++;
        slot->batch = queue->backlog;
        queue->backlog = slot->batch->next;
        if (slot->batch->fresh && slot->process && slot->process->status->opened) {
            process_stop(slot->process);
            slot->process = NULL;
        }
        struct error error;
        if (!slot->process)
            slot->process = session_worker(schedule->session, slot->batch->job->device, &error);
        if (!slot->process) {
            handle_fault(schedule, queue, slot, VERDICT_ERROR, error.text);
            continue;
        }
        slot->fresh = !slot->process->status->opened;
        send_batch(schedule, slot,
                   (int)larger(1, (size_t)schedule->threads /
                                      (slot->batch->job->exclusive ? 1 : larger(sharing, 1))));
    }
}

static void handle_reply(struct schedule *schedule, struct device_queue *queue, struct worker_slot *slot,
                         const struct worker_reply *reply) {
    struct batch *batch = slot->batch;
    if (reply->record && reply->cell < batch->count && !batch->done[reply->cell]) {
        batch->done[reply->cell] = true;
        queue->faults = 0;
        emit(schedule, batch->job, batch->cells[reply->cell], reply->record);
    } else if (*reply->message && schedule->listener.message) {
        json_t *message = json_loads(reply->message, JSON_DECODE_ANY, NULL);
        schedule->listener.message(schedule->listener.context, batch->job, message);
        json_decref(message);
    } else if (*reply->fault) {
        handle_fault(schedule, queue, slot, VERDICT_ERROR, reply->fault);
    } else if (reply->done) {
        emit_unfinished(schedule, batch,
                        record_of_verdict(VERDICT_ERROR, "the job gave no result: a bug in clgauge"));
        batch_free(batch);
        slot->batch = NULL;
        queue->failed_openings = 0;
    }
}

static void follow(struct schedule *schedule, struct device_queue *queue, struct worker_slot *slot) {
    for (struct worker_reply reply; slot->batch && channel_get(&slot->process->channel, &reply_form, &reply);
         form_free(&reply_form, &reply))
        handle_reply(schedule, queue, slot, &reply);
    if (!slot->batch)
        return;
    bool ended = slot->process->ended;
    char *fault = ended ? process_cause_of_death(slot->process)
                        : process_overdue(slot->process, schedule->session->request->settings.timeout);
    if (fault)
        handle_fault(schedule, queue, slot, ended ? VERDICT_CRASH : VERDICT_TIMEOUT, fault);
    free(fault);
}

/* One idle worker is kept for the next plan. */
static void release_slots(struct device_queue *queue, struct device_home *home) {
    for (size_t i = 0; i < queue->slot_count; i++) {
        struct worker_slot *slot = &queue->slots[i];
        if (slot->process && !slot->batch && !home->spare) {
            home->spare = slot->process;
            slot->process = NULL;
        } else if (slot->process) {
            process_kill(slot->process);
        }
    }
    for (size_t i = 0; i < queue->slot_count; i++) {
        process_stop(queue->slots[i].process);
        batch_free(queue->slots[i].batch);
        queue->slots[i] = (struct worker_slot){0};
    }
}

/* Starts what may start. Returns the processes at work. */
static size_t dispatch_all(struct schedule *schedule, struct process ***working) {
    struct session *session = schedule->session;
    size_t count = 0;
    int active = 0;
    bool cpu_taken = false;
    for (size_t d = 0; d < session->device_count; d++) {
        struct device_queue *queue = &schedule->queues[d];
        bool is_cpu = session->devices[d].is_cpu,
             room = !session->request->jobs || active < session->request->jobs;
        if (room && !(is_cpu && cpu_taken))
            dispatch(schedule, queue);
        for (size_t i = 0; i < queue->slot_count; i++)
            if (queue->slots[i].batch)
                APPEND(*working, count, queue->slots[i].process);
        if (busy_slots(queue) == 0) {
            release_slots(queue, &session->homes[d]);
            continue;
        }
        active++;
        cpu_taken |= is_cpu;
    }
    return count;
}

static void follow_all(struct schedule *schedule) {
    double under_way = 0;
    for (size_t d = 0; d < schedule->session->device_count; d++) {
        struct device_queue *queue = &schedule->queues[d];
        for (struct worker_slot *slot = queue->slots; slot < queue->slots + queue->slot_count; slot++) {
            follow(schedule, queue, slot);
            if (!slot->batch)
                continue;
            double cells = (double)slot->batch->count,
                   reported = cells - (double)batch_unfinished(slot->batch);
            under_way +=
                fmax(0, slot->process->status->progress * cells - reported) * cell_cost(slot->batch->job);
        }
    }
    if (schedule->listener.progress)
        schedule->listener.progress(schedule->listener.context,
                                    fmin(1, (schedule->cost_done + under_way) / schedule->cost),
                                    schedule->cells_done, schedule->cell_count);
}

/* A worker and its driver may take 1.5 GB of the host, and as much of a GPU. */
static size_t slots_for(const struct schedule *schedule, const struct plan *plan,
                        const struct device *device) {
    if (plan->workers > 0)
        return (size_t)plan->workers;
    size_t gpus = 0;
    for (size_t d = 0; d < schedule->session->device_count; d++)
        gpus += !schedule->session->devices[d].is_cpu && schedule->queues[d].backlog;
    uint64_t share = 1536 << 20, memory = host_memory() / larger(gpus, 1);
    if (!device->is_cpu)
        memory = smaller(memory, device->global_memory / 2);
    size_t threads = (size_t)schedule->threads / (device->is_cpu ? 1 : larger(gpus, 1));
    return larger(1, smaller(smaller(threads, MOST_WORKERS), memory / share));
}

static void load_plan(struct schedule *schedule, const struct plan *plan) {
    for (size_t j = plan->job_count; j-- > 0;) {
        struct batch *batch = batch_of_job(plan->jobs[j]);
        if (!batch)
            continue;
        struct device_queue *queue = &schedule->queues[batch->job->device];
        batch->next = queue->backlog;
        queue->backlog = batch;
        schedule->cost += cell_cost(batch->job) * (double)batch->count;
    }
    for (size_t d = 0; d < schedule->session->device_count; d++) {
        struct device_queue *queue = &schedule->queues[d];
        queue->slot_count = queue->slot_limit = slots_for(schedule, plan, &schedule->session->devices[d]);
        queue->slots = allocate(queue->slot_count, sizeof *queue->slots);
        /* A quick run keeps its order, in which the first rows come soon. */
        if (schedule->session->request->settings.depth != QUICK)
            queue->backlog = backlog_advance_long(queue->backlog, queue->slot_count);
    }
}

static void emit_skipped(struct schedule *schedule, const struct job *job) {
    for (size_t i = 0; i < job->cell_count; i++) {
        if (job->cells[i].skip) {
            struct record record = record_of_verdict(VERDICT_SKIP, job->cells[i].skip);
            emit(schedule, job, i, &record);
        }
    }
}

bool session_run(struct session *session, const struct plan *plan, struct listener listener) {
    struct schedule schedule = {
        .session = session,
        .listener = listener,
        .queues = allocate(session->device_count, sizeof(struct device_queue)),
        .threads = session->request->threads ? session->request->threads : host_threads(),
        .cell_count = plan_cell_count(plan),
    };
    load_plan(&schedule, plan);
    for (size_t j = 0; j < plan->job_count; j++)
        emit_skipped(&schedule, plan->jobs[j]);
    for (size_t count = 1; count > 0 && !interrupted();) {
        struct process **working = NULL;
        count = dispatch_all(&schedule, &working);
        if (count > 0) {
            processes_wait(working, count);
            follow_all(&schedule);
        }
        free(working);
    }
    for (size_t d = 0; d < session->device_count; d++) {
        struct device_queue *queue = &schedule.queues[d];
        release_slots(queue, &session->homes[d]);
        for (struct batch *batch; (batch = queue->backlog); batch_free(batch))
            queue->backlog = batch->next;
        free(queue->slots);
    }
    for (size_t i = 0; schedule.cells_done == schedule.cell_count && i < schedule.incident_count; i++)
        if (*schedule.incidents[i].reason)
            form_append_copy(&incident_form, &session->unrepeated, &schedule.incidents[i]);
    form_free(LIST_OF(&incident_form), &schedule.incidents);
    free(schedule.queues);
    return schedule.cells_done == schedule.cell_count;
}
