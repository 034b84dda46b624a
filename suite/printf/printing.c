#include "suite/printf/printing.h"

#include "harness/casefile/syntax.h"
#include "harness/repro/recorder.h"

char *printed_by(struct exact_cell *cell, size_t items, const struct launch_argument *arguments,
                 size_t count) {
    const struct launch_description description = {
        .call = {cell->kernel, {.global = {items}, .local = {1}}, arguments, count},
        .prints = items == 1 ? PRINTS_IN_ORDER : PRINTS_LINES};
    struct launch_outcome outcome = exact_launch(cell, &description);
    char *text = duplicate(outcome.first.printed);
    launch_outcome_free(&outcome);
    return text;
}

char *take_line(const char **text) {
    size_t length = strcspn(*text, "\n");
    length += (*text)[length] != '\0';
    *text += length;
    return format("%.*s", (int)length, *text - length);
}

/* Blanks in a row are counted, since a wrapped message would not keep them. */
static char *quoted(const char *line) {
    enum { MOST_SHOWN = 400 };
    if (!*line)
        return duplicate("nothing");
    struct text counted = {0}, text = {0};
    for (size_t blanks; *line && counted.length < MOST_SHOWN; line += larger(blanks, 1)) {
        blanks = strspn(line, " ");
        if (blanks > 1)
            text_add(&counted, "<%zu blanks>", blanks);
        else
            text_add_bytes(&counted, line, 1);
    }
    add_escaped(&text, counted.data, counted.length);
    free(counted.data);
    return text_take(&text);
}

void fail_line(struct exact_cell *cell, const char *got, const char *want, const char *whole, char *where) {
    if (cell->record.failures == 0)
        recorder_wrong_text(whole);
    exact_fail(cell, quoted(got), quoted(want), where);
}

const char *lacks_printf(const struct exact_cell *first) {
    return first->task->device.c_version < 120 || strstr(first->task->cells[0].flags, "-cl-std=CL1.1")
               ? "printf needs OpenCL C 1.2"
               : NULL;
}
