/* Writes the kernel of some folding tests. */
#include "harness/process/task.h"
#include "suite/compiler/fold.h"

size_t fold_place(struct fold *fold, size_t offset) {
    enum { LARGEST_VECTOR = 16 * sizeof(uint64_t) };
    for (size_t s = 0; s < fold->site_count; s++) {
        fold->sites[s].offset = offset;
        offset += (fold->sites[s].count + 15) / 16 * LARGEST_VECTOR;
    }
    return offset;
}

static void add_operand(struct text *source, const struct fold *fold, const struct site *site, int operand) {
    const enum type type = fold->operation.operands[operand];
    if (!(fold->literals >> operand & 1)) {
        text_add(source, ", VECTOR(%d, %s)", operand, type_info[type].cl_name);
        return;
    }
    text_add(source, ", LITERAL(%s, (", type_info[type].cl_name);
    for (int lane = 0; lane < fold->width; lane++) {
        char *literal = value_literal(type, fold->inputs[site->first + (size_t)lane].bits[operand]);
        text_add(source, "%s%s", lane ? ", " : "", literal);
        free(literal);
    }
    text_add(source, "))");
}

static void add_site(struct text *source, const struct fold *fold, const struct site *site) {
    const struct operation *operation = &fold->operation;
    text_add(source, " \\\n    SITE(%zu, %zu, %s(%s", site->offset, site->count / (size_t)fold->width,
             operation->function->signature->form, operation->test->spelling);
    for (int r = 0; r < operation->result_count; r++)
        text_add(source, ", %s", type_info[operation->results[r]].cl_name);
    for (int k = 0; k < operation->operand_count; k++)
        add_operand(source, fold, site, k);
    text_add(source, "))");
}

char *fold_source(const struct fold *folds, size_t count, bool apart) {
    static const char *const files[] = {"prelude.cl", "sweep/forms.cl", "sweep/operators.cl",
                                        "compiler/folding.cl"};
    struct text source = {0};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        add_kernel_file(&source, files[i]);
    if (apart)
        add_kernel_file(&source, "sweep/apart.cl");
    text_add(&source, "#define NAME fold\n#define WIDTH %d\n#define SUFFIX %.0d\n#define OPERATIONS%s",
             folds->width, folds->width > 1 ? folds->width : 0, apart ? " APART(" : "");
    for (const struct fold *fold = folds; fold < folds + count; fold++)
        for (size_t s = 0; s < fold->site_count; s++)
            add_site(&source, fold, &fold->sites[s]);
    text_add(&source, "%s\n", apart ? ")" : "");
    add_kernel_file(&source, "sweep/kernel.cl");
    return text_take(&source);
}
