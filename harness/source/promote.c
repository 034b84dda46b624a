/* The promotion of words, literals, operators and casts. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/promoter.h"

/* What is known of an expression from the literals that it is made of. */
struct known {
    bool is_constant;
    bool is_inexact; /* as a double it is another number */
    bool has_value;
    double value; /* as written, and without its sign */
};

static struct known *known_of(const struct promoter *promoter, const struct node *node) {
    return &promoter->known[node - promoter->tree->nodes];
}

void replace_token(struct promoter *promoter, struct token token, char *text) {
    const char *source = promoter->tree->text;
    edit_replace(&promoter->edits, (uint32_t)(token.start - source), (uint32_t)(token.end - source), text);
    promoter->changed = true;
}

static void wrap_in_conversion(struct promoter *promoter, const struct node *node, enum type scalar,
                               int width) {
    edit_wrap(&promoter->edits, node,
              format("convert_%s%s((", type_info[scalar].cl_name, width_suffix(width)), "))");
}

void keep_truth_width(struct promoter *promoter, const struct node *result) {
    if (result->type.width > 1 && is_narrow(promoter->tree->nodes[result->last].type))
        wrap_in_conversion(promoter, result, result->type.scalar, result->type.width);
}

void widen_mask(struct promoter *promoter, const struct node *mask, struct node_type chosen) {
    const char *width = width_suffix(chosen.width);
    if (chosen.width == 1)
        edit_wrap(&promoter->edits, mask, duplicate("(long)("), ")");
    else /* the top bit of a lane chooses, also in an unsigned mask */
        edit_wrap(&promoter->edits, mask,
                  format("convert_long%s(as_%s%s((", width, chosen.scalar == F16 ? "short" : "int", width),
                  ")))");
}

/* 0.1f becomes 0.1, the number that was meant. */
static void promote_literal(struct promoter *promoter, const struct node *node) {
    const struct token token = first_token(promoter->tree->text + node->start);
    char *suffix;
    const double meant = strtod(token.start, &suffix);
    const bool in_range = node->value != 0 && isfinite(node->value);
    known_of(promoter, node)->is_inexact = in_range && node->value != meant;
    replace_token(promoter, token,
                  in_range ? token_text((struct token){.start = token.start, .end = suffix})
                           : duplicate(node->value == 0 ? "0.0" : "HUGE_VAL"));
}

/* M_PI_F becomes M_PI. A limit keeps its value: it is part of what the kernel computes. With DBL_MAX for
 * FLT_MAX, a kernel that returns it for "nothing found" would seem wrong. */
static void promote_macro(struct promoter *promoter, const struct node *node) {
    struct token token = first_token(promoter->tree->text + node->start);
    if (starts_with(token.start, "M_")) {
        known_of(promoter, node)->is_inexact = true;
        token.start = token.end - 2;
        if (token_is(token, "_F _H"))
            edit_replace(
                &promoter->edits, node->start, node->end,
                format("%.*s", (int)(node->end - node->start - 2), promoter->tree->text + node->start));
        promoter->changed = true;
    } else if (isfinite(node->value)) {
        replace_token(promoter, token, format("%a", node->value));
    } else { /* no change of meaning: a kernel in double may use INFINITY too */
        edit_wrap(&promoter->edits, node, duplicate("((double)"), ")");
    }
}

/* x > 0.1f must come out as it did when x is 0.1f, which is above 0.1: so the comparison stays in float. */
static bool promote_comparison(struct promoter *promoter, const struct node *node) {
    const struct node *left = &promoter->tree->nodes[node->first],
                      *right = &promoter->tree->nodes[node->last];
    if (!is_narrow(left->type) ||
        !(known_of(promoter, left)->is_inexact || known_of(promoter, right)->is_inexact)) {
        keep_truth_width(promoter, node);
        return true;
    }
    EACH_CHILD(side, promoter->tree, node) {
        wrap_in_conversion(promoter, side, F32, as_written(promoter->tree, side)->type.width);
    }
    return left->type.scalar == F32 || fail_at(promoter->error, promoter->tree, node,
                                               "a half is compared with a constant that half cannot hold");
}

/* Adding it and taking it away again rounds a float to a whole number. */
static bool is_shifter(const struct promoter *promoter, const struct node *node) {
    const struct known *known = known_of(promoter, node);
    return node->type.scalar == F32 && known->has_value &&
           (known->value == 0x1p23 || known->value == 0x1.8p23);
}

