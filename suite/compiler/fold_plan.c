/* Which built-ins have folding tests, and their jobs. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/plan/quirks.h"
#include "harness/sweep/catalog.h"
#include "suite/compiler/fold.h"

/* A job is one kernel. Compiling it takes longer than linearly in its sites, and a third as long if they
 * stand apart from the kernel. */
enum { SITES_A_JOB = 200, LONG_SITE = 4 };

const char *const fold_variant_names[FOLD_VARIANTS] = {"literal", "run-time", "last-literal",
                                                       "first-literal"};

/* Lane-wise functions for which compilers have an evaluator or rewriting rules. */
static const struct row {
    const char *family, *names, *types;
    bool is_long;
} rows[] = {
    {"math", "add subtract multiply divide sqrt fma fmin fmax copysign rint round floor", "f32 f64", false},
    {"math", "add multiply divide fma", "f16", false},
    {"math", "ceil trunc fabs rsqrt", "f32", false},
    {"math", "exp exp2 log log2 sin cos tan atan2 tanh cbrt pow pown ldexp frexp fmod remainder", "f32",
     true},
    {"math", "exp log sin pow", "f64", true},
    {"relational", "less not_equal isnan signbit", "f32", false},
    {"convert", "int int_sat int_sat_rte uint_sat uchar_sat_rtp long_sat_rtn vstore_half vstore_half_rtz",
     "f32", false},
    {"convert", "float float_rtz float_rtp int_sat ulong_sat", "f64", false},
    {"convert", "float float_rtn char_sat", "i32", false},
    {"convert", "float double_rtp int_sat", "u64", false},
    {"integer", "divide modulo", "i8 u16 i32 u32 i64 u64", false},
    {"integer", "multiply shift_left shift_right rotate mul_hi add_sat mad_sat", "i32 u64", false},
    {"integer", "shift_right rotate abs_diff sub_sat rhadd clz", "i8", false},
    {"integer", "abs clz popcount mul24", "i32", false},
    {"integer", "mul_hi mad_sat", "i64", false},
};

static struct fold_test *tests;
static size_t test_count;

static void define_row(const struct row *row) {
    struct strings names = strings_split(row->names, " "), types = strings_split(row->types, " ");
    const bool converts = strcmp(row->family, "convert") == 0;
    for (size_t t = 0; t < types.count; t++) {
        for (size_t n = 0; n < names.count; n++) {
            const char *name = names.items[n], *type = types.items[t];
            char *swept = format("%s/%s/%s", row->family, name, type);
            APPEND(tests, test_count,
                   (struct fold_test){
                       format("compiler/fold_%s%s/%s", converts && *name != 'v' ? "to_" : "", name, type),
                       sweep_test_named(swept, NULL), row->is_long});
            free(swept);
        }
    }
    strings_free(&names);
    strings_free(&types);
}

static void define_tests(void) {
    const bool defined = test_count > 0;
    for (size_t i = 0; i < COUNT_OF(rows) && !defined; i++)
        define_row(&rows[i]);
}

const struct fold_test *fold_test_named(const char *name) {
    define_tests();
    for (size_t i = 0; i < test_count; i++)
        if (strcmp(tests[i].name, name) == 0)
            return &tests[i];
    return NULL;
}

static void list(struct strings *names) {
    define_tests();
    for (size_t i = 0; i < test_count; i++)
        strings_add(names, tests[i].name);
}

/* The jobs of one flag set and width. */
struct planner {
    const struct request *request;
    const struct device *device;
    const char *flag_set;
    int width;
    struct job *job;
    size_t sites; /* in that job */
};

static bool has_floats(const struct operation *operation, enum type type) {
    return operation->type == type || operation->results[0] == type;
}

/* Whether the default matrix has this flag set for the operation. */
static bool is_borne_on(const struct operation *operation, unsigned flags) {
    if (flags & FLAG_ROUNDED_DIVIDE_SQRT)
        return operation->function->flag_rounds_it && operation->type == F32;
    return !(flags & FLAG_DENORMS_ARE_ZERO) || has_floats(operation, F32);
}

static void add_test(struct planner *planner, const struct fold_test *test, struct plan *plan) {
    const struct operation operation = operation_of(test->swept, 0, planner->width);
    const enum depth depth = planner->request->settings.depth;
    const unsigned flags = flags_in_force(planner->flag_set);
    if (planner->request->flag_sets.count == 0 && !is_borne_on(&operation, flags))
        return;
    const char *refusal = sweep_refusal(&operation, planner->device, planner->flag_set);
    if (!refusal && (flags & FLAG_SINGLE_CONSTANTS) && operation.type == F64)
        refusal = "under -cl-single-precision-constant there are no f64 literals";
    const bool apart = device_has_quirk(planner->device, QUIRK_COMPILES_KERNELS_THRICE);
    if (!planner->job || planner->sites >= (size_t)SITES_A_JOB * (apart ? 3 : 1)) {
        planner->job = plan_add_job(plan, "folding", planner->device->id, NULL);
        planner->job->cost = 0.2;
        planner->sites = 0;
    }
    const int variants = operation.operand_count == 1 ? FOLD_LAST_LITERAL
                         : depth == QUICK             ? FOLD_FIRST_LITERAL
                                                      : FOLD_VARIANTS;
    for (int variant = 0; variant < variants; variant++) {
        const size_t sites = fold_site_count(test, (enum fold_variant)variant, planner->width, depth) *
                             (test->is_long ? LONG_SITE : 1);
        job_add_cell(planner->job, test->name, fold_variant_names[variant], planner->flag_set, planner->width,
                     refusal);
        planner->job->cost += 0.002 * (double)sites;
        planner->sites += sites;
    }
}

static void plan_folds(const struct request *request, const struct device *device, struct plan *plan) {
    define_tests();
    const bool quick = request->settings.depth == QUICK;
    struct strings sets = request_flag_sets(
        request, quick ? 0 : FLAG_OPT_DISABLE | FLAG_ROUNDED_DIVIDE_SQRT | FLAG_DENORMS_ARE_ZERO);
    const unsigned widths = request->widths ? request->widths : quick ? WIDTH(1) : WIDTH(1) | WIDTH(4);
    for (size_t s = 0; s < sets.count; s++) {
        for (int width = 1; width <= 16; width++) {
            struct planner planner = {request, device, sets.items[s], width, NULL, 0};
            for (size_t i = 0; i < test_count && (widths & WIDTH(width)); i++)
                if (request_selects(request, tests[i].name))
                    add_test(&planner, &tests[i], plan);
        }
    }
    strings_free(&sets);
}

static const struct family folds_family = {.rank = 52, .list = list, .plan = plan_folds};
REGISTER_FAMILY(folds_family)
