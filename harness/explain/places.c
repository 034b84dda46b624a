/* Lines that the source itself points to, where no experiment has found one; and the text of every line. */
#include <string.h>

#include "harness/base/files.h"
#include "harness/explain/experiments.h"

#define NO_LINE_FOUND "the kernel as a whole: no experiment found a line"

enum { MOST_GUESSES = 4 };

void add_location(struct subject *subject, const struct node *node, char *what) {
    record_add_location(subject->record, program_of(subject)->tree.strings + node->file, node->line, what);
    free(what);
}

static bool is_barrier(const struct subject *subject, const struct node *node) {
    return is_builtin_call(node) &&
           token_is(node_name(&program_of(subject)->tree, node), "barrier work_group_barrier");
}

static bool is_loop_of(const struct subject *subject, const struct node *node, const char *words) {
    return node->kind == NODE_OTHER && node->start > 0 &&
           token_is(first_token(program_of(subject)->tree.text + node->start), words);
}

static bool is_open_loop(const struct subject *subject, const struct node *node) {
    return is_loop_of(subject, node, "while do");
}

static bool is_counted_loop(const struct subject *subject, const struct node *node) {
    return is_loop_of(subject, node, "for");
}

static bool is_barrier_in_loop(const struct subject *subject, const struct node *node) {
    const struct tree *tree = &program_of(subject)->tree;
    for (const struct node *outer = node;
         is_barrier(subject, node) && outer < tree->nodes + tree->node_count && outer->kind != NODE_FUNCTION;
         outer++)
        if (outer->start < node->start && is_loop_of(subject, outer, "for while do"))
            return true;
    return false;
}

/* The one that a guard names, or else the first that is wrong. */
static int64_t faulty_argument(const struct record *record) {
    for (size_t i = 0; record->argument == NO_INDEX && i < record->output_count; i++)
        if (record->outputs[i].failures)
            return (int64_t)record->outputs[i].arg;
    return record->argument == NO_INDEX && record->output_count ? (int64_t)record->outputs->arg
                                                                : record->argument;
}

static bool uses_faulty_argument(const struct subject *subject, const struct node *node) {
    const struct program *program = program_of(subject);
    const int64_t index = faulty_argument(subject->record);
    const struct parameter *parameter =
        index == NO_INDEX ? NULL : parameter_of(program, test_of(subject)->launch.kernel, (size_t)index);
    return parameter && node->kind == NODE_REFERENCE &&
           token_is(node_name(&program->tree, node), parameter->name);
}

/* The first row that applies and finds something gives the lines. */
static const struct {
    struct evidence_test test;
    bool (*matches)(const struct subject *subject, const struct node *node);
    const char *what;
} guesses[] = {
    {{.when = {FACT_CLEAN}, .any = {FACT_RIGHT_ELSEWHERE, FACT_CURED, FACT_TIMEOUT}},
     is_barrier_in_loop,
     "a barrier in a loop, which drivers often compile wrongly"},
    {{.when = {FACT_CLEAN}, .any = {FACT_RIGHT_ELSEWHERE, FACT_CURED, FACT_TIMEOUT}},
     is_barrier,
     "a barrier, which drivers often compile wrongly"},
    {{.when = {FACT_TIMEOUT}}, is_open_loop, "a loop that may never end"},
    {{.when = {FACT_TIMEOUT}}, is_counted_loop, "a loop that may never end"},
    {{.when = {NO_FACT}}, uses_faulty_argument, "the buffer in question is used here"},
};

static void guess_lines(struct subject *subject, const struct kernel_code *code) {
    const struct record *record = subject->record;
    for (size_t g = 0; g < COUNT_OF(guesses) && !record->location_count; g++) {
        if (!evidence_passes(&subject->evidence, &guesses[g].test))
            continue;
        for (size_t i = code->item_count; i-- > 0;)
            for (uint32_t n = code->items[i].end_node; n-- > code->items[i].first_node;)
                if (record->location_count < MOST_GUESSES &&
                    guesses[g].matches(subject, &code->tree->nodes[n]))
                    add_location(subject, &code->tree->nodes[n],
                                 format("%s (by reading, not by experiment)", guesses[g].what));
    }
}

