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
#include "harness/record/record.h"

enum {
    MOST_WORKERS = 16,
    FAILED_OPENINGS = 3, /* in a row, after which a device counts as lost */
    DOUBTFUL_FAULTS = 4, /* in a row, after which a new worker must first run a trivial kernel */
};

struct lane {
    struct process *process;
    struct batch *batch; /* NULL when idle */
    bool fresh;
};

struct station { /* one device */
    struct batch *backlog;
    struct lane *lanes;
    size_t lane_count, lane_limit;
    int failed_openings, faults; /* since the last result */
};

struct schedule {
    struct session *session;
    struct listener listener;
    struct station *stations;
    json_t *open_incidents; /* faults that have not come back so far */
    int threads;
    size_t cells_done, cell_count;
    double cost_done, cost;
};

static double cell_cost(const struct job *job) {
    return job->cost / (double)larger(job->cell_count, 1);
}

static void emit(struct schedule *schedule, const struct job *job, size_t cell, json_t *outcome) {
    json_t *record = cell_to_json(&job->cells[cell], job->device);
    json_object_update_missing(record, outcome);
    schedule->cells_done++;
    if (!job->cells[cell].skip)
        schedule->cost_done += cell_cost(job);
    if (schedule->listener.record)
        schedule->listener.record(schedule->listener.context, job, record);
    struct record typed;
    struct error never;
    if (schedule->listener.result && record_from_json(&typed, record, &never)) {
        schedule->listener.result(schedule->listener.context, job, &typed);
        record_free(&typed);
    }
    json_decref(record);
}

/* The fault that the batch was suspected of has come back. */
static void forget_incident(struct schedule *schedule, const struct batch *batch) {
    for (size_t i = json_array_size(schedule->open_incidents); i-- > 0;)
        if (json_array_get(schedule->open_incidents, i) == batch->incident)
            json_array_remove(schedule->open_incidents, i);
}

static void emit_unfinished(struct schedule *schedule, struct batch *batch, json_t *outcome) {
    if (batch_unfinished(batch) > 0)
        forget_incident(schedule, batch);
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->done[i])
            emit(schedule, batch->job, batch->cells[i], outcome);
    json_decref(outcome);
}

static size_t busy_lanes(const struct station *station) {
    size_t busy = 0;
    for (size_t i = 0; i < station->lane_count; i++)
        busy += station->lanes[i].batch != NULL;
    return busy;
}

/* Names the first suspect. */
static json_t *incident_of(const struct batch *batch, const unsigned char *blamed, const char *what) {
    size_t place = 0;
    while (place < batch->count && !blamed[place])
        place++;
    json_t *incident =
        cell_to_json(&batch->job->cells[batch->cells[place < batch->count ? place : 0]], batch->job->device);
    set_string(incident, "reason", what);
    return incident;
}

/* With other workers at work, the device may only be out of contexts or memory: it gets fewer. */
static void handle_failed_opening(struct schedule *schedule, struct station *station, struct batch *batch,
                                  enum verdict verdict, const char *fault, bool on_trial) {
    batch->next = station->backlog;
    station->backlog = batch;
    if (station->lane_limit > 1) {
        station->lane_limit = larger(1, smaller(station->lane_limit - 1, busy_lanes(station)));
        return;
    }
    if (++station->failed_openings < FAILED_OPENINGS)
        return;
    char *reason = format(
        "%s: %s", on_trial ? "the device does not run even a trivial kernel" : "the device cannot be opened",
        fault);
    while ((batch = station->backlog)) {
        station->backlog = batch->next;
        emit_unfinished(schedule, batch, outcome_to_json(verdict, reason, NULL));
        batch_free(batch);
    }
    free(reason);
}

/* Only a cell that fails alone in a fresh worker is found guilty: another may have damaged the driver. */
static void handle_fault(struct schedule *schedule, struct station *station, struct lane *lane,
                         enum verdict verdict, const char *fault) {
    struct batch *batch = lane->batch;
    struct process *process = lane->process;
    bool alone = batch->count == 1 && lane->fresh;
    *lane = (struct lane){0};
    station->faults++;
    if (!batch->job->once && (!process || !process->status->opened)) {
        handle_failed_opening(schedule, station, batch, verdict, fault, process && process->status->on_trial);
        batch = NULL;
    } else if (process && batch_unfinished(batch) == 0) {
        json_t *incident = incident_of(batch, process->status->blamed, fault);
        set_bool(incident, "afterwards", true);
        json_array_append_new(schedule->session->incidents, incident);
    } else if (alone || batch->job->once) {
        json_t *outcome = outcome_to_json(verdict, fault, NULL);
        char *output = process ? process_output(process) : NULL;
        if (output && *output)
            set_string(outcome, "driver_output", output);
        free(output);
        emit_unfinished(schedule, batch, outcome);
    } else {
        json_t *incident = incident_of(batch, process->status->blamed, fault);
        forget_incident(schedule, batch);
        json_array_append_new(schedule->open_incidents, incident);
        station->backlog = backlog_retry(station->backlog, batch, process->status->blamed, incident);
    }
    batch_free(batch);
    process_stop(process);
}

