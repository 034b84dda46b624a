/* A new family is a row of `families`; related subjects are a row of `kins`. A rule ends with the section of
 * the OpenCL C specification that states it. */
#include "reports/faults/families.h"

#include <fnmatch.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

#define AS_WRITTEN "A kernel must compute what its source says, however it is optimized"
#define BARRIERS "At any barrier, a group's work-items meet and then see each other's writes"
#define PIXELS "A channel converts to and from a colour within a prescribed limit (Conversion Rules)."
#define ATOMICS "An atomic operation is indivisible, and loses no update (Atomic Functions)."

static const struct family_words families[] = {
    {.prefix = "math/",
     .noun = "functions",
     .of_operands = true,
     .rule = "A result must be within its function's limit of the exact one (Relative Error as ULPs)."},
    {.prefix = "convert/",
     .noun = "conversions",
     .of_operands = true,
     .spelling = "convert_",
     .rule = "A conversion gives the value that its rounding mode prescribes (Explicit Conversions)."},
    {.prefix = "integer/",
     .noun = "integer functions",
     .of_operands = true,
     .rule = "Integer results are exact (Operators; Integer Functions)."},
    {.prefix = "relational/",
     .noun = "comparisons",
     .of_operands = true,
     .rule = "A comparison or selection has one right result (Operators; Relational Functions)."},
    {.prefix = "probe/",
     .noun = "probes",
     .of_operands = true,
     .spelling = "the ",
     .kind = " probe",
     .rule = "Arithmetic must be what the device claims and the flags allow (OpenCL Numerical Compliance)."},
    {.prefix = "compiler/",
     .noun = "compiler tests",
     .spelling = "the ",
     .kind = " kernel",
     .rule = AS_WRITTEN ". " BARRIERS " (Synchronization Functions)."},
    {.prefix = "workload/",
     .noun = "workloads",
     .spelling = "the ",
     .kind = " workload",
     .rule =
         "Each operation rounds within its limit, which bounds the whole error (Relative Error as ULPs)."},
    {.prefix = "image/",
     .noun = "image tests",
     .unrelated = true,
     .spelling = "the image test ",
     .rule =
         "Addressing, filtering and conversion of pixels are prescribed (Image Addressing and Filtering)."},
    {.prefix = "subgroup/",
     .noun = "sub-group functions",
     .spelling = "the sub-group test ",
     .rule = "A work-item is told the truth about its sub-group, and a result follows from the values of "
             "that sub-group's work-items (Work-Item Functions; Sub-Group Functions)."},
    {.prefix = "workgroup/",
     .noun = "work-group functions",
     .spelling = "the work-group test ",
     .rule = "The result follows from the values of all work-items (Work-group Collective Functions)."},
    {.prefix = "atomic/", .noun = "atomic functions", .spelling = "the atomic test ", .rule = ATOMICS},
    {.prefix = "vector/",
     .noun = "vector operations",
     .unrelated = true,
     .spelling = "the vector test ",
     .rule = "Each component goes where its index says (Vector Components; Vector Operations)."},
    {.prefix = "layout/",
     .noun = "layout tests",
     .spelling = "the layout test ",
     .rule = "The sizes and alignments of types are prescribed (Alignment of Types)."},
    {.prefix = "printf/",
     .noun = "printf tests",
     .unrelated = true,
     .of_vectors = "printf-vector-fails",
     .spelling = "the printf test ",
     .rule = "The output is what the format string prescribes (printf)."},
    {.prefix = "fuzz/",
     .noun = "kinds of generated kernel",
     .numbered = true,
     .spelling = "a generated ",
     .kind = " kernel",
     .rule = AS_WRITTEN "."},
    {.prefix = "stress/",
     .noun = "stress tests",
     .spelling = "the ",
     .kind = " stress test",
     .rule = "A kernel without races gives the same result in every launch, under any load."},
    {.prefix = "case/",
     .noun = "kernels",
     .rule = "The outputs must be within the case's tolerance, or its default."},
    {.prefix = "", .noun = "tests", .rule = AS_WRITTEN "."},
};