/* Compilers write FILE:LINE:COLUMN, mostly with a name of their own for the main file. */
static void locate_message(struct record *record, const struct program *program, const char *message) {
    const char *file = program->file.source_path;
    for (size_t i = 0; i < program->files.count; i++)
        file = strstr(message, program->files.items[i]) ? program->files.items[i] : file;
    for (const char *colon = strchr(message, ':'); colon && !record->location_count;
         colon = strchr(colon + 1, ':')) {
        char *end;
        const long line = strtol(colon + 1, &end, 10);
        if (line > 0 && line < INT32_MAX && *end == ':' && file)
            record_add_location(record, file, (int)line, "the compiler rejects this line");
    }
}

static void locate_build_error(struct subject *subject) {
    const struct program *program = program_of(subject);
    if (program->tree.error) {
        const struct node *error = &program->tree.nodes[program->tree.error];
        add_location(subject, error, duplicate(program->tree.strings + error->text));
        return;
    }
    struct strings lines = strings_split(subject->record->build_log, "\r\n");
    for (size_t i = 0; i < lines.count && !subject->record->location_count; i++)
        if (strcasestr(lines.items[i], "error"))
            locate_message(subject->record, program, lines.items[i]);
    strings_free(&lines);
}

/* Without a tree, the kernel is found only where it is plainly written in the main file. */
static void locate_kernel_by_name(struct subject *subject, const char *name) {
    const char *path = program_of(subject)->file.source_path;
    struct error ignored;
    char *text = path ? read_file(path, NULL, &ignored) : NULL;
    for (struct token token = first_token(text ? text : "");
         token.kind != TOKEN_END && !subject->record->location_count; token = next_token(token))
        if (token.kind == TOKEN_WORD && token_is(token, name) && token_is(next_token(token), "("))
            record_add_location(subject->record, path, 1 + count_line_breaks(text, token.start),
                                NO_LINE_FOUND);
    free(text);
}

void locate_by_reading(struct subject *subject) {
    const struct program *program = program_of(subject);
    const struct case_test *test = test_of(subject);
    if (subject->evidence.has[FACT_BUILD_ERROR])
        locate_build_error(subject);
    const struct kernel_code code = kernel_code(&program->tree, test ? test->launch.kernel : "");
    if (code.kernel)
        guess_lines(subject, &code);
    if (code.kernel && !subject->record->location_count)
        add_location(subject, code.kernel, duplicate(NO_LINE_FOUND));
    if (test && !subject->record->location_count)
        locate_kernel_by_name(subject, test->launch.kernel);
    free(code.items);
}

static bool calls_word(const char *code, struct token word) {
    char *name = token_text(word);
    struct token token = first_token(code);
    while (token.kind != TOKEN_END && !token_is(token, name))
        token = next_token(token);
    free(name);
    return token.kind != TOKEN_END;
}

/* The tree knows only where a macro is used. The arithmetic may well stand in its definition. */
static void add_macros_of(struct record *record, const struct program *program, const char *code) {
    char *file = duplicate(program->file.source_path);
    const char *counted = program->text;
    int line = 1;
    EACH_DIRECTIVE(directive, program->text) {
        line += count_line_breaks(counted, directive.start);
        counted = directive.start;
        const struct token path = next_token(directive.operand);
        if (token_is(directive.name, "line") && path.kind == TOKEN_QUOTED) {
            line = (int)strtol(directive.operand.start, NULL, 10) - 1;
            replace_text(&file, format("%.*s", (int)(path.end - path.start - 2), path.start + 1));
        } else if (token_is(directive.name, "define") && *directive.operand.end == '(' &&
                   calls_word(code, directive.operand)) {
            record_add_location(record, file, line, "this macro is used on the first line named");
        }
    }
    free(file);
}

void quote_lines(struct subject *subject) {
    struct record *record = subject->record;
    const struct program *program = program_of(subject);
    const struct user_case *user_case = subject->target->file->user_case;
    case_quote_locations(user_case, record);
    if (record->location_count && program->text) {
        add_macros_of(record, program, record->locations->code);
        case_quote_locations(user_case, record);
    }
}