static void send_batch(struct schedule *schedule, struct lane *lane, int threads) {
    const struct job *job = lane->batch->job;
    const struct session *session = schedule->session;
    json_t *cells = json_array();
    for (size_t i = 0; i < lane->batch->count; i++)
        json_array_append_new(cells, cell_to_json(&job->cells[lane->batch->cells[i]], job->device));
    json_t *order =
        json_pack("{ss sO sI sO? so so si}", "kind", job->kind, "device", session->devices[job->device].json,
                  "index", (json_int_t)session->homes[job->device].index, "spec", job->spec, "cells", cells,
                  "settings", settings_to_json(&session->request->settings), "threads", threads);
    set_bool(order, "doubted", !job->once && schedule->stations[job->device].faults >= DOUBTFUL_FAULTS);
    memset(lane->process->status->blamed, 0, lane->batch->count);
    lane->process->status->progress = 0;
    channel_send(&lane->process->channel, order);
    json_decref(order);
}

/* An idle lane, one with a worker if there is any; NULL if the next batch has to wait. */
static struct lane *free_lane(struct station *station) {
    size_t busy = busy_lanes(station);
    if (busy >= station->lane_limit || (busy > 0 && station->backlog->job->exclusive))
        return NULL;
    struct lane *chosen = NULL;
    for (size_t i = 0; i < station->lane_count; i++) {
        struct lane *lane = &station->lanes[i];
        if (lane->batch && lane->batch->job->exclusive)
            return NULL;
        if (!lane->batch && (!chosen || (lane->process && !chosen->process)))
            chosen = lane;
    }
    return chosen;
}

static void dispatch(struct schedule *schedule, struct station *station) {
    for (struct lane *lane; station->backlog && (lane = free_lane(station));) {
        size_t sharing = busy_lanes(station);
        for (const struct batch *batch = station->backlog; batch && sharing < station->lane_limit;
             batch = batch->next)
            sharing++;
        lane->batch = station->backlog;
        station->backlog = lane->batch->next;
        if (lane->batch->fresh && lane->process && lane->process->status->opened) {
            process_stop(lane->process);
            lane->process = NULL;
        }
        struct error error;
        if (!lane->process)
            lane->process = session_worker(schedule->session, lane->batch->job->device, &error);
        if (!lane->process) {
            handle_fault(schedule, station, lane, VERDICT_ERROR, error.text);
            continue;
        }
        lane->fresh = !lane->process->status->opened;
        send_batch(schedule, lane,
                   (int)larger(1, (size_t)schedule->threads /
                                      (lane->batch->job->exclusive ? 1 : larger(sharing, 1))));
    }
}

static void handle_message(struct schedule *schedule, struct station *station, struct lane *lane,
                           json_t *message) {
    struct batch *batch = lane->batch;
    json_t *fields = json_object_get(message, "fields"), *passed = json_object_get(message, "message");
    size_t place = (size_t)get_integer(message, "cell");
    if (fields && place < batch->count && !batch->done[place]) {
        batch->done[place] = true;
        station->faults = 0;
        emit(schedule, batch->job, batch->cells[place], fields);
    } else if (passed && schedule->listener.message) {
        schedule->listener.message(schedule->listener.context, batch->job, passed);
    } else if (json_object_get(message, "fault")) {
        handle_fault(schedule, station, lane, VERDICT_ERROR, get_string(message, "fault"));
    } else if (get_bool(message, "done")) {
        emit_unfinished(schedule, batch,
                        outcome_to_json(VERDICT_ERROR, "the job gave no result: a bug in clgauge", NULL));
        batch_free(batch);
        lane->batch = NULL;
        station->failed_openings = 0;
    }
}

