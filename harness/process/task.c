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

static void send_and_free(struct task *task, json_t *message) {
    channel_send(task->channel, message);
    json_decref(message);
}

void task_report(struct task *task, size_t cell, enum verdict verdict, const char *reason, json_t *fields) {
    if (!task_failed(task))
        send_and_free(task, json_pack("{sIso}", "cell", (json_int_t)cell, "fields",
                                      outcome_to_json(verdict, reason, fields)));
    json_decref(fields);
}

void task_report_build_error(struct task *task, size_t cell, const char *log) {
    struct strings lines = strings_split(log, "\r\n");
    size_t first = 0;
    while (first < lines.count && !strcasestr(lines.items[first], "error"))
        first++;
    char *reason =
        format("the build failed: %.400s", lines.count ? lines.items[first % lines.count] : "no log");
    json_t *fields = json_object();
    set_owned_string(fields, "build_log", format("%.8000s", log));
    task_report(task, cell, VERDICT_BUILD_ERROR, reason, fields);
    free(reason);
    strings_free(&lines);
}

void task_send(struct task *task, json_t *message) {
    send_and_free(task, json_pack("{so}", "message", message));
}
