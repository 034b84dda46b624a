/* The table starts with the first work-item that is traced, the number of rows and the words in a row. A row
 * has the number of its words in use, and then a node and a value for each event. */
#include "harness/source/trace.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

enum { FIRST_ITEM, ROWS, ROW_WORDS, HEAD_WORDS };
enum { MOST_ROWS = 256 };
/* A value differs if its relative error is so many times the greatest before it, or one rounding. */
enum { SUDDEN_GROWTH = 256 };

/* Inlined, since PoCL 7.1 without its optimizer gets the ids wrong in a function that is called. */
static const char recorder[] =
    "#define CLGAUGE_INLINE static inline __attribute__((always_inline))\n"
    "CLGAUGE_INLINE void clgauge_write(global ulong *table, ulong node, ulong bits) {\n"
    "    ulong item = get_global_id(2) - get_global_offset(2);\n"
    "    item = item * get_global_size(1) + get_global_id(1) - get_global_offset(1);\n"
    "    item = item * get_global_size(0) + get_global_id(0) - get_global_offset(0);\n"
    "    if (item - table[0] >= table[1]) return;\n"
    "    global ulong *row = table + 3 + (item - table[0]) * table[2];\n"
    "    ulong used = row[0];\n"
    "    if (used + 3 > table[2]) return;\n"
    "    row[0] = used + 2, row[used + 1] = node, row[used + 2] = bits;\n"
    "}\n"
    "CLGAUGE_INLINE int clgauge_fit(long x, global ulong *table, ulong node) {\n"
    "    if (x != (int)x) clgauge_write(table, node, x);\n"
    "    return (int)x;\n"
    "}\n";

/* From floating to whole, without saturation. Its event has the operand. */
static bool is_truncation(const struct tree *tree, const struct node *node) {
    const struct token name = node_name(tree, node);
    return converts_to_integer(tree, node) &&
           !(is_builtin_call(node) && memmem(name.start, (size_t)(name.end - name.start), "_sat", 4));
}

/* It is worked out in long, and has an event only if an int cannot hold the result. */
static bool may_overflow(const struct tree *tree, const struct node *node) {
    return is_binary(tree, node, "+ - *") && is_number(node->type) && node->type.scalar == I32 &&
           node->type.width == 1 && is_number(tree->nodes[node->first].type);
}

static struct node_type event_type(const struct tree *tree, const struct node *node) {
    return is_truncation(tree, node) ? tree->nodes[node->last].type : node->type;
}

/* Products and sums stay as they are, or the compiler could no longer fuse them. */
static bool is_traced(const struct tree *tree, const struct node *node, const struct node_context *contexts) {
    const struct node_context *context = &contexts[node - tree->nodes];
    if (!context->runs || context->is_constant || !is_number(node->type))
        return false;
    return is_builtin_call(node) || node->kind == NODE_VARIABLE || is_truncation(tree, node) ||
           is_binary(tree, node, "= += -= *= /= %= &= |= ^= <<= >>= / % == != < > <= >=");
}

static void add_note_function(struct text *text, struct node_type type, const char *name) {
    text_add(text, "CLGAUGE_INLINE %s clgauge_note_%s(%s x, global ulong *table, ulong node) {\n", name, name,
             name);
    const char *bits = type.scalar == F64                ? "as_ulong"
                       : type_info[type.scalar].is_float ? "as_uint((float)"
                                                         : "(ulong)";
    for (int lane = 0; lane < type.width; lane++) {
        text_add(text, "    clgauge_write(table, node, %s(x", bits);
        if (type.width > 1)
            text_add(text, ".s%x", (unsigned)lane);
        text_add(text, type.scalar < F64 ? ")));\n" : "));\n");
    }
    text_add(text, "    return x;\n}\n");
}

/* Of a variable, its initializer, unless that is a list or is missing. */
static const struct node *value_of_node(const struct tree *tree, const struct node *node) {
    const struct node *last = &tree->nodes[node->last];
    if (node->kind != NODE_VARIABLE)
        return is_truncation(tree, node) ? last : node;
    return last->start > node->name && is_number(last->type) && tree->text[last->start] != '{' ? last : NULL;
}

static void watch_overflow(struct edits *edits, const struct tree *tree, const struct node *node) {
    char *after = format(", " TABLE_NAME ", %td)", node - tree->nodes);
    edit_wrap(edits, &tree->nodes[node->first], duplicate("(long)("), ")");
    edit_wrap(edits, node, duplicate("clgauge_fit("), after);
    free(after);
}

char *traced_source(const struct tree *tree, const struct strings *kernels) {
    struct node_context *contexts = node_contexts(tree, kernels);
    struct edits edits = {0};
    struct strings types = {0};
    struct text prelude = {0};
    text_add(&prelude, "%s", recorder);
    add_table_parameter(&edits, tree, "ulong");
    for (const struct node *node = tree->nodes + 1; node < tree->nodes + tree->node_count; node++) {
        if (may_overflow(tree, node) && contexts[node - tree->nodes].runs &&
            !contexts[node - tree->nodes].is_constant)
            watch_overflow(&edits, tree, node);
        const struct node *value = is_traced(tree, node, contexts) ? value_of_node(tree, node) : NULL;
        if (!value)
            continue;
        char *name = node_type_name(tree, event_type(tree, node)),
             *after = format("), " TABLE_NAME ", %td)", node - tree->nodes);
        if (strings_add_new(&types, name))
            add_note_function(&prelude, event_type(tree, node), name);
        edit_wrap(&edits, value, format("clgauge_note_%s((", name), after);
        free(after);
        free(name);
    }
    char *source = edited_source(tree, prelude.data, &edits);
    free(prelude.data);
    strings_free(&types);
    free(contexts);
    return source;
}