static bool promote_operator(struct promoter *promoter, const struct node *node) {
    const struct node *left = &promoter->tree->nodes[node->first],
                      *right = &promoter->tree->nodes[node->last];
    const struct known *a = known_of(promoter, left), *b = known_of(promoter, right);
    const char *sign = promoter->tree->strings + node->text;
    if (word_among(sign, "== != < > <= >="))
        return promote_comparison(promoter, node);
    if (word_among(sign, "&& || !"))
        keep_truth_width(promoter, node);
    else if (word_among(sign, left == right ? "+ -" : ","))
        *known_of(promoter, node) = *b;
    else if (a->is_constant && b->is_constant)
        *known_of(promoter, node) = (struct known){
            .is_constant = true,
            .is_inexact = is_narrow(node->type) && (a->is_inexact || b->is_inexact || *sign == '/')};
    promoter->adds_shifter |= left != right && word_among(sign, "+ +=") &&
                              (is_shifter(promoter, left) || is_shifter(promoter, right));
    promoter->subtracts_shifter |= left != right && word_among(sign, "- -=") && is_shifter(promoter, right);
    return !promoter->adds_shifter || !promoter->subtracts_shifter ||
           fail_at(
               promoter->error, promoter->tree, node,
               "adding and subtracting 2^23 or 1.5 * 2^23 rounds a float to a whole number, but not a double "
               "(rint does both)");
}

static bool has_one_scalar(struct node_type type) {
    return type.scalars == 1 << F16 || type.scalars == 1 << F32;
}

/* Whether memory of the one type can still be read as the other after the promotion. */
static bool keeps_layout(const struct tree *tree, struct node_type from, struct node_type to) {
    if (!(from.indirections && reaches_narrow(from)) && !(to.indirections && reaches_narrow(to)))
        return true;
    if (!to.indirections)
        return word_among(tree->strings + to.name, "void bool _Bool");
    return from.indirections == to.indirections && from.scalars == to.scalars &&
           (has_one_scalar(from) || from.record == to.record);
}

static bool promote_cast(struct promoter *promoter, const struct node *node) {
    const struct tree *tree = promoter->tree;
    const struct node *operand = &tree->nodes[node->last];
    struct known *known = known_of(promoter, node);
    *known = *known_of(promoter, operand);
    if (is_narrow(node->type) && known->is_constant && operand->type.scalar == F64)
        known->is_inexact =
            !known->has_value || round_to(node->type.scalar, known->value, TO_NEAREST) != known->value;
    known->is_inexact &= reaches_narrow(node->type);
    const bool is_null = known->is_constant && known->has_value && known->value == 0;
    if (is_null || keeps_layout(tree, operand->type, node->type))
        return true;
    char *from = node_type_name(tree, operand->type), *to = node_type_name(tree, node->type);
    fail_at(promoter->error, tree, node, "%s%s becomes %s%s, which depends on the size and bits of a float",
            operand->type.indirections ? "a pointer to " : "", from,
            node->type.indirections ? "a pointer to " : "", to);
    free(from);
    free(to);
    return false;
}

static void promote_number(struct promoter *promoter, const struct node *node) {
    const bool is_null = node->kind == NODE_MACRO && node->type.indirections;
    *known_of(promoter, node) = (struct known){true, false, true, is_null ? 0 : node->value};
    if (node->kind == NODE_SIZE && isfinite(node->value)) /* as written, since no cast to bytes is promoted */
        edit_replace(&promoter->edits, node->start, node->end, format("((size_t)%.0f)", node->value));
    else if (node->kind == NODE_LITERAL && is_narrow(node->type))
        promote_literal(promoter, node);
    else if (is_narrow(node->type))
        promote_macro(promoter, node);
}

/* A variable, a list of initializers, a member or an element takes after what it is made of. */
static void inherit(struct promoter *promoter, const struct node *node) {
    const struct node *origin =
        &promoter->tree->nodes[node->kind == NODE_REFERENCE ? node->declaration : node->last];
    struct known *known = known_of(promoter, node);
    *known = *known_of(promoter, origin);
    if (node->kind == NODE_PARENTHESES)
        return;
    known->is_constant = origin->kind == NODE_NAME; /* an enumerator */
    known->has_value &= is_narrow(origin->type);
    EACH_CHILD(child, promoter->tree, node) {
        known->is_inexact |= known_of(promoter, child)->is_inexact;
    }
    known->is_inexact &= reaches_narrow(node->type);
}

/* A variable named like a built-in would hide it from a call that the promotion writes. */
static void rename_if_in_the_way(struct promoter *promoter, const struct node *node) {
    const struct node *declaration =
        node->kind == NODE_REFERENCE ? &promoter->tree->nodes[node->declaration] : node;
    const struct token name = node_name(promoter->tree, node);
    if ((declaration->kind == NODE_VARIABLE || declaration->kind == NODE_PARAMETER) && is_promoted_call(name))
        edit_replace(&promoter->edits, node->name, node->name + (uint32_t)(name.end - name.start),
                     format("%.*s_clgauge", (int)(name.end - name.start), name.start));
}

