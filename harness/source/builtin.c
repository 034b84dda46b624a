/* Calls of built-in functions: their types, and what they become in double. */
#include "harness/base/memory.h"
#include "harness/source/parser.h"

/* Those that have a native_ or half_ form, and a fast_ one. */
static const char approximated[] = "cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan";
static const char geometric[] = "distance length normalize";

/* These mean the same in double, and return what they take. */
static const char same_in_double[] = "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi "
                                     "cbrt ceil copysign cosh cospi erfc erf expm1 "
                                     "fabs fdim floor fma fmax fmin fmod fract frexp hypot ldexp lgamma "
                                     "lgamma_r log1p logb mad maxmag minmag modf pow "
                                     "pown remainder remquo rint rootn round sincos sinh sinpi tanh tanpi "
                                     "tgamma trunc clamp degrees max min mix radians "
                                     "step smoothstep sign cross normalize to_global to_local to_private";
static const char relational[] =
    "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite "
    "isinf isnan isordered isunordered signbit";
static const char without_result[] =
    "printf prefetch async_work_group_copy async_work_group_strided_copy get_fence";

static const struct {
    const char *name, *cause;
} bound_to_format[] = {
    {"nextafter", "steps by the spacing of floats"},
    {"isnormal", "asks about the range of float"},
    {"bitselect", "works on the bits of a float"},
};

struct call {
    struct parser *parser;
    const struct token *token;
    const char *name;
    const struct value *whole, *arguments;
    size_t count;
    struct ctype type; /* of the result */
};

bool is_rewrite_target(const char *name) {
    return word_among(name, approximated) || word_among(name, geometric);
}

