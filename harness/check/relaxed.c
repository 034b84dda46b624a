#include "harness/check/relaxed.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/instrument.h"
#include "harness/source/token.h"

enum { MOST_LINES = 4 };

char *own_licences(const struct case_file *file) {
    struct strings options = flags_split(file->build_options ? file->build_options : ""), own = {0};
    for (size_t i = 0; i < options.count; i++)
        if (flags_in_force(options.items[i]) & LICENCES)
            strings_add(&own, options.items[i]);
    char *list = strings_join(&own, " ");
    strings_free(&own);
    strings_free(&options);
    return list;
}

/* isnan and its like, or x != x. */
static bool tests_for_no_number(const struct tree *tree, const struct node *node) {
    const struct node *left = &tree->nodes[node->first], *right = &tree->nodes[node->last];
    if (is_builtin_call(node))
        return token_is(node_name(tree, node), "isnan isinf isfinite isordered isunordered");
    return node->kind == NODE_OPERATOR && word_among(tree->strings + node->text, "== !=") &&
           left->end - left->start == right->end - right->start &&
           memcmp(tree->text + left->start, tree->text + right->start, left->end - left->start) == 0;
}

static bool divides_floats(const struct tree *tree, const struct node *node) {
    return node->kind == NODE_OPERATOR && word_among(tree->strings + node->text, "/ /=") &&
           node->type.kind == CLASS_NUMBER && type_info[node->type.scalar].is_float &&
           tree->nodes[node->last].kind != NODE_LITERAL;
}

static void add_lines(struct record *record, const struct kernel_code *code,
                      bool (*matches)(const struct tree *, const struct node *), const char *what) {
    const struct tree *tree = code->tree;
    EACH_NODE(node, code) {
        if (record->location_count < MOST_LINES && matches(tree, node))
            record_add_location(record, tree->strings + node->file, node->line, what);
    }
}

void blame_own_licences(struct record *record, const struct program *program, const char *kernel) {
    char *flags = own_licences(&program->file);
    const struct kernel_code code = kernel_code(&program->tree, kernel);
    const bool assumes_numbers = flags_in_force(flags) & FLAG_FINITE_MATH;
    if (record->not_finite || record->failure_kind == FAILURE_BEYOND_ROUNDING) {
        record->causes |= CAUSE_BIT(CAUSE_RELAXED_MATH);
        if (assumes_numbers) {
            add_lines(record, &code, tests_for_no_number,
                      "the flags let the compiler drop this test for a NaN or an infinity");
            add_lines(record, &code, divides_floats, "under the flags, a division by zero here is undefined");
        }
    }
    replace_text(&record->fix, format("Drop %s from build_options. Tried: it is then right.", flags));
    free(code.items);
    free(flags);
}
