/* The macros that an OpenCL compiler defines, as far as a conditional or the promotion must know them. */
#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/source/preprocess.h"

static const char usual_extensions[] =
    "cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";

/* A limit of float or half keeps its value, which a double holds exactly: it is part of what the kernel
 * computes. With DBL_MAX for FLT_MAX, a kernel that returns it for "nothing found" would seem wrong. */
static const char values[] =
    "CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300 "
    "__OPENCL_VERSION__=300 __ENDIAN_LITTLE__=1 __kernel_exec(n,type)=kernel kernel_exec(n,type)=kernel "
    "_Pragma(text)= CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-128) SCHAR_MAX=127 SCHAR_MIN=(-128) UCHAR_MAX=255 "
    "SHRT_MAX=32767 SHRT_MIN=(-32768) USHRT_MAX=65535 INT_MAX=2147483647 INT_MIN=(-2147483647-1) "
    "UINT_MAX=0xffffffff LONG_MAX=0x7fffffffffffffffL LONG_MIN=(-0x7fffffffffffffffL-1) "
    "ULONG_MAX=0xffffffffffffffffUL FLT_RADIX=2 FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 "
    "FLT_MIN_10_EXP=(-37) FLT_MIN_EXP=(-125) FLT_MAX=0x1.fffffep127f MAXFLOAT=0x1.fffffep127f "
    "FLT_MIN=0x1p-126f FLT_EPSILON=0x1p-23f HALF_RADIX=2 HALF_DIG=3 HALF_MANT_DIG=11 HALF_MAX_10_EXP=4 "
    "HALF_MAX_EXP=16 HALF_MIN_10_EXP=(-4) HALF_MIN_EXP=(-13) HALF_MAX=0x1.ffcp15h HALF_MIN=0x1p-14h "
    "HALF_EPSILON=0x1p-10h DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024 "
    "DBL_MIN_10_EXP=(-307) DBL_MIN_EXP=(-1021) DBL_MAX=0x1.fffffffffffffp1023 DBL_MIN=0x1p-1022 "
    "DBL_EPSILON=0x1p-52";

/* Defined, but left for the oracle's compiler to expand. */
static const char opaque[] = "INFINITY NAN HUGE_VAL HUGE_VALF NULL FP_ILOGB0 FP_ILOGBNAN CLK_LOCAL_MEM_FENCE "
                             "CLK_GLOBAL_MEM_FENCE __FILE__ __LINE__";

static const struct {
    const char *name, *digits;
} constants[] = {
    {"E", "2.71828182845904523536"},        {"LOG2E", "1.44269504088896340736"},
    {"LOG10E", "0.434294481903251827651"},  {"LN2", "0.693147180559945309417"},
    {"LN10", "2.30258509299404568402"},     {"PI", "3.14159265358979323846"},
    {"PI_2", "1.57079632679489661923"},     {"PI_4", "0.785398163397448309616"},
    {"1_PI", "0.318309886183790671538"},    {"2_PI", "0.636619772367581343076"},
    {"2_SQRTPI", "1.12837916709551257390"}, {"SQRT2", "1.41421356237309504880"},
    {"SQRT1_2", "0.707106781186547524401"},
};

/* NAME, or NAME=VALUE. Quotes only hold blanks together, unless escaped. */
static void add_definition(struct text *text, const char *definition) {
    bool has_value = false;
    text_add(text, "#define ");
    for (const char *at = definition; *at; at++) {
        bool escaped = at[0] == '\\' && at[1] == '"', divides = *at == '=' && !has_value;
        at += escaped;
        has_value |= divides;
        text_add_bytes(text, divides || *at == '\n' ? " " : at, escaped || *at != '"');
    }
    text_add(text, "%s\n", has_value ? "" : " 1");
}

static void add_definitions(struct text *text, const char *list, bool as_themselves) {
    struct strings items = strings_split(list, " \t\n");
    for (size_t i = 0; i < items.count; i++)
        if (as_themselves)
            text_add(text, "#define %s %s\n", items.items[i], items.items[i]);
        else
            add_definition(text, items.items[i]);
    strings_free(&items);
}

char *predefined_macros(const struct unit *unit) {
    const struct source *source = unit->source;
    struct text text = {0};
    add_definitions(&text, values, false);
    add_definitions(&text, opaque, true);
    add_definitions(&text, source->extensions ? source->extensions : usual_extensions, false);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        for (int form = 0; form < 3; form++)
            text_add(&text, "#define M_%s%s %s%s\n", constants[i].name,
                     (const char *[]){"", "_F", "_H"}[form], constants[i].digits,
                     (const char *[]){"", "f", "h"}[form]);
    add_definition(&text, "__OPENCL_C_VERSION__=120");
    for (size_t i = 0; i < unit->options.count; i++) {
        const char *option = unit->options.items[i];
        char major, minor;
        if (starts_with(option, "-D"))
            add_definition(&text, option + 2);
        else if (starts_with(option, "-U"))
            text_add(&text, "#undef %s\n", option + 2);
        else if (strcmp(option, "-cl-fast-relaxed-math") == 0)
            add_definition(&text, "__FAST_RELAXED_MATH__");
        else if (sscanf(option, "-cl-std=CL%c.%c", &major, &minor) == 2)
            text_add(&text, "#define __OPENCL_C_VERSION__ %c%c0\n", major, minor);
    }
    return text_take(&text);
}
