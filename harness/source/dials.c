#include "harness/source/dials.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/promoter.h"

enum { SHORTENED_DOUBLE_BITS = 44 };

/* They only pick, move or truncate a value, so they round nothing. */
static bool is_exact_builtin(struct token name) {
    return token_is(name,
                    "fabs fmin fmax min max clamp select floor ceil trunc rint round copysign sign step "
                    "maxmag minmag shuffle shuffle2 nan") ||
           starts_with(name.start, "vload") || starts_with(name.start, "as_") ||
           starts_with(name.start, "atom") || starts_with(name.start, "read_image");
}

/* Whether a second copy of an lvalue's text means the same in the promoted kernel. */
static bool can_be_repeated(const struct tree *tree, const struct node *lvalue,
                            const struct node_context *contexts) {
    if (contexts[lvalue - tree->nodes].has_effects)
        return false;
    for (const struct node *node = lvalue; node > tree->nodes && node->start >= lvalue->start; node--)
        if (node->kind == NODE_SIZE || (node->kind == NODE_CAST && reaches_narrow(node->type)) ||
            (node->kind == NODE_CALL && is_floating(node->type)))
            return false;
    return true;
}

static bool narrows(struct node_type from, struct node_type to) {
    return is_number(from) && (!is_floating(from) || from.scalar > to.scalar);
}

/* Those such as 0.5 and 32 are exact in any type. */
static bool is_long_literal(const struct node *node) {
    return node->kind == NODE_LITERAL && !(fabs(node->value) < 64 && fmod(node->value, 0x1p-4) == 0);
}

/* False if a floating expression has no rounding of its own. */
static bool find_kind(const struct tree *tree, const struct node *node, const struct node_context *contexts,
                      enum dial_kind *kind) {
    const struct node_context *context = &contexts[node - tree->nodes];
    const struct node *parent = &tree->nodes[context->parent];
    const struct token name = is_builtin_call(node) ? node_name(tree, node) : first_token("");
    const bool is_cast = node->kind == NODE_CAST || node->kind == NODE_CONVERSION;
    if (context->is_constant) {
        *kind = DIAL_CONSTANT;
        return is_long_literal(node) || node->kind == NODE_MACRO || is_binary(tree, node, "+ - * /") ||
               (is_cast && tree->nodes[node->last].type.scalar == F64 && node->type.scalar != F64);
    }
    if (is_cast || starts_with(name.start, "convert_")) {
        *kind = DIAL_CONVERSION;
        return narrows(tree->nodes[node->last].type, node->type);
    }
    if (is_builtin_call(node)) {
        *kind = token_is(name, "sqrt") ? DIAL_QUOTIENT : DIAL_CALL;
        return !is_exact_builtin(name);
    }
    *kind = is_binary(tree, node, "+ -")                                         ? DIAL_SUM
            : is_binary(tree, node, "+= -=")                                     ? DIAL_RUNNING_SUM
            : is_binary(tree, node, "/ /=")                                      ? DIAL_QUOTIENT
            : is_binary(tree, node, "*") && is_binary(tree, parent, "+ - += -=") ? DIAL_FUSIBLE_PRODUCT
                                                                                 : DIAL_PRODUCT;
    return is_binary(tree, node, "+ - * /") || (is_binary(tree, node, "+= -= *= /=") &&
                                                can_be_repeated(tree, &tree->nodes[node->first], contexts));
}

/* A sum magnifies the error of either operand alike, and a function mostly that of its first. */
static const struct node *magnified_operand(const struct tree *tree, const struct dial *dial) {
    const struct node *node = dial->node;
    const bool is_call = dial->kind == DIAL_CALL;
    const struct node *operand =
        is_call && !token_is(node_name(tree, node), "fma mad")                ? node_child(tree, node, 1)
        : is_call || dial->kind == DIAL_SUM || dial->kind == DIAL_RUNNING_SUM ? &tree->nodes[node->last]
                                                                              : tree->nodes;
    return is_floating(operand->type) ? operand : NULL;
}

static bool stores_half(const struct tree *tree, const struct node *node) {
    const char *name = node_name(tree, node).start;
    return is_builtin_call(node) && (starts_with(name, "vstore_half") || starts_with(name, "vstorea_half"));
}

static struct dials dials_of_types(const struct tree *tree, const struct node_context *contexts,
                                   bool doubles) {
    struct dials dials = {0};
    for (uint32_t i = 1; i < tree->node_count; i++) {
        const struct node *node = &tree->nodes[i];
        struct dial dial = {DIAL_CONVERSION, node, contexts[i].variable, node->type.scalar, 0};
        if (contexts[i].runs && stores_half(tree, node))
            dial = (struct dial){DIAL_CONVERSION, node_child(tree, node, 1), .type = F16};
        else if (!contexts[i].runs || !is_floating(node->type) ||
                 !find_kind(tree, node, contexts, &dial.kind))
            continue;
        if ((dial.type == F64) != doubles)
            continue;
        dial.precision = doubles ? SHORTENED_DOUBLE_BITS : type_info[dial.type].precision;
        APPEND(dials.items, dials.count, dial);
        if (magnified_operand(tree, &dial)) {
            dial.kind = DIAL_OPERAND;
            APPEND(dials.items, dials.count, dial);
        }
    }
    return dials;
}

struct dials dials_of(const struct tree *tree, const struct strings *kernels) {
    struct node_context *contexts = node_contexts(tree, kernels);
    struct dials dials = dials_of_types(tree, contexts, false);
    if (!dials.count)
        dials = dials_of_types(tree, contexts, true);
    free(contexts);
    return dials;
}