static const char *after(const char *text, const char *prefix) {
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static void rename_call(const struct call *call, const char *name) {
    replace_token(call->parser, call->whole->first, name);
}

static bool takes_narrow(const struct call *call) {
    for (size_t i = 0; i < call->count; i++)
        if (reaches_narrow(&call->arguments[i].type))
            return true;
    return false;
}

static bool conversion(struct call *call) {
    const char *converted = after(call->name, "convert_"), *reinterpreted = after(call->name, "as_");
    struct ctype type;
    const char *rest =
        converted || reinterpreted ? read_number_type(converted ? converted : reinterpreted, &type) : NULL;
    if (!rest || (reinterpreted && *rest))
        return false;
    call->type = type;
    if (reinterpreted && (is_narrow(&type) || takes_narrow(call)))
        refuse(call->parser, call->token, "%s depends on the bits of a float", call->name);
    else if (is_narrow(&type) && word_among(rest, "_rtz _rtp _rtn"))
        refuse(call->parser, call->token, "%s rounds to a narrower type on purpose", call->name);
    else if (is_narrow(&type))
        rename_call(call, KEPT(call->parser, "convert_double%s", width_suffix(type.width)));
    return true;
}

/* These exist for float alone, so they take integers too; the precise ones would be ambiguous. */
static bool approximation(struct call *call) {
    const char *precise = after(call->name, "native_");
    precise = precise ? precise : after(call->name, "half_");
    precise = precise ? precise : after(call->name, "fast_");
    if (!precise || call->count == 0 || !(is_rewrite_target(precise) || word_among(precise, "divide recip")))
        return false;
    for (size_t i = 0; i < call->count; i++)
        if (call->arguments[i].type.width <= 1)
            wrap(call->parser, &call->arguments[i], "(double)(", ")");
    if (strcmp(precise, "divide") == 0 && call->count == 2)
        rewrite(call->parser, call->whole, "(($1) / ($2))", call->arguments);
    else if (strcmp(precise, "recip") == 0)
        rewrite(call->parser, call->whole, "(1.0 / ($1))", call->arguments);
    else
        rename_call(call, precise);
    call->type =
        number_type(F32, word_among(precise, "distance length") ? 1 : (int)larger(call->type.width, 1));
    return true;
}

/* A buffer of halves becomes one of doubles, so vload_half and vstore_half become plain loads and stores. */
static bool transfer(struct call *call) {
    const char *loaded = after(call->name, "vload"), *rest = loaded ? loaded : after(call->name, "vstore");
    if (!rest || call->count != (loaded ? 2 : 3) || !is_address(&call->arguments[call->count - 1].type))
        return false;
    const struct ctype *memory = call->arguments[call->count - 1].type.target;
    bool aligned = *rest == 'a';
    const char *halves = after(rest + aligned, "_half");
    long lanes = strtol(halves ? halves : rest, NULL, 10);
    int width = lanes > 1 && lanes <= 16 ? (int)lanes : 1;
    call->type = loaded ? number_type(halves ? F32 : memory->scalar, width) : (struct ctype){0};
    if (!halves)
        return true;
    if (!is_narrow(memory) || strstr(halves, "_rtz") || strstr(halves, "_rtp") || strstr(halves, "_rtn"))
        refuse(call->parser, call->token, "%s %s", call->name,
               is_narrow(memory) ? "rounds to a narrower type on purpose" : "reads another type as halves");
    const char *pattern =
        width == 1 ? (loaded ? "(($2)[$1])" : "((void)(($3)[$2] = ($1)))")
        : width == 3 && aligned
            ? (loaded ? "vload3(0, ($2) + 4 * ($1))" : "vstore3($1, 0, ($3) + 4 * ($2))")
            : KEPT(call->parser, loaded ? "vload%d($1, $2)" : "vstore%d($1, $2, $3)", width);
    rewrite(call->parser, call->whole, pattern, call->arguments);
    return true;
}

/* Those with an integer argument that must be as wide as the floats. */
static bool masked(struct call *call) {
    const struct value *last = &call->arguments[call->count - 1];
    struct ctype data = call->arguments[0].type;
    if (strcmp(call->name, "select") == 0 && call->count == 3) {
        call->type = common_type(&data, &call->arguments[1].type);
        widen_mask(call->parser, last, &call->type);
        return true;
    }
    if (strcmp(call->name, "nan") == 0) {
        int size = last->type.form == FORM_NUMBER ? type_info[last->type.scalar].size : 4;
        data = number_type(size == 2 ? F16 : size == 8 ? F64 : F32, 1);
    } else if (!word_among(call->name, "shuffle shuffle2")) {
        return false;
    }
    call->type = data;
    call->type.width = last->type.width;
    if (is_narrow(&data))
        wrap(call->parser, last, KEPT(call->parser, "convert_ulong%s((", width_suffix(last->type.width)),
             "))");
    return true;
}

static bool unchanged(struct call *call) {
    const char *name = call->name;
    if (word_among(name, relational)) {
        call->type = keep_truth_width(call->parser, call->whole, &call->type);
    } else if (word_among(name, "dot distance length")) {
        call->type.width = 1;
    } else if (word_among(name, "any all ilogb")) {
        call->type = number_type(I32, strcmp(name, "ilogb") == 0 ? call->type.width : 1);
    } else if (strcmp(name, "upsample") == 0 && call->type.form == FORM_NUMBER) {
        call->type.scalar = integer_type((int)smaller(2 * type_info[call->type.scalar].size, 8), true);
    } else if (word_among(name, without_result)) {
        call->type = (struct ctype){0};
    } else if (starts_with(name, "work_group_") || starts_with(name, "sub_group_")) {
        call->type = call->arguments[0].type;
    } else {
        return word_among(name, same_in_double) || word_among(name, approximated);
    }
    return true;
}

/* What is left is harmless unless a float goes in or comes out. */
static void other(struct call *call) {
    const char *cause = "is not known to mean the same in double";
    bool atomic = starts_with(call->name, "atom"), image = strstr(call->name, "_image");
    for (size_t i = 0; i < COUNT_OF(bound_to_format); i++)
        cause = strcmp(call->name, bound_to_format[i].name) == 0 ? bound_to_format[i].cause : cause;
    bool on_floats =
        atomic ? call->count > 0 && reaches_narrow(&call->arguments[0].type) : takes_narrow(call);
    if (on_floats || word_among(call->name, "read_imagef read_imageh") ||
        (starts_with(call->name, "__builtin_") && ends_with(call->name, "f")))
        refuse(call->parser, call->token, "%s %s", call->name,
               atomic  ? "on a float has no counterpart in double"
               : image ? "works on an image, which holds no doubles"
                       : cause);
    if (atomic || call->type.form != FORM_NUMBER)
        call->type = number_type(I32, 1);
    if (starts_with(call->name, "read_image"))
        call->type = number_type(I32, 4);
}

struct ctype call_builtin(struct parser *parser, const struct value *whole, const struct value *arguments,
                          size_t count) {
    const struct token *token = &parser->tokens[whole->first];
    struct call call = {parser, token, token->name->text, whole, arguments, count, {0}};
    for (size_t i = 0; i < count; i++) {
        /* An address after the first argument is where a second result goes. */
        if (i == 0 ||
            (!is_address(&arguments[i].type) && !(is_narrow(&call.type) && arguments[i].type.scalar > F64)))
            call.type = common_type(&call.type, &arguments[i].type);
    }
    if (count == 0 ||
        !(conversion(&call) || approximation(&call) || transfer(&call) || masked(&call) || unchanged(&call)))
        other(&call);
    return call.type;
}
