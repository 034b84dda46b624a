/* From a request to the jobs of a swept family. */
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/plan/quirks.h"
#include "harness/simd/simd.h"
#include "harness/sweep/catalog.h"

enum { FIRST_PACK = 6 }; /* tests: a small first job brings the first rows soon */

struct sweep_planner {
    const struct sweep_family *family;
    const struct request *request;
    const struct device *device;
    struct strings flag_sets;
    struct job *job;
    size_t room; /* tests that the job can still take */
    const struct sweep_test *last;
};

static bool is_exhaustive(const struct sweep_planner *planner, const struct sweep_test *test) {
    const unsigned widths = test->function->signature->widths;
    struct operation operation = operation_of(test, 0, widths ? __builtin_ctz(widths) : 1);
    return sweep_extent(&operation, &planner->request->settings, planner->device).enumerated > UINT16_MAX + 1;
}

/* What a quick run leaves out of its default flag sets, to spare the compiler. */
static bool is_spared(const struct sweep_planner *planner, const struct sweep_test *test, int width,
                      const char *flags) {
    const struct request *request = planner->request;
    if (request->settings.depth != QUICK || request->flag_sets.count || !*flags)
        return false;
    if (planner->family->is_math)
        return test->type != F32 && flags_in_force(flags) == FLAG_ROUNDED_DIVIDE_SQRT;
    return width > 1 && !request->widths;
}

static void add_cells(struct sweep_planner *planner, const struct sweep_test *test, unsigned mixed_form,
                      int width) {
    const struct settings *settings = &planner->request->settings;
    const struct operation operation = operation_of(test, mixed_form, width);
    const struct extent extent = sweep_extent(&operation, settings, planner->device);
    const double seconds_an_input = planner->device->simulated      ? 2e-5
                                    : vector_oracle_for(&operation) ? 3e-9
                                                                    : 3e-8;
    char *variant = mixed_form_name(test->function->signature, mixed_form);
    for (size_t i = 0; i < planner->flag_sets.count; i++) {
        const char *flags = planner->flag_sets.items[i];
        if (is_spared(planner, test, width, flags))
            continue;
        job_add_cell(planner->job, test->name, variant, flags, width,
                     sweep_refusal(&operation, planner->device, flags));
        planner->job->cost += planner->family->cell_cost / (settings->depth == QUICK ? 6 : 1) +
                              (double)(extent.enumerated + extent.sampled) * seconds_an_input;
    }
    free(variant);
}

/* The tests of a new job. Operations that stand apart from their kernel compile in half the time. */
static size_t pack_size(const struct sweep_planner *planner) {
    const struct sweep_family *family = planner->family;
    if (planner->request->settings.depth != QUICK)
        return family->deep_pack;
    if (!planner->last && family->is_math)
        return FIRST_PACK;
    return family->quick_pack * (device_has_quirk(planner->device, QUIRK_COMPILES_KERNELS_THRICE) ? 2 : 1);
}

static void add_test(struct sweep_planner *planner, const struct sweep_test *test, struct plan *plan) {
    const struct call_signature *signature = test->function->signature;
    const bool quick = planner->request->settings.depth == QUICK, exhaustive = is_exhaustive(planner, test);
    const struct sweep_test *last = planner->last;
    /* Functions that need a newer language are built apart. */
    if (planner->room == 0 || exhaustive ||
        needs_newer_language(last->function) != needs_newer_language(test->function) ||
        (planner->family->is_math && last->type != test->type)) {
        planner->room = exhaustive ? 1 : pack_size(planner);
        planner->job = plan_add_job(plan, "sweep", planner->device->id, NULL);
        planner->job->exclusive = exhaustive;
        planner->job->whole = quick;
        planner->job->cost = 0.2 * (double)planner->flag_sets.count;
    }
    planner->room--;
    planner->last = test;
    const unsigned offered = signature->widths ? signature->widths : ALL_WIDTHS;
    const unsigned widths = request_widths(planner->request) & offered;
    const unsigned forms[] = {0, signature->mixed_forms[0], signature->mixed_forms[1]};
    for (size_t f = 0; f < COUNT_OF(forms) && (f == 0 || forms[f]); f++)
        for (int width = f ? 2 : 1; width <= 16; width++)
            if (widths & WIDTH(width))
                add_cells(planner, test, forms[f], width);
}

/* A search follows one cell's errors, so it shares nothing with another. Unless the user names flag sets and
 * widths, there is one: with no flags, of scalars or of the longest geometric vectors. */
static void add_searches(const struct sweep_planner *planner, const struct sweep_test *test,
                         struct plan *plan) {
    const struct request *request = planner->request;
    const unsigned offered = test->function->signature->widths;
    const unsigned widths = request->widths ? request->widths & (offered ? offered : ALL_WIDTHS)
                            : offered       ? WIDTH(31 - __builtin_clz(offered))
                                            : WIDTH(1);
    for (int width = 1; width <= 16; width++) {
        if (!(widths & WIDTH(width)))
            continue;
        const struct operation operation = operation_of(test, 0, width);
        const uint64_t inputs = search_extent(&operation, &request->settings, planner->device);
        for (size_t i = 0; inputs && i < larger(1, request->flag_sets.count); i++) {
            const char *flags = request->flag_sets.count ? planner->flag_sets.items[i] : "";
            struct job *job = plan_add_job(plan, "sweep", planner->device->id, NULL);
            job_add_cell(job, test->name, SEARCH_VARIANT, flags, width,
                         sweep_refusal(&operation, planner->device, flags));
            job->cost = 0.2 + (double)inputs * (vector_oracle_for(&operation) ? 3e-8 : 3e-7);
            job->exclusive = job->cost > 10;
        }
    }
}

void sweep_plan(struct sweep_family *family, const struct request *request, const struct device *device,
                struct plan *plan) {
    sweep_family_load(family);
    struct sweep_planner planner = {family, request, device, request_flag_sets(request, family->bearing),
                                    NULL,   0,       NULL};
    for (size_t i = 0; i < family->count; i++)
        if (request_selects(request, family->tests[i].name))
            add_test(&planner, &family->tests[i], plan);
    for (size_t i = 0; i < family->count; i++)
        if (request_selects(request, family->tests[i].name))
            add_searches(&planner, &family->tests[i], plan);
    strings_free(&planner.flag_sets);
}