static bool promote_node(struct promoter *promoter, const struct node *node) {
    const struct tree *tree = promoter->tree;
    switch (node->kind) {
    case NODE_LITERAL:
    case NODE_MACRO:
    case NODE_SIZE:
        promote_number(promoter, node);
        return true;
    case NODE_CAST:
    case NODE_CONVERSION:
        return promote_cast(promoter, node);
    case NODE_OPERATOR:
        return promote_operator(promoter, node);
    case NODE_CALL:
        return node->declaration || promote_call(promoter, node);
    case NODE_ASSEMBLY:
        return fail_at(promoter->error, tree, node, "inline assembly is for one device and one precision");
    case NODE_UNION:
        return !reaches_narrow(node->type) || has_one_scalar(node->type) ||
               fail_at(promoter->error, tree, node,
                       "this union lays a float over another type, which depends on its size and bits");
    default:
        break;
    }
    if (node->kind == NODE_CHOICE && is_narrow(node->type) && tree->nodes[node->first].type.width > 1)
        widen_mask(promoter, &tree->nodes[node->first], node->type);
    inherit(promoter, node);
    rename_if_in_the_way(promoter, node);
    return true;
}

/* Types are promoted where they are spelt, since the tree has no nodes for the language's own. */
static bool promote_words(struct promoter *promoter, const struct tree_item *item) {
    const struct tree *tree = promoter->tree;
    for (struct token token = first_token(tree->text + item->start); token.start < tree->text + item->end;
         token = next_token(token)) {
        if (token.kind != TOKEN_WORD || tree->is_local_name[token.start - tree->text] ||
            token.end - token.start < 4)
            continue;
        const char *width = token.start + strlen(*token.start == 'h' ? "half" : "float");
        if (token_is(token, "half half2 half3 half4 half8 half16 float float2 float3 float4 float8 float16"))
            replace_token(promoter, token, format("double%.*s", (int)(token.end - width), width));
        if (!token_is(token, "atomic_half atomic_float vector_size __vector_size__ __builtin_astype "
                             "__builtin_bit_cast __builtin_offsetof _Generic"))
            continue;
        const struct node *node = &tree->nodes[item->first_node];
        while (node + 1 < &tree->nodes[item->end_node] && tree->text + node->end < token.end)
            node++;
        return fail_at(promoter->error, tree, node, "%.*s is not known to mean the same in double",
                       (int)(token.end - token.start), token.start);
    }
    return true;
}

static bool promote_code(struct promoter *promoter, const struct kernel_code *code) {
    const struct tree *tree = promoter->tree;
    EACH_CHILD(parameter, tree, code->kernel) {
        const struct token name = node_name(tree, parameter);
        if (parameter->kind == NODE_PARAMETER && parameter->type.kind == CLASS_RECORD &&
            reaches_narrow(parameter->type))
            return fail_at(promoter->error, tree, parameter,
                           "argument '%.*s' holds a struct with floats in it, whose layout would change",
                           (int)(name.end - name.start), name.start);
    }
    for (const struct tree_item *item = code->items; item < code->items + code->item_count; item++) {
        promoter->adds_shifter = promoter->subtracts_shifter = false;
        for (uint32_t i = item->first_node; i < item->end_node; i++)
            if (!promote_node(promoter, &tree->nodes[i]))
                return false;
        if (!promote_words(promoter, item))
            return false;
    }
    return true;
}

struct promotion promote(const struct tree *tree, const char *kernel, struct edits *edits,
                         struct error *error) {
    struct kernel_code code = kernel_code(tree, kernel);
    struct promoter promoter = {tree, edits ? *edits : (struct edits){0},
                                allocate(tree->node_count, sizeof(struct known)), .error = error};
    uint32_t mistake = code.kernel ? 0 : tree->error;
    for (size_t i = 0; !mistake && i < code.item_count; i++)
        mistake = code.items[i].error;
    struct promotion promotion = {.unreadable = mistake || !code.kernel};
    if (mistake) {
        fail_at(error, tree, &tree->nodes[mistake], "%s", tree->strings + tree->nodes[mistake].text);
    } else if (!code.kernel) {
        fail(error, "there is no kernel named '%.100s'", kernel);
    } else if (promote_code(&promoter, &code)) {
        struct text text = {0};
        text_add(&text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n%s%s",
                 tree->extensions, promoted_call_macros);
        add_edited(&text, &code, &promoter.edits);
        promotion = (struct promotion){.text = text_take(&text), .changed = promoter.changed};
    }
    edits_free(&promoter.edits);
    free(promoter.known);
    free(code.items);
    return promotion;
}