struct array trace_table(size_t items, size_t centre) {
    uint64_t *table = allocate(TRACE_WORDS, sizeof *table);
    const size_t rows = table[ROWS] = smaller(items, MOST_ROWS);
    table[FIRST_ITEM] = smaller(centre - smaller(centre, rows / 2), items - rows);
    table[ROW_WORDS] = (TRACE_WORDS - HEAD_WORDS) / larger(rows, 1);
    return (struct array){U64, TRACE_WORDS, table};
}

struct trace_row {
    const uint64_t *events;
    size_t count;
};

/* A faulty kernel or driver may have written anything into the table. */
static struct trace_row row_of(const uint64_t *trace, size_t row) {
    const uint64_t words = trace[ROW_WORDS];
    if (row >= trace[ROWS] || words >= TRACE_WORDS || HEAD_WORDS + (row + 1) * words > TRACE_WORDS || !words)
        return (struct trace_row){0};
    const uint64_t *start = trace + HEAD_WORDS + row * words;
    return (struct trace_row){start + 1, smaller(*start, words - 1) / 2};
}

static struct trace_event event_at(const struct tree *tree, struct trace_row row, size_t index) {
    const uint64_t node = index < row.count ? row.events[2 * index] : 0;
    if (node == 0 || node >= tree->node_count || !is_number(tree->nodes[node].type))
        return (struct trace_event){0};
    const enum type scalar = event_type(tree, &tree->nodes[node]).scalar;
    const enum type stored = scalar == F16                 ? F32
                             : type_info[scalar].is_float  ? scalar
                             : type_info[scalar].is_signed ? I64
                                                           : U64;
    return (struct trace_event){&tree->nodes[node], scalar,
                                .value = value_of(stored, row.events[2 * index + 1])};
}

/* Infinite if no rounding leads from one to the other. */
static double relative_gap(struct trace_event event) {
    const real a = event.value, b = event.other;
    if ((a == b && signbit(a) == signbit(b)) || (isnan(a) && isnan(b)))
        return 0;
    return type_info[event.type].is_float && a != b && isfinite(a) && isfinite(b)
               ? (double)(fabsl(a - b) / fmaxl(fabsl(a), fabsl(b)))
               : INFINITY;
}

/* Another driver may make other work-groups, and run them in another order. */
static bool may_differ(const struct tree *tree, const struct node *node) {
    const char *name = node_name(tree, node).start;
    return node->kind == NODE_CALL && (starts_with(name, "get_") || starts_with(name, "atom"));
}

static bool is_out_of_range(const struct tree *tree, struct trace_event event) {
    const struct type_info *whole = &type_info[event.node->type.scalar];
    return is_truncation(tree, event.node) &&
           !(event.value > whole->lowest - 1 && event.value < whole->highest + 1);
}

/* `*before` is the index of the earliest so far, and is lowered. */
static struct trace_event row_difference(const struct tree *tree, struct trace_row row,
                                         struct trace_row other, size_t *before) {
    struct trace_event last = {0}, undefined = {0};
    double drift = 0;
    for (size_t i = 0; i < smaller(*before, larger(row.count, other.count)); i++) {
        struct trace_event event = event_at(tree, row, i);
        const struct trace_event twin = event_at(tree, other, i);
        if (!event.node || event.node != twin.node) {
            *before = last.node ? i : *before;
            last.kind = TRACE_PARTING;
            return undefined.node ? undefined : last;
        }
        event.other = twin.value;
        const double gap = relative_gap(event);
        if (gap > 0 && may_differ(tree, event.node))
            break;
        const enum type type = event.type;
        if (gap > SUDDEN_GROWTH *
                      fmax(drift, type_info[type].is_float ? ldexp(1, -type_info[type].precision) : 0)) {
            *before = i;
            return undefined.node ? undefined : event;
        }
        if (is_out_of_range(tree, event)) {
            undefined = event;
            undefined.kind = TRACE_OUT_OF_RANGE;
        }
        drift = fmax(drift, gap);
        last = event;
    }
    return (struct trace_event){0};
}

struct trace_event first_difference(const struct tree *tree, const uint64_t *trace, const uint64_t *other) {
    struct trace_event first = {0};
    size_t before = SIZE_MAX;
    for (size_t row = 0; row < MOST_ROWS; row++) {
        struct trace_event event = row_difference(tree, row_of(trace, row), row_of(other, row), &before);
        event.item = trace[FIRST_ITEM] + row;
        first = event.node ? event : first;
    }
    return first;
}

static struct trace_event first_of(const struct tree *tree, const uint64_t *trace, bool overflows) {
    struct trace_event first = {0};
    size_t before = SIZE_MAX;
    for (size_t r = 0; r < MOST_ROWS; r++) {
        const struct trace_row row = row_of(trace, r);
        for (size_t i = 0; i < smaller(before, row.count); i++) {
            const struct trace_event event = event_at(tree, row, i);
            if (!event.node || (overflows ? !may_overflow(tree, event.node) : isfinite(event.value)))
                continue;
            first = event;
            first.item = trace[FIRST_ITEM] + r;
            before = i;
        }
    }
    return first;
}

struct trace_event first_not_finite(const struct tree *tree, const uint64_t *trace) {
    return first_of(tree, trace, false);
}

struct trace_event first_overflow(const struct tree *tree, const uint64_t *trace) {
    return first_of(tree, trace, true);
}