static const struct kin kins[] = {
    {.id = "arithmetic",
     .members = "math/add math/subtract math/multiply math/fma math/mad probe/rounding probe/subnormals "
                "probe/signed_zeros probe/nan probe/infinity probe/fma",
     .noun = "basic operations"},
    {.id = "divide", .members = "math/divide math/reciprocal math/*_divide math/*_recip probe/divide"},
    {.id = "sqrt", .members = "math/sqrt math/rsqrt math/*_sqrt math/*_rsqrt probe/sqrt"},
    {.id = "trig", .members = "math/sin math/cos math/tan math/sincos math/*_sin math/*_cos math/*_tan"},
    {.id = "pi", .members = "math/sinpi math/cospi math/tanpi"},
    {.id = "atan", .members = "math/atan math/atan2 math/atanpi math/atan2pi"},
    {.id = "asin", .members = "math/asin math/acos math/asinpi math/acospi"},
    {.id = "exp", .members = "math/exp math/exp2 math/exp10 math/expm1 math/sinh math/cosh math/*_exp*"},
    {.id = "log", .members = "math/log math/log2 math/log10 math/log1p math/*_log*"},
    {.id = "pow", .members = "math/pow math/powr math/pown math/*_powr"},
    {.id = "lgamma", .members = "math/lgamma math/lgamma_r"},
    {.id = "erf", .members = "math/erf math/erfc"},
    {.id = "round", .members = "math/floor math/ceil math/trunc math/round math/rint"},
    {.id = "exponent", .members = "math/frexp math/ilogb math/logb"},
    {.id = "remainder", .members = "math/fmod math/remainder math/remquo"},
    {.id = "minmax", .members = "math/fmin math/fmax math/minmag math/maxmag math/min math/max math/clamp"},
    {.id = "length", .members = "math/length math/distance math/fast_length math/fast_distance"},
    {.id = "normalize", .members = "math/normalize math/fast_normalize"},
    {.id = "convert-sat",
     .members = "convert/*_sat*",
     .noun = "saturating conversions",
     .rule =
         "A saturating conversion gives 0 for NaN, and the nearest value of its type for one out of range "
         "(Out-of-Range Behavior and Saturated Conversions)."},
    {.id = "vload-half", .members = "convert/vload*", .noun = "loads of half"},
    {.id = "vstore-half", .members = "convert/vstore*", .noun = "stores of half"},
    {.id = "convert-float",
     .members = "convert/float* convert/double* convert/half*",
     .noun = "conversions to floating point"},
    {.id = "convert", .members = "convert/*", .noun = "conversions to integers"},
    {.id = "compare",
     .members = "relational/*equal relational/*less* relational/*greater* relational/*ordered",
     .noun = "comparisons"},
    {.id = "select", .members = "relational/select* relational/conditional"},
    {.id = "int-divide", .members = "integer/divide integer/modulo"},
    {.id = "int-minmax", .members = "integer/min integer/max integer/clamp"},
    {.id = "add-sat", .members = "integer/add_sat integer/sub_sat"},
    {.id = "hadd", .members = "integer/hadd integer/rhadd"},
    {.id = "mul-hi", .members = "integer/mul_hi integer/mad_hi"},
    {.id = "mul24", .members = "integer/mul24 integer/mad24"},
    {.id = "shift", .members = "integer/shift_*"},
    {.id = "int-dot", .members = "integer/dot_*", .noun = "packed dot products"},
    {.id = "literal",
     .members = "compiler/fold_*",
     .noun = "operations on literals",
     .rule = AS_WRITTEN ", and whether its operands are literals or not."},
    {.id = "contraction", .members = "probe/contract*", .noun = "the contraction probes", .as_whole = true},
    {.id = "reassociation",
     .members = "compiler/two_sum compiler/kahan compiler/round_shift probe/reassociation",
     .noun = "tests of the order of operations",
     .as_whole = true,
     .rule = "Without a flag that allows it, a compiler may not rearrange floating-point operations (OpenCL "
             "Numerical Compliance)."},
    {.id = "loops", .members = "compiler/long_loop compiler/counted_loops", .rule = AS_WRITTEN "."},
    {.id = "atomics",
     .members = "compiler/atomic_* compiler/histogram",
     .noun = "kernels with atomics",
     .rule = ATOMICS},
    {.id = "image-read", .members = "image/read_[!w]*", .noun = "image reads", .rule = PIXELS},
    {.id = "image-write", .members = "image/write_*", .noun = "image writes", .rule = PIXELS},
    {.id = "image-border",
     .members = "image/border",
     .rule = "The border is black, and opaque where the format has no alpha (Determining the Border Color)."},
    {.id = "image-address", .members = "image/address_* image/linear_*", .noun = "reads through a sampler"},
    {.id = "shuffle", .members = "vector/shuffle*"},
    {.id = "swizzle", .members = "vector/swizzle_*"},
    {.id = "vector-cast",
     .members = "vector/cast vector/as_type",
     .rule = "A cast keeps the value, and as_type the bits (Conversions and Type Casting)."},
    {.id = "vector-move",
     .members = "vector/vload* vector/vstore* vector/strided_copy",
     .noun = "loads and stores of vectors",
     .rule = "They move exactly the elements that the pointer and offset name (Vector Data Load and Store "
             "Functions)."},
    {.id = "address-space",
     .members = "vector/result_in_* vector/generic_space vector/program_*",
     .noun = "tests of address spaces",
     .rule = "A variable keeps what is stored in it, in every address space (Address Space Qualifiers)."},
    {.id = "struct",
     .members = "layout/size layout/by_value layout/read layout/write layout/call",
     .noun = "tests of structs",
     .rule =
         "A struct's members lie where their alignment puts them, and arrive whole (Alignment of Types)."},
    {.id = "printf-integer",
     .members = "printf/signed printf/unsigned printf/octal printf/hexadecimal",
     .noun = "printf's conversions of integers"},
    {.id = "printf-float",
     .members = "printf/fixed printf/exponent printf/general printf/hex_float printf/not_finite",
     .noun = "printf's conversions of floats"},
    {.id = "guarded-barrier", .members = "compiler/guarded_*"},
    {.id = "live-values", .members = "compiler/live_values compiler/reused_local"},
    {.id = "subgroup-divergent",
     .members = "subgroup/*_divergent subgroup/non_uniform_* subgroup/clustered_* subgroup/broadcast_first",
     .noun = "sub-group functions that only some work-items call"},
    {.id = "subgroup", .members = "subgroup/ids subgroup/*", .noun = "sub-group functions"},
    {.id = "workgroup-scan",
     .members = "workgroup/reduce workgroup/scan workgroup/uniform_*",
     .noun = "work-group reductions and scans"},
    {.id = "float-atomics", .members = "atomic/fetch_*"},
    {.id = "legacy-atomics", .members = "atomic/legacy_*", .noun = "the atomic functions of OpenCL C 1.x"},
    {.id = "atomic-order",
     .members = "atomic/publish atomic/total_order",
     .rule = "What is written before a release is seen after the acquire, and sequentially consistent calls "
             "have one order (Order and Consistency)."},
    {.id = "stress", .members = "stress/*", .noun = "kernels under stress"},
};

const struct family_words *family_words_of(const char *test) {
    const struct family_words *family = families;
    while (!starts_with(test, family->prefix))
        family++;
    return family;
}

static int part_length(const char *name) {
    return (int)strcspn(name, "/");
}

static const char *next_part(const char *name) {
    return name[part_length(name)] ? name + part_length(name) + 1 : name;
}

char *subject_of(const char *test) {
    const char *subject = family_words_of(test)->numbered ? next_part(next_part(test)) : next_part(test);
    return format("%.*s/%.*s", part_length(test), test, part_length(subject), subject);
}

const struct kin *kin_of(const char *subject, int *place) {
    for (const struct kin *kin = kins; kin < kins + COUNT_OF(kins); kin++) {
        int number = 0;
        for (const char *at = kin->members; *at; number++) {
            char glob[64];
            const size_t length = strcspn(at, " ");
            memcpy(glob, at, length);
            glob[length] = '\0';
            at += length + (at[length] == ' ');
            if (fnmatch(glob, subject, 0) != 0)
                continue;
            if (place)
                *place = number;
            return kin;
        }
    }
    return NULL;
}
