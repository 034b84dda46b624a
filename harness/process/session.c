/* Discovery: one worker a driver, all at once. */
#include "harness/process/session.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/plan/quirks.h"
#include "harness/process/drivers.h"
#include "harness/process/process.h"
#include "harness/process/spirv.h"
#include "harness/process/system.h"

struct driver_query {
    char *vendors;
    struct process *process;
    struct worker_reply reply;
    bool answered;
};

static struct process *start(const struct session *session, const char *vendors, struct error *error) {
    char *cache = session->request->no_cache ? format("%s/cache", session->scratch) : NULL;
    struct process *process = process_start(vendors, cache, error);
    free(cache);
    return process;
}

static void give_up(struct driver_query *query, const char *why) {
    query->reply.error = duplicate(why);
    query->answered = true;
}

static void begin_query(const struct session *session, const struct driver *driver, size_t number,
                        struct driver_query *query) {
    struct error error;
    form_init(&reply_form, &query->reply);
    query->vendors = format("%s/driver%zu", session->scratch, number);
    if (driver->library && driver_isolate(driver, query->vendors, &error))
        query->process = start(session, query->vendors, &error);
    if (!query->process) {
        give_up(query, driver->library ? error.text : driver->problem);
        return;
    }
    channel_put(&query->process->channel, &order_form, &(struct worker_order){.describe = driver->library});
}

static void follow_query(struct driver_query *query, double timeout) {
    query->answered = channel_get(&query->process->channel, &reply_form, &query->reply);
    if (query->answered)
        return;
    char *why = query->process->ended ? process_cause_of_death(query->process)
                                      : process_overdue(query->process, timeout);
    if (why)
        give_up(query, why);
    free(why);
}

static void await_queries(struct driver_query *queries, size_t count, double timeout) {
    struct process **waiting = allocate(count, sizeof(struct process *));
    while (!interrupted()) {
        size_t open = 0;
        for (size_t i = 0; i < count; i++) {
            if (!queries[i].answered)
                follow_query(&queries[i], timeout);
            if (!queries[i].answered)
                waiting[open++] = queries[i].process;
        }
        if (open == 0)
            break;
        processes_wait(waiting, open);
    }
    free(waiting);
}

/* Takes over `why`. */
static void add_broken_driver(struct session *session, const struct driver *driver, char *why) {
    APPEND(session->broken_drivers, session->broken_driver_count,
           (struct driver_error){.driver = duplicate(driver->source),
                                 .library = duplicate(driver->library ? driver->library : ""),
                                 .error = why});
}

/* The worker that answered has its driver loaded, so it stays on for the first device. */
static void take_devices(struct session *session, const struct driver *driver, struct driver_query *query) {
    for (size_t i = 0; i < query->reply.device_count; i++) {
        struct device *device = &query->reply.devices[i];
        if (device->no_compiler) {
            add_broken_driver(
                session, driver,
                format("%s has no OpenCL C compiler, and clgauge builds its kernels from source",
                       device->name));
            continue;
        }
        size_t id = session->device_count;
        device->id = (int)id;
        device->environment = driver_environment(device);
        APPEND(session->devices, session->device_count, device_copy(device));
        APPEND(session->homes, id, (struct device_home){duplicate(query->vendors), i, query->process});
        query->process = NULL;
    }
    if (query->reply.device_count == 0)
        add_broken_driver(session, driver, duplicate(query->reply.error));
}

static void discover(struct session *session) {
    struct drivers drivers = drivers_list();
    struct driver_query *queries = allocate(drivers.count, sizeof *queries);
    for (size_t i = 0; i < drivers.count; i++)
        begin_query(session, &drivers.items[i], i, &queries[i]);
    await_queries(queries, drivers.count, session->request->settings.timeout);
    struct strings loaded = {0}; /* one library may be listed under two names */
    for (size_t i = 0; i < drivers.count; i++) {
        const char *library = queries[i].reply.library;
        if (!*library || !strings_contain(&loaded, library))
            take_devices(session, &drivers.items[i], &queries[i]);
        strings_add(&loaded, library);
        process_stop(queries[i].process);
        form_free(&reply_form, &queries[i].reply);
        free(queries[i].vendors);
    }
    strings_free(&loaded);
    free(queries);
    drivers_free(&drivers);
}

/* Fails with `headline`, and a line for each device and each broken driver. */
static bool fail_with_choices(const struct session *session, const char *headline, struct error *error) {
    struct strings lines = {0};
    for (size_t i = 0; i < session->device_count; i++) {
        const struct device *device = &session->devices[i];
        strings_adopt(&lines, format("%d  %s  %.100s (%.60s)", device->id, device->type, device->name,
                                     device->platform));
    }
    for (size_t i = 0; i < session->broken_driver_count; i++)
        strings_adopt(&lines, format("driver %s: %s", session->broken_drivers[i].driver,
                                     session->broken_drivers[i].error));
    fail(error, "%s", headline);
    for (size_t i = 0; i < lines.count; i++) {
        char *line = printable(lines.items[i]);
        fail(error, "%s\n  %s", error->text, line);
        free(line);
    }
    strings_free(&lines);
    return false;
}

