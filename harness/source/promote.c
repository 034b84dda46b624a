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

/* x > 0.1f must come out as it did when x is 0.1f, which is above 0.1; and x == y when y is x after a stay in
 * kept memory. So such comparisons are made in the type as written. */
void promote_comparison(struct promoter *promoter, const struct node *node) {
    bool as_written = *promoter->storages.why.text;
    EACH_CHILD(side, promoter->tree, node) {
        as_written |= known_of(promoter, side)->is_inexact;
    }
    EACH_CHILD(side, promoter->tree, node) {
        if (as_written && is_narrow(side->type) && !is_static(promoter, node))
            round_as_written(promoter, side);
    }
    keep_truth_width(promoter, node);
}

static void promote_operator(struct promoter *promoter, const struct node *node) {
    const struct node *left = &promoter->tree->nodes[node->first],
                      *right = &promoter->tree->nodes[node->last];
    const struct known *a = known_of(promoter, left), *b = known_of(promoter, right);
    const char *sign = promoter->tree->strings + node->text;
    if (word_among(sign, "== != < > <= >="))
        promote_comparison(promoter, node);
    else if (word_among(sign, "&& || !"))
        keep_truth_width(promoter, node);
    else if (word_among(sign, left == right ? "+ -" : ","))
        *known_of(promoter, node) = *b;
    else if (a->is_constant && b->is_constant)
        *known_of(promoter, node) = (struct known){
            .is_constant = true,
            .is_inexact = is_narrow(node->type) && (a->is_inexact || b->is_inexact || *sign == '/')};
    else if (!is_store(promoter->tree, node) && adds_shifter(promoter->tree, node))
        round_as_written(promoter, node);
}

static void promote_cast(struct promoter *promoter, const struct node *node) {
    const struct node *operand = &promoter->tree->nodes[node->last];
    struct known *known = known_of(promoter, node);
    *known = *known_of(promoter, operand);
    if (is_narrow(node->type) && known->is_constant && operand->type.scalar == F64)
        known->is_inexact =
            !known->has_value || round_to(node->type.scalar, known->value, TO_NEAREST) != known->value;
    known->is_inexact &= reaches_narrow(node->type);
}

static void promote_number(struct promoter *promoter, const struct node *node) {
    *known_of(promoter, node) = (struct known){true, false, true, node->value};
    if (node->kind == NODE_SIZE &&
        isfinite(node->value)) /* as written: bytes are counted only in kept memory */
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

static void respell(struct promoter *promoter, struct token word, enum type scalar, const char *width) {
    const bool kept = is_kept_word(&promoter->storages, (uint32_t)(word.start - promoter->tree->text));
    replace_token(promoter, word,
                  format("%s%.*s",
                         !kept           ? "double"
                         : scalar == F16 ? "ushort"
                                         : "float",
                         (int)strspn(width, "0123456789"), width));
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
        promote_cast(promoter, node);
        return true;
    case NODE_OPERATOR:
        promote_operator(promoter, node);
        return true;
    case NODE_CALL:
        return node->declaration || promote_call(promoter, node);
    case NODE_ASSEMBLY:
        return fail_at(promoter->error, tree, node, "inline assembly is for one device and one precision");
    case NODE_MENTION: /* the typedef itself becomes double */
        if (node->declaration && is_narrow(node->type) && is_kept_word(&promoter->storages, node->start))
            respell(promoter, first_token(tree->text + node->start), node->type.scalar,
                    width_suffix(node->type.width));
        return true;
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
        if (spells_narrow(token))
            respell(promoter, token, *token.start == 'h' ? F16 : F32,
                    token.start + strlen(*token.start == 'h' ? "half" : "float"));
        if (!token_is(token, "atomic_half vector_size __vector_size__ __builtin_astype "
                             "__builtin_bit_cast __builtin_offsetof _Generic") &&
            !(*promoter->storages.why.text && spells_inferred(token)))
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
    for (const struct tree_item *item = code->items; item < code->items + code->item_count; item++) {
        for (uint32_t i = item->first_node; i < item->end_node; i++)
            if (!promote_borders(promoter, &tree->nodes[i]) || !promote_node(promoter, &tree->nodes[i]))
                return false;
        if (!promote_words(promoter, item))
            return false;
    }
    return true;
}

static struct promotion promotion_of(struct promoter *promoter, const struct kernel_code *code) {
    const struct tree *tree = promoter->tree;
    struct text text = {0};
    text_add(&text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n%s%s",
             tree->extensions, promoted_call_macros);
    add_conversions(&text, promoter);
    add_edited(&text, code, &promoter->edits);
    struct promotion promotion = {text_take(&text), promoter->changed, .kept = promoter->storages.why};
    for (int i = 0; i < PROMOTION_MAX_ARGUMENTS; i++) {
        const struct node *parameter = node_parameter(tree, code->kernel, i);
        promotion.widens[i] = reaches_narrow(parameter->type) && !is_kept(&promoter->storages, parameter);
    }
    return promotion;
}

struct promotion promote(const struct tree *tree, const char *kernel, struct edits *edits,
                         struct error *error) {
    struct kernel_code code = kernel_code(tree, kernel);
    struct promoter promoter = {tree, .edits = edits ? *edits : (struct edits){0},
                                .known = allocate(tree->node_count, sizeof(struct known)), .error = error};
    uint32_t mistake = code.kernel ? 0 : tree->error;
    for (size_t i = 0; !mistake && i < code.item_count; i++)
        mistake = code.items[i].error;
    struct promotion promotion = {.unreadable = mistake || !code.kernel};
    if (mistake) {
        fail_at(error, tree, &tree->nodes[mistake], "%s", tree->strings + tree->nodes[mistake].text);
    } else if (!code.kernel) {
        fail(error, "there is no kernel named '%.100s'", kernel);
    } else {
        promoter.storages = find_storages(&code);
        promotion = promote_code(&promoter, &code) ? promotion_of(&promoter, &code) : promotion;
    }
    storages_free(&promoter.storages);
    edits_free(&promoter.edits);
    free(promoter.known);
    free(code.items);
    return promotion;
}
