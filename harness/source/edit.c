#include "harness/source/edit.h"

#include "harness/base/memory.h"

/* In the order in which they are written at one place. */
enum edit_kind { EDIT_CLOSE, EDIT_OPEN, EDIT_REPLACE };

struct edit {
    uint32_t start, end;
    enum edit_kind kind;
    const struct node *node; /* of a wrap; an outer one comes later in the tree */
    size_t serial;           /* of two wraps of one node, the outer has the higher */
    char *text;
};

static void add_edit(struct edits *edits, struct edit edit) {
    edit.serial += edits->count;
    APPEND(edits->items, edits->count, edit);
}

static void add_wrap(struct edits *edits, const struct node *node, size_t rank, char *before,
                     const char *after) {
    add_edit(edits, (struct edit){node->start, node->start, EDIT_OPEN, node, rank, before});
    add_edit(edits, (struct edit){node->end, node->end, EDIT_CLOSE, node, rank, duplicate(after)});
}

void edit_wrap(struct edits *edits, const struct node *node, char *before, const char *after) {
    add_wrap(edits, node, SIZE_MAX / 2, before, after);
}

void edit_wrap_closely(struct edits *edits, const struct node *node, char *before, const char *after) {
    add_wrap(edits, node, 0, before, after);
}

void edit_replace(struct edits *edits, uint32_t start, uint32_t end, char *text) {
    add_edit(edits, (struct edit){start, end, EDIT_REPLACE, .text = text});
}

static int by_place(const void *first, const void *second) {
    const struct edit *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    const bool is_inner = a->node != b->node ? a->node < b->node : a->serial < b->serial;
    return is_inner == (a->kind == EDIT_CLOSE) ? -1 : 1;
}

/* clang prints each directive at the start of a line. */
static void add_without_pragmas(struct text *text, const char *start, const char *end) {
    for (const char *at = start; at < end; at++) {
        const bool is_pragma = at[-1] == '\n' && starts_with(at, "#pragma");
        while (is_pragma && *at != '\n')
            at++;
        text_add_bytes(text, at, 1);
    }
}

void add_edited(struct text *text, const struct kernel_code *code, struct edits *edits) {
    const char *source = code->tree->text;
    size_t next = 0;
    struct edit replaced = {0};
    if (edits->count)
        qsort(edits->items, edits->count, sizeof *edits->items, by_place);
    for (size_t i = 0; i < code->item_count; i++) {
        const struct tree_item *item = &code->items[i];
        text_add(text, "#line %d %.*s\n", item->line, (int)(item->file.end - item->file.start),
                 item->file.start);
        uint32_t copied = item->start;
        for (; next < edits->count && edits->items[next].start < item->end; next++) {
            const struct edit *edit = &edits->items[next];
            if (edit->start < copied || (edit->kind == EDIT_CLOSE && edit->node->start > replaced.start &&
                                         edit->node->start < replaced.end))
                continue;
            add_without_pragmas(text, source + copied, source + edit->start);
            text_add(text, " %s ", edit->text); /* lest it run together with its neighbours */
            for (int lines = count_line_breaks(source + edit->start, source + edit->end); lines > 0; lines--)
                text_add(text, "\n");
            copied = edit->end;
            replaced = edit->kind == EDIT_REPLACE ? *edit : replaced;
        }
        add_without_pragmas(text, source + copied, source + item->end);
        text_add(text, "\n");
    }
}

void edits_free(struct edits *edits) {
    for (size_t i = 0; i < edits->count; i++)
        free(edits->items[i].text);
    free(edits->items);
    *edits = (struct edits){0};
}
