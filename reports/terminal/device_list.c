#include "reports/terminal/device_list.h"

#include "harness/base/memory.h"
#include "harness/record/device.h"
#include "reports/terminal/claims.h"
#include "reports/terminal/table.h"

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

void device_print_failed_queries(struct table_style style, const json_t *device, int indent) {
    const json_t *failed = json_object_get(device, "failed_queries");
    for (size_t i = 0; i < json_array_size(failed); i++)
        print_owned(style, INK_YELLOW, indent, indent + 2,
                    format("Device %d did not answer %s. The specification's minimum is assumed.",
                           (int)get_integer(device, "id"),
                           json_is_string(json_array_get(failed, i))
                               ? json_string_value(json_array_get(failed, i))
                               : "a query"));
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
    device_print_failed_queries(style, device->json, 3);
}

void device_list_print(const struct results *results, FILE *stream) {
    struct table_style style = table_style_for(stream, false);
    table_print_driver_errors(style, results);
    for (size_t i = 0; i < json_array_size(results->devices); i++) {
        struct device device = device_from_json(json_array_get(results->devices, i));
        fputs(i ? "\n" : "", stream);
        print_device(style, &device);
        claims_print_device(style, results, device.id);
    }
}

void device_list_print_json(const struct results *results, FILE *stream) {
    json_t *devices = json_deep_copy(results->devices);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_t *device = json_array_get(devices, i);
        json_object_set_new(device, "probes", claims_to_json(results, (int)get_integer(device, "id")));
    }
    json_t *json = json_pack("{sosO}", "devices", devices, "driver_errors", results->driver_errors);
    json_dumpf(json, stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(json);
}
