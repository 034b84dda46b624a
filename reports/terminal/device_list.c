#include "reports/terminal/device_list.h"

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/terminal/claims.h"

static void print_claims(struct table_style style, enum type type, const struct float_claims *claims) {
    if (!claims->present)
        return;
    print_owned(style, INK_PLAIN, 3, 8,
                format("%s  %s, %s, %s%s", type_info[type].name,
                       claims->denormals ? "subnormals" : "may flush subnormals",
                       claims->round_to_nearest ? "rounds to nearest" : "rounds toward zero",
                       claims->fma ? "fused multiply-add" : "no fused multiply-add",
                       claims->rounded_divide_sqrt ? ", correctly rounded divide and sqrt on request" : ""));
}

void member_print_failed_queries(struct table_style style, const struct member *member, int indent) {
    const struct strings *failed = &member->device->failed_queries;
    for (size_t i = 0; i < failed->count; i++)
        print_owned(style, INK_YELLOW, indent, indent + 2,
                    format("Device %d did not answer %s. The specification's minimum is assumed.", member->id,
                           failed->items[i]));
}

static void print_device(struct table_style style, const struct device *device) {
    print_owned(style, INK_BOLD, 0, 3, format("%-2d %s", device->id, device->name));
    print_owned(style, INK_PLAIN, 3, 3, format("%s, driver %s", device->platform, device->driver));
    print_owned(style, INK_PLAIN, 3, 3,
                format("%s, OpenCL %.1f, %s profile, %zu compute units, %.1f GiB%s",
                       device->simulated ? "simulator" : device->type, device->version / 100.0,
                       device->embedded ? "embedded" : "full", device->compute_units,
                       (double)device->global_memory / (1 << 30), device->ecc ? " with ECC" : ""));
    if (*device->uuid || *device->pci)
        print_owned(style, INK_PLAIN, 3, 3,
                    format("%s%s%s%s%s", *device->uuid ? "UUID " : "", device->uuid,
                           *device->uuid && *device->pci ? ", " : "", *device->pci ? "PCI " : "",
                           device->pci));
    for (enum type type = F16; type <= F64; type++)
        print_claims(style, type, &device->floats[type]);
}

void device_list_print(const struct results *results, FILE *stream) {
    struct table_style style = table_style_for(stream, false);
    table_print_driver_errors(style, results);
    const struct results_file source = {.results = *results};
    for (size_t i = 0; i < results->head.device_count; i++) {
        const struct member member = member_of(&source, &results->head.devices[i]);
        fputs(i ? "\n" : "", stream);
        print_device(style, member.device);
        member_print_failed_queries(style, &member, 3);
        claims_print_device(style, &member);
    }
}

/* The probes that ran, each cut to what it found. */
static json_t *probes_json(struct records records) {
    json_t *list = json_array();
    for (size_t i = 0; i < records.count; i++) {
        const struct record *probe = &records.items[i];
        struct record brief = record_blank();
        brief.test = probe->test;
        brief.device = probe->device;
        brief.flags = probe->flags;
        brief.width = probe->width;
        brief.verdict = probe->verdict;
        brief.claimed = probe->claimed;
        brief.observed = probe->observed;
        brief.reason = probe->reason;
        if (is_probe(probe) && probe->verdict != VERDICT_SKIP)
            json_array_append_new(list, form_to_json(&record_form, &brief));
    }
    return list;
}

void device_list_print_json(const struct results *results, FILE *stream) {
    const struct results_head *head = &results->head;
    json_t *devices = form_to_json(LIST_OF(&device_form), &head->devices);
    for (size_t i = 0; i < head->device_count; i++)
        json_object_set_new(json_array_get(devices, i), "probes",
                            probes_json(results_of_device(results, head->devices[i].id)));
    json_t *json = json_pack("{soso}", "devices", devices, "driver_errors",
                             form_to_json(LIST_OF(&driver_error_form), &head->driver_errors));
    json_dumpf(json, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    fputc('\n', stream);
    json_decref(json);
}