/* On one line, and with the names that the promotion gives. */
static char *promoted_lvalue(const struct tree *tree, const struct node *lvalue) {
    struct text text = {0};
    const char *before = tree->text + lvalue->start;
    for (struct token token = first_token(before); token.start < tree->text + lvalue->end;
         token = next_token(token)) {
        const bool is_renamed = is_promoted_call(token) && tree->is_local_name[token.start - tree->text];
        text_add(&text, "%s%.*s%s", token.start == before ? "" : " ", (int)(token.end - token.start),
                 token.start, is_renamed ? "_clgauge" : "");
        before = token.end;
    }
    return text_take(&text);
}

/* dot and cross round their products before they add them, which is where they lose digits. */
static bool hides_a_sum(const struct tree *tree, const struct dial *dial) {
    return dial->kind == DIAL_CALL && token_is(node_name(tree, dial->node), "dot cross") &&
           tree->nodes[dial->node->last].type.width > 1;
}

static void add_dial(struct edits *edits, const struct tree *tree, const struct dial *dial, size_t index) {
    const struct node *node = dial->kind == DIAL_OPERAND ? magnified_operand(tree, dial - 1) : dial->node;
    char *which = format(TABLE_NAME "[%zu], %d", index, dial->precision), *after;
    if (hides_a_sum(tree, dial)) {
        edit_wrap(edits, &tree->nodes[node->first], duplicate("clgauge_paste("), ")");
        add_last_argument(edits, tree, node, duplicate(which));
    }
    if (dial->kind != DIAL_OPERAND && is_binary(tree, node, "+= -= *= /=")) {
        char *lvalue = promoted_lvalue(tree, &tree->nodes[node->first]);
        after = format(", %s = clgauge_dial(%s, %s))", lvalue, lvalue, which);
        edit_wrap(edits, node, duplicate("("), after);
        free(lvalue);
    } else {
        /* An unwritten cast would be left outside of the call. */
        const bool is_scalar = as_written(tree, node)->type.width == 1;
        after = format("), %s)", which);
        edit_wrap(edits, node, format("clgauge_dial(%s(", is_scalar ? "(double)" : ""), after);
    }
    free(after);
    free(which);
}

struct edits dial_edits(const struct tree *tree, const struct dials *dials) {
    struct edits edits = {0};
    add_table_parameter(&edits, tree, "double");
    for (size_t i = 0; i < dials->count; i++)
        add_dial(&edits, tree, &dials->items[i], i);
    return edits;
}

/* The overloads for float serve memory that the promotion keeps, where a store has rounded already. */
static const char dial_macros[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#define clgauge_paste(name) clgauge_##name\n"
    "#define CLGAUGE_OVERLOAD static __attribute__((overloadable, noinline))\n"
    "#define CLGAUGE_DIAL(D, F, L, TO_HALF) \\\n"
    "CLGAUGE_OVERLOAD F clgauge_dial(F x, double dial, int bits) { return x; } \\\n"
    "CLGAUGE_OVERLOAD D clgauge_dial(D x, double dial, int bits) { \\\n"
    "    if (dial <= 0) return x * (1 + dial); \\\n"
    "    if (dial < 1) return x * (1 + dial * convert_##D((as_##L(x) >> 39 & 2) - 1)); \\\n"
    "    if (dial == 1 && bits == 24) return convert_##D(convert_##F(x)); \\\n"
    "    ushort16 room; \\\n"
    "    if (dial == 1 && bits == 11) return convert_##D(TO_HALF); \\\n"
    "    D large = x * (1 + (double)(1L << (53 - (dial == 1 ? bits : 8)))); \\\n"
    "    return large - large == 0 ? large - (large - x) : x; \\\n"
    "}\n"
    "#define CLGAUGE_DOT(D) CLGAUGE_OVERLOAD double clgauge_dot(D a, D b, double dial, int bits) { \\\n"
    "    return dot(clgauge_dial(a * b, dial, bits), (D)1); }\n"
    "#define CLGAUGE_CROSS(D) CLGAUGE_OVERLOAD D clgauge_cross(D a, D b, double dial, int bits) { \\\n"
    "    D c = 0; \\\n"
    "    c.xyz = clgauge_dial(a.yzx * b.zxy, dial, bits) - clgauge_dial(a.zxy * b.yzx, dial, bits); \\\n"
    "    return c; }\n";

char *dial_functions(const struct dials *dials) {
    static const int widths[] = {1, 2, 3, 4, 8, 16};
    struct text text = {0};
    bool has_half = false;
    for (size_t i = 0; i < dials->count; i++)
        has_half |= dials->items[i].type == F16;
    text_add(&text, "%s", dial_macros);
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const char *n = width_suffix(widths[i]);
        if (has_half)
            text_add(
                &text,
                "CLGAUGE_DIAL(double%s, float%s, long%s, "
                "(vstore_half%s(x, 0, (private half *)&room), vload_half%s(0, (private half *)&room)))\n",
                n, n, n, n, n);
        else
            text_add(&text, "CLGAUGE_DIAL(double%s, float%s, long%s, x)\n", n, n, n);
    }
    text_add(&text, "CLGAUGE_DOT(double2) CLGAUGE_DOT(double3) CLGAUGE_DOT(double4)\n"
                    "CLGAUGE_CROSS(double3) CLGAUGE_CROSS(double4)\n");
    return text_take(&text);
}
