/* The result of one cell. A new field is a member here and a row in record_form.c. */
#pragma once

#include "harness/base/types.h"
#include "harness/record/cause.h"
#include "harness/record/details.h"
#include "harness/record/symptom.h"

/* In rising order of badness. */
enum verdict {
    VERDICT_SKIP,
    VERDICT_PASS,
    VERDICT_MEASURED,
    VERDICT_FAIL,
    VERDICT_BUILD_ERROR,
    VERDICT_ERROR,
    VERDICT_TIMEOUT,
    VERDICT_CRASH,
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

static inline bool is_failure(enum verdict verdict) {
    return verdict >= VERDICT_FAIL;
}

/* How a cell stands against a baseline: its `baseline` field. */
enum mark {
    MARK_NONE,
    MARK_NEW,   /* fails, and did not in the baseline */
    MARK_WORSE, /* fails worse than it did, is measured at over twice the error, or is now skipped */
    MARK_KNOWN, /* fails no worse than it did */
    MARK_FLAKY, /* the baseline says that it comes and goes */
    MARK_FIXED, /* failed, and no longer does */
    MARK_COUNT,
};

extern const char *const mark_names[MARK_COUNT];

static inline bool is_regression(enum mark mark) {
    return mark == MARK_NEW || mark == MARK_WORSE;
}

/* What kind of thing a `reason` tells of. The reason itself is only for people. */
enum failure_kind {
    FAILURE_OTHER,
    FAILURE_ZERO_SIGN,
    FAILURE_ROUNDING,
    FAILURE_OVER_LIMIT,
    FAILURE_VALUE, /* of a result that must be exact */
    FAILURE_EDGE_CASE,
    FAILURE_NOT_FINITE, /* NaN or infinite where the answer is not, or the reverse */
    FAILURE_UNWRITTEN,
    FAILURE_BAD_OPTIONS,     /* the driver rejects the build options */
    FAILURE_ORACLE_VARIES,   /* a case's oracle changes from run to run */
    FAILURE_UNSUPPORTED,     /* of a skip: the device lacks what the test needs */
    FAILURE_BEYOND_ROUNDING, /* of a case without a tolerance: further off than rounding can explain */
    FAILURE_KIND_COUNT,
};

/* Starts as record_blank(), and owns all that it points to. Members are blank unless set: see form.h. */
struct record {
    char *test, *variant, *flags;
    char *flags_key; /* the same for every order of the flags */
    int device, width;
    enum verdict verdict;
    enum failure_kind failure_kind;
    char *fault;                 /* the id of its gravest fault */
    struct strings other_faults; /* those of the rest */
    char *reason, *note;
    char *brief; /* a word for a table, in place of an error */

    uint64_t inputs, judged, failures, kernel_ns;
    uint64_t not_finite; /* of a measured cell: wrong NaNs and infinities, which max_ulp leaves out */
    double max_ulp, limit_ulp;
    double limit_used; /* the worst error as a share of its limit */
    char *limit;       /* one that is not in ulps, in words */
    struct worst *worst;
    struct symptom *symptoms; /* of a failing sweep */
    size_t symptom_count;
    struct error_bucket *histogram;
    size_t bucket_count;
    struct binade_error *binades;
    size_t binade_count;
    struct signed_binade *signed_binades;
    size_t signed_binade_count;
    char *digest, *stimulus; /* see hex_hash */
    bool correctly_rounded, order_dependent;
    bool all_inputs;  /* were tried, so max_ulp is a proven maximum and not a lower bound */
    bool only_packed; /* it fails in a kernel that it shares with other tests, and not in one of its own */

    bool flaky;        /* in a baseline: its verdict varies from run to run */
    bool verdict_only; /* in a baseline: kept from a run with other inputs or on another model */
    enum mark mark;

    char *cl_std; /* the -cl-std that clgauge added */
    char *build_log, *driver_output;
    double deadline; /* of a timeout: the seconds that ran out */

