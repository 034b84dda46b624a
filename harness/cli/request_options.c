#include "harness/cli/request_options.h"

#include <stddef.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/plan/request.h"

enum { MOST_MATRIX_FLAGS = 8 };

/* `most` bounds the number of options. */
static bool check_flags(const char *value, size_t most, struct error *error) {
    struct strings options = flags_split(value), known = strings_split("contract-off spirv none", " ");
    bool ok = options.count <= most ||
              fail(error, "%zu flags make too many combinations; the most is %zu", options.count, most);
    for (size_t i = 0; ok && i < options.count; i++) {
        const char *option = options.items[i];
        if (starts_with(option, "--device") || starts_with(option, "--depth"))
            ok = fail(error, "'%s' is an option of clgauge, not a flag set", option);
        else if (i == 0 && *option != '-' && !strings_contain(&known, option))
            ok = fail(error,
                      "'%s' is no compiler flag; a set holds flags that start with '-', or contract-off, "
                      "spirv or none",
                      option);
    }
    strings_free(&options);
    strings_free(&known);
    return ok;
}

static bool read_flags(void *sets, const char *value, struct error *error) {
    if (!check_flags(value, SIZE_MAX, error))
        return false;
    flag_sets_add(sets, value);
    return true;
}

static bool read_matrix(void *sets, const char *value, struct error *error) {
    if (!check_flags(value, MOST_MATRIX_FLAGS, error))
        return false;
    flag_sets_add_matrix(sets, value);
    return true;
}

static bool read_widths(void *field, const char *value, struct error *error) {
    static const char *const choices[] = {"1", "2", "3", "4", "8", "16", "all"};
    static const unsigned masks[] = {WIDTH(1), WIDTH(2), WIDTH(3), WIDTH(4), WIDTH(8), WIDTH(16), ALL_WIDTHS};
    struct strings words = strings_split(value, ", ");
    size_t index = 0;
    bool ok = words.count > 0 || parse_choice(value, choices, COUNT_OF(choices), &index, error);
    for (size_t i = 0; ok && i < words.count; i++) {
        ok = parse_choice(words.items[i], choices, COUNT_OF(choices), &index, error);
        *(unsigned *)field |= ok ? masks[index] : 0;
    }
    strings_free(&words);
    return ok;
}

static bool read_depth(void *field, const char *value, struct error *error) {
    size_t index;
    if (!parse_choice(value, depth_names, COUNT_OF(depth_names), &index, error))
        return false;
    *(enum depth *)field = (enum depth)index;
    return true;
}

static bool read_inputs(void *field, const char *value, struct error *error) {
    return parse_whole_number(value, 1, UINT64_C(1) << 40, field, error);
}

static bool read_search(void *field, const char *value, struct error *error) {
    return parse_whole_number(value, 0, UINT64_C(1) << 40, field, error);
}

bool read_seed(void *field, const char *value, struct error *error) {
    return parse_whole_number(value, 0, INT64_MAX, field, error);
}

#define AT(field) offsetof(struct request, field)

const struct option device_options[] = {
    {"--device", NULL, "SEL", "an index, cpu, gpu, a UUID, a PCI address or part of a name; repeatable",
     read_repeated, AT(devices)},
    {"--timeout", NULL, "S", "the longest one build or launch may take (60; 2 for small CPU kernels)",
     read_seconds, AT(settings.timeout)},
    {"--jobs", NULL, "N", "devices at once (all GPUs, and one CPU device)", read_count, AT(jobs)},
    {"--threads", NULL, "N", "host threads for building and judging (all cores)", read_count, AT(threads)},
    {"--no-cache", NULL, NULL, "bypass the drivers' kernel caches", read_switch, AT(no_cache)},
    {0},
};

const struct option test_options[] = {
    {"--exclude", NULL, "PATTERN", "leave these tests out; repeatable", read_repeated, AT(excludes)},
    {0},
};

const struct option cell_options[] = {
    {"--flags", NULL, "'SET'", "build options (also contract-off, spirv) as one set, or none; repeatable",
     read_flags, AT(flag_sets)},
    {"--matrix", NULL, "'A B C'", "every combination of these flags", read_matrix, AT(flag_sets)},
    {"--widths", NULL, "1,4", "vector widths, out of 1, 2, 3, 4, 8, 16, or all", read_widths, AT(widths)},
    {"--depth", NULL, "DEPTH", "quick (the default), standard or exhaustive", read_depth, AT(settings.depth)},
    {"--inputs", NULL, "N", "inputs per sampled cell", read_inputs, AT(settings.inputs)},
    {"--search", NULL, "N", "inputs for each worst-case search; 0 for none (by depth; none at quick)",
     read_search, AT(settings.search)},
    {"--seed", NULL, "N", "seed of the sampled inputs (1)", read_seed, AT(settings.seed)},
    {"--no-guards", NULL, NULL, "plain buffers, without poisoned guard zones", read_switch,
     AT(settings.no_guards)},
    {0},
};