static void follow(struct schedule *schedule, struct station *station, struct lane *lane) {
    for (json_t *message; lane->batch && (message = channel_next(&lane->process->channel));
         json_decref(message))
        handle_message(schedule, station, lane, message);
    if (!lane->batch)
        return;
    bool ended = lane->process->ended;
    char *fault = ended ? process_cause_of_death(lane->process)
                        : process_overdue(lane->process, schedule->session->request->settings.timeout);
    if (fault)
        handle_fault(schedule, station, lane, ended ? VERDICT_CRASH : VERDICT_TIMEOUT, fault);
    free(fault);
}

/* One idle worker is kept for the next plan. */
static void release_lanes(struct station *station, struct device_home *home) {
    for (size_t i = 0; i < station->lane_count; i++) {
        struct lane *lane = &station->lanes[i];
        if (lane->process && !lane->batch && !home->spare) {
            home->spare = lane->process;
            lane->process = NULL;
        } else if (lane->process) {
            process_kill(lane->process);
        }
    }
    for (size_t i = 0; i < station->lane_count; i++) {
        process_stop(station->lanes[i].process);
        batch_free(station->lanes[i].batch);
        station->lanes[i] = (struct lane){0};
    }
}

/* Starts what may start. Returns the processes at work. */
static size_t dispatch_all(struct schedule *schedule, struct process ***working) {
    struct session *session = schedule->session;
    size_t count = 0;
    int active = 0;
    bool cpu_taken = false;
    for (size_t d = 0; d < session->device_count; d++) {
        struct station *station = &schedule->stations[d];
        bool is_cpu = session->devices[d].is_cpu,
             room = !session->request->jobs || active < session->request->jobs;
        if (room && !(is_cpu && cpu_taken))
            dispatch(schedule, station);
        for (size_t i = 0; i < station->lane_count; i++)
            if (station->lanes[i].batch)
                APPEND(*working, count, station->lanes[i].process);
        if (busy_lanes(station) == 0) {
            release_lanes(station, &session->homes[d]);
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
        struct station *station = &schedule->stations[d];
        for (struct lane *lane = station->lanes; lane < station->lanes + station->lane_count; lane++) {
            follow(schedule, station, lane);
            if (!lane->batch)
                continue;
            double cells = (double)lane->batch->count,
                   reported = cells - (double)batch_unfinished(lane->batch);
            under_way +=
                fmax(0, lane->process->status->progress * cells - reported) * cell_cost(lane->batch->job);
        }
    }
    if (schedule->listener.progress)
        schedule->listener.progress(schedule->listener.context,
                                    fmin(1, (schedule->cost_done + under_way) / schedule->cost),
                                    schedule->cells_done, schedule->cell_count);
}

/* A worker and its driver may take 1.5 GB of the host, and as much of a GPU. */
static size_t lanes_for(const struct schedule *schedule, const struct plan *plan,
                        const struct device *device) {
    if (plan->workers > 0)
        return (size_t)plan->workers;
    size_t gpus = 0;
    for (size_t d = 0; d < schedule->session->device_count; d++)
        gpus += !schedule->session->devices[d].is_cpu && schedule->stations[d].backlog;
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
        struct station *station = &schedule->stations[batch->job->device];
        batch->next = station->backlog;
        station->backlog = batch;
        schedule->cost += cell_cost(batch->job) * (double)batch->count;
    }
    for (size_t d = 0; d < schedule->session->device_count; d++) {
        struct station *station = &schedule->stations[d];
        station->lane_count = station->lane_limit = lanes_for(schedule, plan, &schedule->session->devices[d]);
        station->lanes = allocate(station->lane_count, sizeof *station->lanes);
    }
}

static void emit_skipped(struct schedule *schedule, const struct job *job) {
    for (size_t i = 0; i < job->cell_count; i++) {
        if (job->cells[i].skip) {
            json_t *outcome = outcome_to_json(VERDICT_SKIP, job->cells[i].skip, NULL);
            emit(schedule, job, i, outcome);
            json_decref(outcome);
        }
    }
}

bool session_run(struct session *session, const struct plan *plan, struct listener listener) {
    struct schedule schedule = {
        .session = session,
        .listener = listener,
        .stations = allocate(session->device_count, sizeof(struct station)),
        .threads = session->request->threads ? session->request->threads : host_threads(),
        .open_incidents = json_array(),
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
        struct station *station = &schedule.stations[d];
        release_lanes(station, &session->homes[d]);
        for (struct batch *batch; (batch = station->backlog); batch_free(batch))
            station->backlog = batch->next;
        free(station->lanes);
    }
    if (schedule.cells_done == schedule.cell_count)
        json_array_extend(session->incidents, schedule.open_incidents);
    json_decref(schedule.open_incidents);
    free(schedule.stations);
    return schedule.cells_done == schedule.cell_count;
}