    char *claimed, *observed; /* of a probe */
    char *operation;          /* of a folding test: the swept test that failed */
    unsigned literals;        /* of a folding test: bit k is set if operand k is a literal */
    int group_size;           /* of a work-group test */
    struct workload_details *workload;
    struct stress_details *stress;

    /* Of a generated kernel. Failures with the same `signature` and `ingredient` are one fault. */
    int kernel_lines, kernel_bytes;
    char *signature;  /* how it fails, without what varies from kernel to kernel */
    char *ingredient; /* what a kernel needs to fail so; "" if the signature says all, or it is not known */
    char *shrunk;     /* a case file, in one record of the fault at the least */

    /* Of a case. */
    char *source;
    struct output_figures *outputs;
    size_t output_count;
    struct oracle_origin *oracle;
    struct sanitizer_coverage *sanitizer;
    int64_t argument; /* the one that was overrun or left unwritten */
    char *expected_failure;
    char *licensed; /* a mismatch that the flags allow */
    struct strings earlier_stages;
    char *first_divergence, *first_failure;
    /* Of a launch from `clgauge record`. */
    char *kernel;
    int kernel_line;
    int64_t recorded_misses; /* values whose bits are not those that the program got */

    /* From `check` and `explain`. */
    unsigned causes;                   /* see CAUSE_BIT */
    struct strings unknown_causes;     /* straight after `causes`: see form_name_set */
    struct source_location *locations; /* likeliest first */
    size_t location_count;
    enum conclusion conclusion;
    struct strings findings;
    char *fix; /* what to change or to try next, in a sentence or two */
    double amplification;
    char *plain_flags, *fastest_flags, *agrees_under; /* flag sets, so NULL and not "" if there is none */

    /* Only while a file is read or written. */
    bool in_compact_file;
    struct folded_key {
        struct strings flags, stimuli;
        int *widths;
        size_t width_count;
    } folded;
    char *unknown;
};

extern const struct json_form record_form;

static inline bool record_is_flaky(const struct record *record) {
    return record->flaky || record->mark == MARK_FLAKY;
}

struct record record_blank(void);
/* A blank record but for these two. Copies `reason`, which may be NULL. */
struct record record_of_verdict(enum verdict verdict, const char *reason);
/* Copies the strings, as a file would give them back. */
void record_set_key(struct record *record, const char *test, const char *variant, int device,
                    const char *flags, int width);
/* Owns all that it points to, even if `record` only borrows. */
struct record record_copy(const struct record *record);
/* Moves the content out, and leaves `record` blank. */
struct record record_take(struct record *record);
void record_free(struct record *record);

/* Replaces `worst`, and returns it for its args, lane and the like. Takes over `where`, which may be NULL. */
struct worst *record_set_worst(struct record *record, enum type type, real got, real want, char *where);
/* The same where there are no values to show, such as "a write" in place of "none". */
struct worst *record_set_worst_words(struct record *record, const char *got, const char *want, char *where);
void record_drop_worst(struct record *record);
/* Copies the strings. Does nothing if the record has that line already. */
void record_add_location(struct record *record, const char *file, int line, const char *what);
/* These add a blank part, all but the first two unless it is there, and return it. */
struct symptom *record_add_symptom(struct record *record);
struct output_figures *record_add_output(struct record *record);
struct sanitizer_coverage *record_sanitizer(struct record *record);
struct oracle_origin *record_oracle(struct record *record);
struct workload_details *record_workload(struct record *record);
struct stress_details *record_stress(struct record *record);
struct stress_mismatch *record_mismatch(struct record *record);

/* Sixteen hexadecimal digits, for the caller to own: the form of `digest` and `stimulus`. */
char *hex_hash(uint64_t hash);
/* As a line of a results file. The caller frees it. */
char *record_text(const struct record *record);
/* By device, test, variant, flags and width: 0 for equal keys. */
int record_compare(const struct record *a, const struct record *b);
/* The same without the device. */
int record_compare_cells(const struct record *a, const struct record *b);
/* The cell in words: test, variant, flags and width. The caller frees it. */
char *record_title(const struct record *record);
