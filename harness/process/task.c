/* What a running job tells its parent. */
#include "harness/process/task.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/process/protocol.h"

bool task_failed(const struct task *task) {
    return ocl_failure(task->ocl) != NULL;
}

void task_blame(struct task *task, size_t cell) {
    if (!task_failed(task))
        memset(task->status->blamed, 0, task->cell_count);
    task_blame_also(task, cell);
}

void task_blame_also(struct task *task, size_t cell) {
    if (!task_failed(task))
        task->status->blamed[cell] = 1;
}

void task_progress(struct task *task, double share) {
    task->status->progress = share;
}

void task_record(struct task *task, size_t cell, struct record *record) {
    if (!task_failed(task))
        channel_put(task->channel, &reply_form, &(struct worker_reply){.record = record, .cell = cell});
    record_free(record);
}

void task_verdict(struct task *task, size_t cell, enum verdict verdict, const char *reason) {
    struct record record = record_of_verdict(verdict, reason);
    task_record(task, cell, &record);
}

void task_report_build_error(struct task *task, size_t cell, const char *log) {
    if (offline_failure(log)) {
        task_verdict(task, cell, VERDICT_SKIP, offline_failure(log));
        return;
    }
    struct strings lines = strings_split(log, "\r\n");
    size_t first = 0;
    while (first < lines.count && !strcasestr(lines.items[first], "error") &&
           !strstr(lines.items[first], "fatal"))
        first++;
    struct record record = record_of_verdict(VERDICT_BUILD_ERROR, NULL);
    record.reason =
        format("the build failed: %.400s", lines.count ? lines.items[first % lines.count] : "no log");
    record.build_log = format("%.8000s", log);
    record.failure_kind = strstr(log, "CL_INVALID_BUILD_OPTIONS") ? FAILURE_BAD_OPTIONS : FAILURE_OTHER;
    task_record(task, cell, &record);
    strings_free(&lines);
}

void task_send(struct task *task, json_t *message) {
    struct worker_reply reply = {.message = json_dumps(message, JSON_COMPACT | JSON_ENCODE_ANY)};
    channel_put(task->channel, &reply_form, &reply);
    free(reply.message);
    json_decref(message);
}