static bool select_devices(struct session *session, struct error *error) {
    const struct strings *selectors = &session->request->devices;
    for (size_t d = 0; d < session->device_count; d++)
        session->selected[d] = selectors->count == 0;
    for (size_t s = 0; s < selectors->count; s++) {
        bool any = false;
        for (size_t d = 0; d < session->device_count; d++)
            if (device_matches(&session->devices[d], selectors->items[s]))
                any = session->selected[d] = true;
        if (!any) {
            fail(error, "no device matches '%s'; the choices are:", selectors->items[s]);
            return fail_with_choices(session, error->text, error);
        }
    }
    return true;
}

/* A device without SPIR-V only skips, and needs no tools. */
static bool has_tools(const struct session *session, struct error *error) {
    unsigned flags = 0;
    for (size_t i = 0; i < session->request->flag_sets.count; i++)
        flags |= flags_in_force(session->request->flag_sets.items[i]);
    for (size_t d = 0; (flags & FLAG_SPIRV) && d < session->device_count; d++)
        if (session->selected[d] && device_has_spirv(&session->devices[d]))
            return spirv_tools_found(error);
    return true;
}

bool session_open(struct session *session, const struct request *request, struct error *error) {
    *session = (struct session){.request = request};
    catch_interrupts();
    session->scratch = scratch_create(error);
    if (!session->scratch)
        return false;
    discover(session);
    session->devices = reallocate(session->devices, session->device_count + 1, sizeof *session->devices);
    session->homes = reallocate(session->homes, session->device_count + 1, sizeof *session->homes);
    session->selected = allocate(session->device_count + 1, sizeof *session->selected);
    session->has_room = true;
    if (interrupted())
        return fail(error, "interrupted");
    if (session->device_count == 0)
        return fail_with_choices(
            session,
            "no OpenCL platform with a device was found. Install your GPU's OpenCL driver, or "
            "PoCL for the CPU\n(Debian and Ubuntu: sudo apt-get install pocl-opencl-icd).",
            error);
    return select_devices(session, error) && has_tools(session, error);
}

const struct device *session_add_driver(struct session *session, const char *library) {
    if (!session->has_room)
        return NULL;
    session->has_room = false;
    struct driver_query query = {0};
    begin_query(session, &(struct driver){.library = (char *)library}, SIZE_MAX, &query);
    await_queries(&query, 1, session->request->settings.timeout);
    struct device *device = query.reply.device_count ? &session->devices[session->device_count] : NULL;
    if (device) {
        *device = device_copy(&query.reply.devices[0]);
        device->id = (int)session->device_count++;
        session->homes[device->id] = (struct device_home){query.vendors, 0, query.process};
    } else {
        process_stop(query.process);
        free(query.vendors);
    }
    form_free(&reply_form, &query.reply);
    return device;
}

void session_close(struct session *session) {
    for (size_t i = 0; i < session->device_count; i++)
        if (session->homes[i].spare)
            process_kill(session->homes[i].spare);
    for (size_t i = 0; i < session->device_count; i++) {
        process_stop(session->homes[i].spare);
        free(session->homes[i].vendors);
        device_free(&session->devices[i]);
    }
    if (session->scratch)
        scratch_remove(session->scratch);
    free(session->scratch);
    free(session->homes);
    free(session->devices);
    free(session->selected);
    form_free(LIST_OF(&driver_error_form), &session->broken_drivers);
    form_free(LIST_OF(&incident_form), &session->unrepeated);
    *session = (struct session){0};
}

struct results session_results(const struct session *session) {
    struct results results = results_blank();
    struct results_head *head = &results.head;
    head->run.settings = session->request->settings;
    for (size_t i = 0; i < session->device_count; i++)
        if (session->selected[i])
            APPEND(head->devices, head->device_count, device_copy(&session->devices[i]));
    for (size_t i = 0; i < session->broken_driver_count; i++)
        form_append_copy(&driver_error_form, &head->driver_errors, &session->broken_drivers[i]);
    return results;
}

void session_take_incidents(struct session *session, struct run *run) {
    for (size_t i = 0; i < session->unrepeated_count; i++)
        APPEND(run->incidents, run->incident_count, session->unrepeated[i]);
    session->unrepeated_count = 0;
}

void session_send_order(const struct session *session, struct process *worker, int device, const json_t *spec,
                        struct worker_order order) {
    order.device = session->devices[device];
    order.index = session->homes[device].index;
    order.settings = session->request->settings;
    order.spec = json_dumps(spec, JSON_COMPACT | JSON_ENCODE_ANY);
    channel_put(&worker->channel, &order_form, &order);
    free(order.spec);
}

struct process *session_worker(struct session *session, int device, struct error *error) {
    struct device_home *home = &session->homes[device];
    struct process *process = home->spare;
    home->spare = NULL;
    return process ? process : start(session, home->vendors, error);
}
