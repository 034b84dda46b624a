/* What calls of built-in functions become in double. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/promoter.h"

/* A buffer of halves becomes one of doubles, so vload_half and vstore_half become plain loads and stores. */
const char promoted_call_macros[] = "#define clgauge_divide(a, b) (a / b)\n"
                                    "#define clgauge_recip(a) (1.0 / a)\n"
                                    "#define clgauge_vload(i, p) (p[i])\n"
                                    "#define clgauge_vstore(x, i, p) ((void)(p[i] = x))\n"
                                    "#define clgauge_vload3(i, p) vload3(0, p + 4 * i)\n"
                                    "#define clgauge_vstore3(x, i, p) vstore3(x, 0, p + 4 * i)\n";

static const char relational[] =
    "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater "
    "isfinite isinf isnan isordered isunordered signbit";

/* By a part of the name. All other built-ins that clang knows mean the same in double. */
static const struct {
    const char *part, *cause;
} bound_to_format[] = {
    {"__", "is not known to mean the same in double"},
    {"nextafter", "steps by the spacing of floats"},
    {"isnormal", "asks about the range of float"},
    {"bitselect", "works on the bits of a float"},
    {"atom", "on a float has no counterpart in double"},
    {"_image", "works on an image, which holds no doubles"},
    {"as_", "depends on the bits of a float"},
    {"_rtz", "rounds to a narrower type on purpose"},
    {"_rtp", "rounds to a narrower type on purpose"},
    {"_rtn", "rounds to a narrower type on purpose"},
    {"amd_", "is not known to mean the same in double"},
    {"intel_", "is not known to mean the same in double"},
};

bool is_promoted_call(struct token name) {
    return token_is(name,
                    "cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan distance length normalize");
}

static const struct node *argument_of(const struct promoter *promoter, const struct node *call, int place) {
    return node_child(promoter->tree, call, place + 1);
}

static const char *after(const char *text, const char *prefix) {
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* Each argument gets brackets, as a macro needs them; a scalar also a cast. */
static void call_instead(struct promoter *promoter, const struct node *call, char *name) {
    replace_token(promoter, node_name(promoter->tree, call), name);
    EACH_CHILD(child, promoter->tree, call) {
        if (child != &promoter->tree->nodes[call->first])
            edit_wrap(&promoter->edits, child,
                      duplicate(is_narrow(child->type) && child->type.width == 1 ? "((double)(" : "(("),
                      "))");
    }
}

static char *transfer_name(const char *name, const char *halves) {
    const char *verb = starts_with(name, "vload") ? "vload" : "vstore";
    const int width = (int)strtol(halves + strlen("_half"), NULL, 10);
    const bool is_macro = width == 0 || (width == 3 && name[strlen(verb)] == 'a');
    return format("%s%s%s", is_macro ? "clgauge_" : "", verb, width_suffix(width));
}

static void rewrite_call(struct promoter *promoter, const struct node *call, const char *name) {
    const struct node *last = &promoter->tree->nodes[call->last];
    const char *precise = after(name, "native_"), *halves = strstr(name, "_half");
    precise = precise ? precise : after(name, "half_");
    precise = precise ? precise : after(name, "fast_");
    if (precise)
        call_instead(promoter, call,
                     format("%s%s", word_among(precise, "divide recip") ? "clgauge_" : "", precise));
    else if (halves && *name == 'v')
        call_instead(promoter, call, transfer_name(name, halves));
    else if (starts_with(name, "convert_") && is_narrow(call->type))
        replace_token(promoter, node_name(promoter->tree, call),
                      format("convert_double%s", width_suffix(call->type.width)));
    else if (word_among(name, "select") && is_narrow(call->type))
        widen_mask(promoter, last, call->type);
    else if (word_among(name, "nan shuffle shuffle2") && is_narrow(call->type))
        edit_wrap(&promoter->edits, last, format("convert_ulong%s((", width_suffix(last->type.width)), "))");
    else if (word_among(name, relational))
        keep_truth_width(promoter, call);
}

/* The value that an integer's atomic function is given may well be a float. */
static bool involves_narrow(const struct promoter *promoter, const struct node *call, const char *name) {
    if (starts_with(name, "atom"))
        return reaches_narrow(argument_of(promoter, call, 0)->type);
    bool involves = reaches_narrow(call->type);
    if (!starts_with(name, "convert_"))
        EACH_CHILD(child, promoter->tree, call) {
            involves |=
                reaches_narrow(child->type) || reaches_narrow(as_written(promoter->tree, child)->type);
        }
    return involves;
}

bool promote_call(struct promoter *promoter, const struct node *call) {
    char *name = token_text(node_name(promoter->tree, call));
    bool ok = true;
    if (involves_narrow(promoter, call, name))
        for (size_t i = 0; ok && i < COUNT_OF(bound_to_format); i++)
            if (strstr(name, bound_to_format[i].part))
                ok = fail_at(promoter->error, promoter->tree, call, "%s %s", name, bound_to_format[i].cause);
    if (ok)
        rewrite_call(promoter, call, name);
    free(name);
    return ok;
}
