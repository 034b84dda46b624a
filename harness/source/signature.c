#include "harness/source/signature.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/usage.h"

static struct layout layout_of(const struct tree *tree, const struct node *node) {
    struct layout layout = {0};
    for (const char *line = tree->strings + node->text; *line; line = strchr(line, '\n') + 1) {
        char *at = strchr(line, ' ');
        struct layout_field field = {.name = format("%.*s", (int)(at - line), line)};
        field.type = (enum type)strtol(at, &at, 10);
        field.width = (int)strtol(at, &at, 10);
        field.length = strtoul(at, &at, 10);
        field.offset = strtoul(at, &at, 10);
        layout_add_field(&layout, field);
        free(field.name);
    }
    layout.size = layout.field_count ? node->type.size : 0;
    if (layout.field_count && layout.size <= LAYOUT_MAX_VALUES)
        layout_add_slots(&layout);
    return layout;
}

/* clang spells its type as in "__read_only image2d_t". */
static void describe_image(struct parameter *parameter) {
    char *spelt = parameter->type_name;
    parameter->access = strstr(spelt, "read_write")   ? ACCESS_READ_WRITE
                        : strstr(spelt, "write_only") ? ACCESS_WRITE
                                                      : ACCESS_READ;
    parameter->type_name = duplicate(strrchr(spelt, ' ') ? strrchr(spelt, ' ') + 1 : spelt);
    while (parameter->image < IMAGE_KIND_COUNT &&
           strcmp(image_kinds[parameter->image].cl_name, parameter->type_name) != 0)
        parameter->image++;
    free(spelt);
}

static struct parameter describe(const struct tree *tree, const struct node *node) {
    static const enum parameter_kind kinds[] = {[CLASS_OTHER] = PARAMETER_OTHER,
                                                [CLASS_NUMBER] = PARAMETER_NUMBER,
                                                [CLASS_RECORD] = PARAMETER_STRUCT,
                                                [CLASS_IMAGE] = PARAMETER_IMAGE,
                                                [CLASS_SAMPLER] = PARAMETER_SAMPLER};
    const struct node_type type = node->type;
    const struct token name = node_name(tree, node);
    struct parameter parameter = {.name = name.kind == TOKEN_WORD ? token_text(name) : duplicate(""),
                                  .type_name = node_type_name(tree, type),
                                  .kind = type.indirections > 1 ? PARAMETER_OTHER : kinds[type.kind],
                                  .type = type.kind == CLASS_NUMBER ? type.scalar : U8,
                                  .width = type.kind == CLASS_NUMBER ? type.width : 1,
                                  .is_pointer = type.indirections > 0,
                                  .is_const = type.is_const,
                                  .space = type.indirections ? type.space : SPACE_PRIVATE,
                                  .size = type.size,
                                  .held = TYPE_COUNT};
    if (parameter.kind == PARAMETER_STRUCT)
        parameter.layout = layout_of(tree, node);
    else if (parameter.kind == PARAMETER_IMAGE)
        describe_image(&parameter);
    return parameter;
}

static void find_held_types(const struct tree *tree, struct signature *kernel) {
    struct kernel_code code = {0};
    struct usages usages = {0};
    for (size_t i = 0; i < smaller(kernel->parameter_count, USAGE_MAX_ARGUMENTS); i++) {
        if (!kernel->parameters[i].is_pointer || kernel->parameters[i].size > 1)
            continue;
        if (!code.tree && (code = kernel_code(tree, kernel->name)).kernel)
            usages = usages_of(&code, &(struct dry_run){0});
        kernel->parameters[i].held = held_type(&usages.of[i]);
    }
    free(code.items);
}

struct signatures signatures_of(const struct tree *tree) {
    struct signatures signatures = {0};
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct node *node = &tree->nodes[i];
        if (!is_kernel(tree, node))
            continue;
        struct signature kernel = {.name = token_text(node_name(tree, node))};
        char *size = strstr(tree->strings + node->text, "reqd_work_group_size(");
        for (int d = 0; d < 3 && size && (size = strpbrk(size, "(,")); d++)
            kernel.group_size[d] = strtoul(size + 1, &size, 10);
        EACH_CHILD(child, tree, node) {
            if (child->kind == NODE_PARAMETER)
                APPEND(kernel.parameters, kernel.parameter_count, describe(tree, child));
        }
        find_held_types(tree, &kernel);
        APPEND(signatures.kernels, signatures.count, kernel);
    }
    return signatures;
}

bool signatures_read(const struct source *source, struct signatures *signatures, struct error *error) {
    struct tree tree;
    const bool ok = tree_parse(source, &tree, error) == CLANG_DONE;
    *signatures = signatures_of(&tree);
    tree_free(&tree);
    return ok;
}

/* From the opening bracket. Returns the closing one. */
static struct token skim_parameters(struct token token, struct signature *kernel) {
    struct token name = token;
    bool is_local = false;
    for (int depth = 1; depth > 0 && (token = next_token(token)).kind != TOKEN_END;) {
        depth += token_is(token, "( [") - token_is(token, ") ]");
        is_local |= token_is(token, "local __local");
        name = depth == 1 && token.kind == TOKEN_WORD ? token : name;
        if (depth > 1 || (depth == 1 && !token_is(token, ",")) || token_is(name, "( void"))
            continue;
        APPEND(kernel->parameters, kernel->parameter_count,
               (struct parameter){token_text(name), duplicate(""), PARAMETER_OTHER, .width = 1,
                                  .held = TYPE_COUNT, .space = is_local ? SPACE_LOCAL : SPACE_PRIVATE});
        is_local = false;
    }
    return token;
}

struct signatures signatures_skimmed(const char *text) {
    struct signatures signatures = {.skimmed = true};
    bool in_kernel = false;
    for (struct token token = first_token(text), before = token; token.kind != TOKEN_END;
         before = token, token = next_token(token)) {
        while (starts_directive(token))
            token = find_directive(token).after;
        in_kernel = token_is(token, "kernel __kernel") || (in_kernel && !token_is(token, "; {"));
        if (!in_kernel || token.kind != TOKEN_WORD || !token_is(next_token(token), "(") ||
            !token_is(before, "void )") || starts_with(token.start, "__attribute"))
            continue;
        struct signature kernel = {.name = token_text(token)};
        token = skim_parameters(next_token(token), &kernel);
        APPEND(signatures.kernels, signatures.count, kernel);
        in_kernel = false;
    }
    return signatures;
}

const struct signature *signature_named(const struct signatures *signatures, const char *name) {
    for (size_t i = 0; i < signatures->count; i++)
        if (strcmp(signatures->kernels[i].name, name) == 0)
            return &signatures->kernels[i];
    return NULL;
}

void signatures_free(struct signatures *signatures) {
    for (size_t i = 0; i < signatures->count; i++) {
        struct signature *kernel = &signatures->kernels[i];
        for (size_t j = 0; j < kernel->parameter_count; j++) {
            free(kernel->parameters[j].name);
            free(kernel->parameters[j].type_name);
            layout_free(&kernel->parameters[j].layout);
        }
        free(kernel->parameters);
        free(kernel->name);
    }
    free(signatures->kernels);
    *signatures = (struct signatures){0};
}
