#include "harness/check/unset.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/edit.h"

/* A declaration, and the sign of the text to which its filling is attached. */
struct unset_memory {
    const struct node *node;
    uint32_t sign; /* the , or ; after a variable; the { of the kernel for a parameter */
    size_t bytes;  /* of a parameter */
};

struct unset_trial {
    struct simulator *simulator;
    struct simulation_order order;
    struct kernel_code code;
    struct unset_memory *memories;
    size_t count;
    uint64_t with_zeros; /* the digest of the outputs */
};

/* 0 if it has an initializer. */
static uint32_t declarator_end(const struct tree *tree, const struct node *variable) {
    int depth = 0;
    for (struct token token = node_name(tree, variable); token.kind != TOKEN_END; token = next_token(token)) {
        const char sign = token.kind == TOKEN_SIGN ? *token.start : ' ';
        depth += (strchr("([", sign) != NULL) - (strchr(")]", sign) != NULL);
        if (depth <= 0 && strchr("=,;", sign))
            return sign == '=' ? 0 : (uint32_t)(token.start - tree->text);
    }
    return 0;
}

static void list_memories(struct unset_trial *trial) {
    const struct tree *tree = trial->code.tree;
    const struct case_test *test = &trial->simulator->chain->program.file.tests[trial->order.place];
    size_t index = 0;
    EACH_CHILD(parameter, tree, trial->code.kernel) {
        if (parameter->kind != NODE_PARAMETER || index++ >= test->argument_count)
            continue;
        if (parameter->type.indirections && parameter->type.space == SPACE_LOCAL)
            APPEND(trial->memories, trial->count,
                   (struct unset_memory){parameter, tree->nodes[trial->code.kernel->last].start,
                                         shape_bytes(test->arguments[index - 1].in.shape)});
    }
    EACH_NODE(node, &trial->code) {
        if (node->kind == NODE_VARIABLE && !node->is_global && declarator_end(tree, node) &&
            (node->type.kind == CLASS_NUMBER || node->type.kind == CLASS_RECORD))
            APPEND(trial->memories, trial->count,
                   (struct unset_memory){node, .sign = declarator_end(tree, node)});
    }
}

/* `float a, b;` becomes `float a, *p = (fill(&a), 0), b;`, which may stand wherever the declaration does. */
static char *filled_text(const struct unset_trial *trial, size_t first, size_t end) {
    const struct tree *tree = trial->code.tree;
    struct edits edits = {0};
    struct text opening = {0}, text = {0};
    for (size_t i = first; i < end; i++) {
        const struct unset_memory *memory = &trial->memories[i];
        char *name = token_text(node_name(tree, memory->node));
        if (memory->node->kind == NODE_PARAMETER)
            text_add(&opening, " clgauge_fill(%s, %zu);", name, memory->bytes);
        else
            edit_replace(
                &edits, memory->sign, memory->sign + 1,
                format(", *clgauge_%zu = (clgauge_fill(&%s, sizeof %s), (__typeof__(clgauge_%zu))0)%c", i,
                       name, name, i, tree->text[memory->sign]));
        free(name);
    }
    if (opening.length)
        edit_replace(&edits, trial->memories[first].sign, trial->memories[first].sign + 1,
                     format("{%s", opening.data));
    text_add(&text, "%s", tree->extensions);
    add_edited(&text, &trial->code, &edits);
    edits_free(&edits);
    free(opening.data);
    return text_take(&text);
}

/* Oclgrind's memory starts as zeros, so the others need no filling. */
static struct simulation run_filled(const struct unset_trial *trial, size_t first, size_t end, int byte) {
    struct simulation_order order = trial->order;
    char *text = filled_text(trial, first, end);
    order.text = text;
    order.byte = byte;
    struct simulation simulation = simulate(trial->simulator, order);
    free(text);
    return simulation;
}

/* An access outside, or a loop that no longer ends, is a change too. */
static bool filling_matters(const struct unset_trial *trial, size_t first, size_t end, int byte) {
    struct simulation run = run_filled(trial, first, end, byte);
    const bool matters = run.has_begun && (run.ending != ENDING_DONE || run.digest != trial->with_zeros ||
                                           alarm_of_kind(&run.alarms, ALARM_WRITE_OUTSIDE) ||
                                           alarm_of_kind(&run.alarms, ALARM_READ_OUTSIDE));
    alarms_free(&run.alarms);
    return matters;
}

static const struct node *find_culprit(const struct unset_trial *trial, int byte) {
    size_t first = 0, end = trial->count;
    bool is_shown = true;
    while (end - first > 1) {
        const size_t middle = (first + end) / 2;
        is_shown = filling_matters(trial, first, middle, byte);
        *(is_shown ? &end : &first) = middle;
    }
    return is_shown || filling_matters(trial, first, end, byte) ? trial->memories[first].node : NULL;
}

enum unset_answer try_unset_values(struct simulator *simulator, struct simulation_order order,
                                   const struct node **culprit) {
    /* NaN or -1, which a minimum or maximum may ignore; then huge, with either sign. */
    static const int bytes[] = {0xff, 0x7b, 0xfb};
    const struct program *program = &simulator->chain->program;
    struct unset_trial trial = {
        simulator, order,
        .code = kernel_code(&program->tree, program->file.tests[order.place].launch.kernel)};
    enum unset_answer answer = UNSET_UNKNOWN;
    trial.order.watch = 0;
    *culprit = NULL;
    if (trial.code.kernel) {
        list_memories(&trial);
        struct simulation zeros = run_filled(&trial, 0, trial.count, 0);
        trial.with_zeros = zeros.digest;
        answer = zeros.ending == ENDING_DONE ? UNSET_HARMLESS : UNSET_UNKNOWN;
        alarms_free(&zeros.alarms);
    }
    for (size_t i = 0; trial.count && answer == UNSET_HARMLESS && i < COUNT_OF(bytes); i++) {
        if (filling_matters(&trial, 0, trial.count, bytes[i])) {
            answer = UNSET_MATTERS;
            *culprit = find_culprit(&trial, bytes[i]);
        }
    }
    free(trial.memories);
    free(trial.code.items);
    return answer;
}
