#include "harness/source/careful.h"

#include <string.h>

#include "harness/base/memory.h"

char *precise_twin(const struct tree *tree, const struct node *call) {
    char *name = token_text(node_name(tree, call)), *twin = NULL;
    if (starts_with(name, "native_") || starts_with(name, "half_") || starts_with(name, "fast_")) {
        const char *rest = strchr(name, '_') + 1;
        twin = duplicate(word_among(rest, "divide recip") ? "/" : rest);
    }
    free(name);
    return twin;
}

bool has_careful_form(const struct tree *tree, const struct node *call) {
    const char *name = node_name(tree, call).start;
    bool has = is_builtin_call(call) && is_floating(call->type) && call->type.scalar == F32 &&
               !starts_with(name, "as_") && !starts_with(name, "convert_");
    EACH_CHILD(argument, tree, call) {
        has &= argument == &tree->nodes[call->first] || is_number(argument->type);
    }
    return has;
}

static void call_in_double(struct edits *edits, const struct tree *tree, const struct node *call) {
    EACH_CHILD(argument, tree, call) {
        if (argument != &tree->nodes[call->first] && is_floating(argument->type))
            edit_wrap(edits, argument,
                      format("convert_double%s(", width_suffix(as_written(tree, argument)->type.width)), ")");
    }
    edit_wrap(edits, call, format("convert_float%s(", width_suffix(call->type.width)), ")");
}

char *careful_source(const struct tree *tree, const uint32_t *calls, size_t count) {
    struct edits edits = {0};
    for (size_t i = 0; i < count; i++) {
        const struct node *call = &tree->nodes[calls[i]];
        const struct token name = node_name(tree, call);
        char *twin = precise_twin(tree, call);
        if (!twin) {
            call_in_double(&edits, tree, call);
            continue;
        }
        if (*twin == '/') {
            free(twin);
            twin = duplicate(token_is(name, "native_recip half_recip") ? "clgauge_recip" : "clgauge_divide");
        }
        edit_replace(&edits, (uint32_t)(name.start - tree->text), (uint32_t)(name.end - tree->text), twin);
    }
    return edited_source(
        tree, "#define clgauge_divide(a, b) ((a) / (b))\n#define clgauge_recip(a) (1.0f / (a))\n", &edits);
}
