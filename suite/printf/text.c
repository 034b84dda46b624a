/* Strings, characters, several arguments, pointers, and several work-items. A row's place is its case in the
 * kernel. */
#include "suite/printf/printing.h"

static void run_fixed_text(struct exact_cell *cell);
static void run_work_items(struct exact_cell *cell);
static void run_pointers(struct exact_cell *cell);

#define PRINT_ROW(words, runner)                                                                             \
    .name = (words), .kernel = "say", .types = TYPE_BIT(I32), .quick = TYPE_BIT(I32), .run = (runner)

static const struct exact_test tests[] = {
    {PRINT_ROW("strings", run_fixed_text), .data = "plain\ttext, \"quoted\", \\ and 100%\n"
                                                   "[a] [  b] [c  ] [*]\n"
                                                   "[one] [     two] [three   ] [fo] [    f] [] []\n"
                                                   "no %d conversion in an argument\n"
                                                   "a line in two calls\n"},
    {PRINT_ROW("arguments", run_fixed_text), .data = "-42 2.500000 z 42 2.500000e+00 and 2a\n"
                                                     "-126 42 -494 42\n"
                                                     "v 2.5,-2.5,0.0,1.0 42 42,-42 2.50\n"
                                                     "1,42,3 4 2a,beef,7 8,9,42\n"
                                                     "42\n"},
    {PRINT_ROW("return_value", run_fixed_text), .data = "42\n0\n"},
    {PRINT_ROW("work_items", run_work_items)},
    {PRINT_ROW("pointers", run_pointers)},
};

static char *said(struct exact_cell *cell, size_t items) {
    const uint32_t which = (uint32_t)(cell->test - tests);
    const int32_t n = 42, somewhere[2] = {0};
    const float x = 2.5F;
    const struct launch_argument arguments[] = {
        VALUE_ARGUMENT(U32, &which),
        VALUE_ARGUMENT(I32, &n),
        VALUE_ARGUMENT(F32, &x),
        {.name = "somewhere", .type = I32, .count = COUNT_OF(somewhere), .values = somewhere}};
    return printed_by(cell, items, arguments, COUNT_OF(arguments));
}

static void compare_lines(struct exact_cell *cell, const char *got, const char *want) {
    const char *whole = want;
    cell->digest = digest_values(U8, got, strlen(got), 0);
    while (*got || *want) {
        char *got_line = take_line(&got), *want_line = take_line(&want);
        cell->record.inputs++;
        if (strcmp(got_line, want_line) != 0)
            fail_line(cell, got_line, want_line, whole, format("line %zu", (size_t)cell->record.inputs));
        free(got_line);
        free(want_line);
    }
}

static void run_fixed_text(struct exact_cell *cell) {
    char *text = said(cell, 1);
    compare_lines(cell, text, cell->test->data);
    free(text);
}

/* The specification lets the texts of work-items mix, so only their characters are certain. */
static void run_work_items(struct exact_cell *cell) {
    enum { PRINTERS = 12 };
    struct text want = {0};
    for (int i = 0; i < PRINTERS; i++)
        for (int k = 0; k <= i % 3; k++)
            text_add(&want, "item %d, line %d, %.1f\n", i, k, 2.5 * i);
    char *text = said(cell, PRINTERS),
         *pieces[] = {printed_sorted(text, PRINTS_PIECES), printed_sorted(want.data, PRINTS_PIECES)},
         *lines[] = {printed_sorted(text, PRINTS_LINES), printed_sorted(want.data, PRINTS_LINES)};
    compare_lines(cell, lines[strcmp(pieces[0], pieces[1]) == 0], lines[1]);
    for (int i = 0; i < 2; i++) {
        free(pieces[i]);
        free(lines[i]);
    }
    free(text);
    free(want.data);
}

/* Their form is the implementation's, but it must tell two pointers apart. */
static void run_pointers(struct exact_cell *cell) {
    char *text = said(cell, 1);
    struct strings lines = strings_split(text, "\n");
    cell->record.inputs = 3;
    if (lines.count != 3 || strcmp(lines.items[0], lines.items[2]) != 0 ||
        strcmp(lines.items[0], lines.items[1]) == 0)
        exact_fail(cell, printable(text), duplicate("three lines, of which only the second differs"),
                   duplicate("%p of p, p + 1 and p"));
    strings_free(&lines);
    free(text);
}

static const struct exact_file texts = {.family = "printf",
                                        .rank = 53,
                                        .path = "printf/text.cl",
                                        .tests = tests,
                                        .count = COUNT_OF(tests),
                                        .refusal = lacks_printf};
REGISTER_EXACT_FILE(texts)
