/* What calls of built-in functions become in double. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/promoter.h"

/* Where a buffer of halves becomes one of doubles, vload_half and vstore_half become plain loads and stores.
 */
const char promoted_call_macros[] = "#define clgauge_divide(a, b) (a / b)\n"
                                    "#define clgauge_recip(a) (1.0 / a)\n"
                                    "#define clgauge_vload(i, p) (p[i])\n"
                                    "#define clgauge_vstore(x, i, p) ((void)(p[i] = x))\n"
                                    "#define clgauge_vload3(i, p) vload3(0, p + 4 * i)\n"
                                    "#define clgauge_vstore3(x, i, p) vstore3(x, 0, p + 4 * i)\n";

static const char comparisons[] =
    "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater";
static const char predicates[] = "isfinite isinf isnan isordered isunordered signbit";

bool is_promoted_call(struct token name) {
    return token_is(name,
                    "cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan distance length normalize");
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
    else if (word_among(name, comparisons))
        promote_comparison(promoter, call);
    else if (word_among(name, predicates))
        keep_truth_width(promoter, call);
}

/* Halves are ushorts there. That serves the built-ins that only move bits, and those that take a pointer. */
static bool call_as_written(struct promoter *promoter, const struct node *call, const char *name) {
    static const char *const spaces[] = {"", "__global", "__constant", "__local"};
    const struct tree *tree = promoter->tree;
    const bool converts = *name == 'v' && strstr(name, "_half");
    bool computes_halves = is_narrow(call->type) && call->type.scalar == F16;
    EACH_CHILD(child, tree, call) {
        const struct node_type type = argument_type(tree, call, child);
        computes_halves |= is_narrow(type) && type.scalar == F16;
        if (is_narrow(type))
            narrow(promoter, child, type);
        else if (converts && child->type.indirections && reaches_narrow(child->type))
            edit_wrap(&promoter->edits, child, format("(%s half *)(", spaces[child->type.space]), ")");
    }
    if (is_narrow(call->type))
        widen(promoter, call);
    if (starts_with(name, "as_half"))
        replace_token(promoter, node_name(tree, call), format("as_ushort%s", width_suffix(call->type.width)));
    return !computes_halves || after(name, "as_") || after(name, "bitselect") ||
           (*name == 'v' && !converts) ||
           fail_at(promoter->error, tree, call, "%s on halves needs f16, which the oracle does not use",
                   name);
}

bool promote_call(struct promoter *promoter, const struct node *call) {
    char *name = token_text(node_name(promoter->tree, call));
    bool ok = true;
    if (is_kept_call(&promoter->storages, call))
        ok = call_as_written(promoter, call, name);
    else
        rewrite_call(promoter, call, name);
    if (strcmp(name, "printf") == 0) /* %v4hlf takes floats */
        EACH_CHILD(child, promoter->tree, call) {
            if (is_narrow(child->type) && child->type.width > 1)
                narrow(promoter, child, child->type);
        }
    free(name);
    return ok;
}
