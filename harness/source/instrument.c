#include "harness/source/instrument.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/storage.h"

bool is_number(struct node_type type) {
    return type.kind == CLASS_NUMBER && !type.indirections;
}

bool is_floating(struct node_type type) {
    return is_number(type) && type_info[type.scalar].is_float;
}

bool is_binary(const struct tree *tree, const struct node *node, const char *signs) {
    return node->kind == NODE_OPERATOR && node->first != node->last &&
           word_among(tree->strings + node->text, signs);
}

bool is_builtin_call(const struct node *node) {
    return node->kind == NODE_CALL && !node->declaration;
}

bool converts_to_integer(const struct tree *tree, const struct node *node) {
    const bool converts = node->kind == NODE_CAST || node->kind == NODE_CONVERSION ||
                          (is_builtin_call(node) && starts_with(node_name(tree, node).start, "convert_"));
    return converts && is_number(node->type) && !is_floating(node->type) &&
           is_floating(tree->nodes[node->last].type);
}

static void learn_from_children(const struct tree *tree, uint32_t index, struct node_context *contexts) {
    const struct node *node = &tree->nodes[index];
    struct node_context *context = &contexts[index];
    context->is_constant =
        node->kind == NODE_REFERENCE ? contexts[node->declaration].is_constant
        : node->kind == NODE_VARIABLE
            ? node->type.is_const && node->first
            : node->kind != NODE_CALL && node->kind != NODE_PARAMETER && node->kind != NODE_FUNCTION;
    context->has_effects =
        is_store(tree, node) ||
        (node->kind == NODE_CALL && (node->declaration || starts_with(node_name(tree, node).start, "atom")));
    EACH_CHILD(child, tree, node) {
        context->is_constant &= contexts[child - tree->nodes].is_constant || node->kind == NODE_SIZE;
        context->has_effects |= contexts[child - tree->nodes].has_effects;
    }
}

/* The language wants a constant for the length of an array, for a case label and in constant memory. */
static bool lets_children_run(const struct node *node, const struct node_context *context) {
    const bool is_fixed = node->kind == NODE_VARIABLE &&
                          (node->type.space == SPACE_CONSTANT || node->type.kind == CLASS_SAMPLER);
    const bool is_whole = is_number(node->type) && !is_floating(node->type);
    return context->runs && !is_fixed && !(context->is_constant && is_whole) && node->kind != NODE_SIZE &&
           node->kind != NODE_ATTRIBUTE && node->kind != NODE_ASSEMBLY;
}

static uint32_t receiving_variable(const struct tree *tree, uint32_t index, uint32_t inherited) {
    const struct node *node = &tree->nodes[index];
    return node->kind == NODE_VARIABLE ? index
           : is_store(tree, node)      ? tree->nodes[node->first].declaration
                                       : inherited;
}

static void tell_children(const struct tree *tree, uint32_t index, struct node_context *contexts) {
    const struct node *node = &tree->nodes[index];
    struct node_context *context = &contexts[index];
    const bool is_transparent = node->kind == NODE_PARENTHESES || node->kind == NODE_CONVERSION;
    context->variable = receiving_variable(tree, index, context->variable);
    EACH_CHILD(child, tree, node) {
        struct node_context *below = &contexts[child - tree->nodes];
        below->runs |= lets_children_run(node, context) && child->start > 0;
        below->parent = is_transparent ? context->parent : index;
        below->variable = context->variable;
    }
}

struct node_context *node_contexts(const struct tree *tree, const struct strings *kernels) {
    struct node_context *contexts = allocate(tree->node_count, sizeof *contexts);
    for (size_t k = 0; k < kernels->count; k++) {
        const struct kernel_code code = kernel_code(tree, kernels->items[k]);
        EACH_NODE(node, &code) {
            if (node->kind == NODE_FUNCTION && tree->nodes[node->last].kind == NODE_BLOCK)
                contexts[node->last].runs = true;
        }
        free(code.items);
    }
    for (uint32_t i = 1; i < tree->node_count; i++)
        learn_from_children(tree, i, contexts);
    for (size_t i = tree->node_count; i-- > 1;)
        tell_children(tree, (uint32_t)i, contexts);
    return contexts;
}

/* `name` stands before the opening bracket. */
static void add_to_list(struct edits *edits, const struct tree *tree, struct token name, char *item) {
    struct token token = next_token(name);
    while (token.kind != TOKEN_END && *token.start != '(')
        token = next_token(token);
    const struct token first = next_token(token);
    for (int depth = 1; depth > 0 && token.kind != TOKEN_END;) {
        token = next_token(token);
        depth += (*token.start == '(') - (*token.start == ')');
    }
    const bool is_empty =
        first.start == token.start || (token_is(first, "void") && next_token(first).start == token.start);
    edit_replace(edits, (uint32_t)((is_empty ? first.start : token.start) - tree->text),
                 (uint32_t)(token.end - tree->text), format("%s%s)", is_empty ? "" : ", ", item));
    free(item);
}

void add_last_argument(struct edits *edits, const struct tree *tree, const struct node *call,
                       char *argument) {
    add_to_list(edits, tree, node_name(tree, call), argument);
}

void add_table_parameter(struct edits *edits, const struct tree *tree, const char *element) {
    for (const struct node *node = tree->nodes + 1; node < tree->nodes + tree->node_count; node++) {
        if (node->kind == NODE_FUNCTION)
            add_to_list(edits, tree, node_name(tree, node), format("global %s *" TABLE_NAME, element));
        else if (node->kind == NODE_CALL && node->declaration)
            add_last_argument(edits, tree, node, duplicate(TABLE_NAME));
    }
}

/* The edited text has lost its pragmas, so those that bear on results go in front of it. */
char *edited_source(const struct tree *tree, const char *prelude, struct edits *edits) {
    static const char *const types[] = {"cl_khr_fp16", "cl_khr_fp64"};
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        text_add(&text, "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n", types[i], types[i]);
    if (strstr(tree->text, "FP_CONTRACT OFF"))
        text_add(&text, "#pragma OPENCL FP_CONTRACT OFF\n");
    text_add(&text, "%s%s", tree->extensions, prelude);
    add_edited(&text,
               &(struct kernel_code){.tree = tree, .items = tree->items, .item_count = tree->item_count},
               edits);
    edits_free(edits);
    return text_take(&text);
}
