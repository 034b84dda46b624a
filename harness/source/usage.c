#include "harness/source/usage.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

/* A range that still grows in so many passes is taken to grow for ever. */
enum { PATIENCE = 8, MAX_PASSES = 64 };

/* An integer's range; for a pointer, that of its offset in bytes. */
struct value_range {
    double low, high;
    uint64_t arguments; /* 1 << index for each that it points into, or that it is but for a constant */
};

static const struct value_range no_span = {INFINITY, -INFINITY, 0}, any_span = {-INFINITY, INFINITY, 0};

struct traced {
    struct value_range
        span; /* of a declaration: of all that it is given. Of a function: of all that it returns */
    int growths, grown_in;
    bool is_counter; /* a loop's condition bounds it */
    bool is_stored, is_loaded;
};

struct tracer {
    const struct tree *tree;
    const struct dry_run *trial;
    struct traced *traced; /* by node */
    struct usages usages;
    int pass;
    bool grew;
};

static struct traced *traced_of(const struct tracer *tracer, const struct node *node) {
    return &tracer->traced[node - tracer->tree->nodes];
}

static struct value_range span_of(const struct tracer *tracer, const struct node *node) {
    return traced_of(tracer, node)->span;
}

static struct value_range exactly(double value) {
    return (struct value_range){value, value, 0};
}

static struct value_range hull(struct value_range a, struct value_range b) {
    return (struct value_range){fmin(a.low, b.low), fmax(a.high, b.high), a.arguments | b.arguments};
}

static void give(struct tracer *tracer, const struct node *declaration, struct value_range span) {
    struct traced *traced = traced_of(tracer, declaration);
    const struct value_range old = traced->span;
    span = hull(old, span);
    if ((declaration->kind != NODE_VARIABLE && declaration->kind != NODE_PARAMETER &&
         declaration->kind != NODE_FUNCTION) ||
        (span.low == old.low && span.high == old.high && span.arguments == old.arguments))
        return;
    traced->growths += traced->grown_in != tracer->pass;
    traced->grown_in = tracer->pass;
    span.low = traced->growths > PATIENCE && span.low < old.low ? -INFINITY : span.low;
    span.high = traced->growths > PATIENCE && span.high > old.high ? INFINITY : span.high;
    traced->span = span;
    tracer->grew = true;
}

/* `sign` is an operator's first character, or m or M for the minimum and the maximum. */
static double applied(char sign, double a, double b) {
    switch (sign) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a == 0 || b == 0 ? 0 : a * b;
    case '/':
        return trunc(a / b);
    case '<':
        return a * exp2(b);
    case '>':
        return floor(a / exp2(b));
    default:
        return sign == 'm' ? fmin(a, b) : fmax(a, b);
    }
}

static struct value_range combined(char sign, struct value_range a, struct value_range b) {
    if (a.low > a.high || b.low > b.high)
        return no_span;
    if (sign == '%' && b.low > 0)
        return (struct value_range){a.low < 0 ? 1 - b.high : 0, fmin(fmax(a.high, 0), b.high - 1), 0};
    if (sign == '&' && (a.low >= 0 || b.low >= 0))
        return (struct value_range){0, fmin(a.low >= 0 ? a.high : INFINITY, b.low >= 0 ? b.high : INFINITY),
                                    0};
    if (strchr("|^", sign) && a.low >= 0 && b.low >= 0)
        return (struct value_range){0, a.high + b.high, 0};
    if (strchr("%&|^", sign) || (sign == '/' && b.low <= 0))
        return any_span;
    struct value_range result = no_span;
    for (int corner = 0; corner < 4; corner++)
        result =
            hull(result, exactly(applied(sign, corner & 1 ? a.low : a.high, corner & 2 ? b.low : b.high)));
    return result;
}

#define EACH_USAGE(usage, tracer, span)                                                                      \
    for (struct usage * (usage) = (tracer)->usages.of; (usage) < (tracer)->usages.of + USAGE_MAX_ARGUMENTS;  \
         (usage)++)                                                                                          \
        if ((span).arguments >> ((usage) - (tracer)->usages.of) & 1)

static void note_role(struct tracer *tracer, const struct node *node, enum integer_role role) {
    EACH_USAGE(usage, tracer, span_of(tracer, node)) {
        usage->roles |= role;
    }
}

static void touch(struct tracer *tracer, struct value_range at, double bytes, unsigned scalars, bool reads,
                  bool writes) {
    EACH_USAGE(usage, tracer, at) {
        *usage = (struct usage){0,
                                usage->is_read || reads,
                                usage->is_written || writes,
                                usage->scalars | scalars,
                                fmin(usage->low, at.low),
                                fmax(usage->high, at.high + bytes)};
    }
}

static struct value_range moved(struct value_range pointer, char sign, struct value_range count,
                                double size) {
    struct value_range span =
        combined(sign, pointer, size > 0 ? combined('*', count, exactly(size)) : any_span);
    span.arguments = pointer.arguments;
    return span;
}

static const struct node *bare(const struct tree *tree, const struct node *node) {
    while (node->kind == NODE_CONVERSION || node->kind == NODE_PARENTHESES)
        node = &tree->nodes[node->first];
    return node;
}

static const struct node *declaration_of(const struct tree *tree, const struct node *node) {
    return &tree->nodes[bare(tree, node)->kind == NODE_REFERENCE ? bare(tree, node)->declaration : 0];
}

/* *p, p[i] or p->x. Under &, its span is its address. */
static struct value_range trace_element(struct tracer *tracer, const struct node *node) {
    const struct node *base = &tracer->tree->nodes[node->first], *index = &tracer->tree->nodes[node->last];
    const struct traced *traced = traced_of(tracer, node);
    const struct value_range at = moved(span_of(tracer, base), '+',
                                        base == index ? exactly(0) : span_of(tracer, index), base->type.size);
    if (base != index)
        note_role(tracer, index, ROLE_OFFSET);
    if (node->type.indirections) /* a row of an array, whose size is not known here */
        return (struct value_range){-INFINITY, INFINITY, at.arguments};
    if (!traced->is_stored && !traced->is_loaded)
        return at;
    touch(tracer, at, base->type.size, base->type.scalars, traced->is_loaded, traced->is_stored);
    return any_span;
}

static struct value_range trace_arithmetic(struct tracer *tracer, const struct node *left, char sign,
                                           const struct node *right) {
    const struct value_range a = span_of(tracer, left), b = span_of(tracer, right);
    const struct node *number = left->type.indirections ? right : left;
    if (left->type.indirections && right->type.indirections)
        return any_span;
    if (left->type.indirections || right->type.indirections) {
        note_role(tracer, number, ROLE_OFFSET);
        return number == right ? moved(a, sign, b, left->type.size) : moved(b, sign, a, right->type.size);
    }
    struct value_range span = combined(sign, a, b);
    const bool by_constant = bare(tracer->tree, right)->kind == NODE_LITERAL;
    if (by_constant && strchr("+-", sign)) {
        span.arguments = a.arguments;
    } else if (sign == '-' && a.arguments) {
        note_role(tracer, left, ROLE_LIMIT);
        note_role(tracer, right, ROLE_MARGIN);
    } else if (strchr("+-*/%", sign)) {
        for (int side = 0; side < 2; side++)
            note_role(tracer, side ? right : left,
                      sign == '+'   ? ROLE_OFFSET
                      : sign == '-' ? ROLE_LIMIT
                                    : ROLE_FACTOR);
    }
    return span;
}

static struct value_range trace_store(struct tracer *tracer, const struct node *node, const char *sign) {
    const struct tree *tree = tracer->tree;
    const struct node *left = &tree->nodes[node->first], *right = &tree->nodes[node->last],
                      *variable = declaration_of(tree, left);
    const struct value_range span = *sign == '='    ? span_of(tracer, right)
                                    : left != right ? trace_arithmetic(tracer, left, *sign, right)
                                                    : moved(span_of(tracer, left), *sign, exactly(1),
                                                            left->type.indirections ? left->type.size : 1);
    if (variable == tree->nodes && left->type.indirections) /* a pointer goes where it cannot be followed */
        touch(tracer, hull(span, any_span), 0, 0, true, true);
    if (*sign == '=' || !traced_of(tracer, variable)->is_counter)
        give(tracer, variable, span);
    return hull(span, span_of(tracer, left));
}

static struct value_range trace_operator(struct tracer *tracer, const struct node *node) {
    const struct tree *tree = tracer->tree;
    const struct node *left = &tree->nodes[node->first], *right = &tree->nodes[node->last];
    const char *sign = tree->strings + node->text;
    if (is_store(tree, node))
        return trace_store(tracer, node, sign);
    if (word_among(sign, "< > <= >=")) {
        note_role(tracer, left, ROLE_LIMIT);
        note_role(tracer, right, ROLE_LIMIT);
    }
    if (word_among(sign, "< > <= >= == != && || !"))
        return (struct value_range){0, 1, 0};
    if (left != right)
        return *sign == ',' ? span_of(tracer, right) : trace_arithmetic(tracer, left, *sign, right);
    if (*sign == '&')
        give(tracer, declaration_of(tree, left), any_span);
    return *sign == '*'   ? trace_element(tracer, node)
           : *sign == '-' ? combined('-', exactly(0), span_of(tracer, left))
           : *sign == '~' ? combined('-', exactly(-1), span_of(tracer, left))
                          : span_of(tracer, left);
}

static struct value_range trace_place_query(struct tracer *tracer, const char *name,
                                            struct value_range dimension) {
    const int d =
        dimension.low == dimension.high && dimension.low >= 0 && dimension.low < 3 ? (int)dimension.low : 0;
    const double global = (double)tracer->trial->global[d],
                 local = (double)larger(tracer->trial->local[d], 1);
    const double count = strstr(name, "global") ? global : strstr(name, "local") ? local : global / local;
    tracer->usages.has_groups |= !strstr(name, "global");
    if (!ends_with(name, "_id"))
        return exactly(count);
    tracer->usages.spans_groups |= !strstr(name, "local");
    tracer->usages.dimensions = (unsigned)larger(tracer->usages.dimensions, (size_t)d + 1);
    return (struct value_range){0, count - 1, 0};
}

/* Of a built-in's pointers and images. */
static void trace_transfer(struct tracer *tracer, const struct node *call, const char *name,
                           const struct node *place) {
    const struct tree *tree = tracer->tree;
    const bool loads = starts_with(name, "vload") || starts_with(name, "read_") || starts_with(name, "get_"),
               saves = starts_with(name, "vstore") || starts_with(name, "write_");
    struct value_range at = span_of(tracer, place);
    double bytes = place->type.size;
    unsigned scalars = place->type.scalars;
    if (place->type.kind == CLASS_IMAGE) {
        scalars = ends_with(name, "ui")       ? 1 << U32
                  : ends_with(name, "imagei") ? 1 << I32
                  : *name == 'g'              ? 0
                                              : 1 << F32;
    } else if (*name == 'v') {
        bytes *= fmax(1, strtod(name + strcspn(name, "123468"), NULL)) + (strstr(name, "a_half3") != NULL);
        at = moved(at, '+', span_of(tracer, node_child(tree, call, loads ? 1 : 2)), bytes);
    } else if (strstr(name, "group_") || strstr(name, "prefetch")) {
        at = hull(at, any_span);
    }
    touch(tracer, at, bytes, scalars, !saves, !loads && !place->type.is_const);
}

static struct value_range trace_builtin(struct tracer *tracer, const struct node *call, const char *name) {
    const struct tree *tree = tracer->tree;
    const struct node *x = node_child(tree, call, 1), *y = node_child(tree, call, 2),
                      *z = node_child(tree, call, 3);
    const struct value_range a = span_of(tracer, x), b = span_of(tracer, y), c = span_of(tracer, z);
    EACH_CHILD(child, tree, call) {
        if (child->type.indirections || child->type.kind == CLASS_IMAGE)
            trace_transfer(tracer, call, name, child);
        else if (word_among(name, "min clamp"))
            note_role(tracer, child, ROLE_LIMIT);
    }
    tracer->usages.has_groups |= strstr(name, "barrier") || strstr(name, "group_");
    if (word_among(name,
                   "get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups"))
        return trace_place_query(tracer, name, a);
    if (word_among(name, "mul24 mad24")) {
        note_role(tracer, z, ROLE_OFFSET);
        return combined('+', trace_arithmetic(tracer, x, '*', y), name[1] == 'a' ? c : exactly(0));
    }
    return word_among(name, "min max") ? combined(name[1] == 'i' ? 'm' : 'M', a, b)
           : word_among(name, "clamp") ? combined('m', combined('M', a, b), c)
                                       : any_span;
}

static struct value_range trace_call(struct tracer *tracer, const struct node *call) {
    const struct tree *tree = tracer->tree;
    char *name = token_text(node_name(tree, call));
    const struct node *function = &tree->nodes[call->declaration];
    const json_t *places = json_object_get(tree->items_by_name, name);
    if (call->declaration && places) /* its definition, and not a prototype */
        for (size_t i = 0; i < json_array_size(places) && tree->nodes[function->last].kind != NODE_BLOCK; i++)
            function = &tree->nodes[tree->items[json_integer_value(json_array_get(places, i))].end_node - 1];
    for (int i = 0; node_parameter(tree, function, i) != tree->nodes; i++)
        give(tracer, node_parameter(tree, function, i), span_of(tracer, node_child(tree, call, i + 1)));
    const struct value_range span =
        call->declaration ? span_of(tracer, function) : trace_builtin(tracer, call, name);
    free(name);
    return span;
}

/* In a loop with i < n, i goes as far as n - 1, whatever its steps are. */
static void trace_condition(struct tracer *tracer, const struct node *node) {
    const struct tree *tree = tracer->tree;
    const char *sign = node->kind == NODE_OPERATOR ? tree->strings + node->text : "";
    const struct node *counter = declaration_of(tree, &tree->nodes[node->first]);
    const struct value_range limit = span_of(tracer, &tree->nodes[node->last]);
    if (node->kind == NODE_PARENTHESES || word_among(sign, "&&"))
        EACH_CHILD(child, tree, node) {
            trace_condition(tracer, child);
        }
    if (!word_among(sign, "< > <= >=") || counter->type.indirections)
        return;
    traced_of(tracer, counter)->is_counter = true;
    give(tracer, counter,
         *sign == '<' ? (struct value_range){INFINITY, limit.high - !sign[1], 0}
                      : (struct value_range){limit.low + !sign[1], -INFINITY, 0});
}

static bool is_loop(const struct tree *tree, const struct node *node) {
    return node->kind == NODE_OTHER && token_is(first_token(tree->text + node->start), "for while do");
}

static struct value_range trace(struct tracer *tracer, const struct node *node, const struct node *function) {
    const struct tree *tree = tracer->tree;
    const struct node *first = &tree->nodes[node->first], *last = &tree->nodes[node->last];
    switch (node->kind) {
    case NODE_LITERAL:
    case NODE_MACRO:
    case NODE_SIZE:
        return isnan(node->value) ? any_span : exactly(node->value);
    case NODE_VARIABLE:
    case NODE_RETURN:
        if (last->start > node->name)
            give(tracer, node->kind == NODE_RETURN ? function : node, span_of(tracer, last));
        return span_of(tracer, node);
    case NODE_PARAMETER:
    case NODE_FUNCTION:
        return span_of(tracer, node);
    case NODE_REFERENCE:
        return span_of(tracer, &tree->nodes[node->declaration]);
    case NODE_PART:
        return first->type.indirections ? trace_element(tracer, node)
                                        : hull(span_of(tracer, first), any_span);
    case NODE_CAST:
    case NODE_CONVERSION:
    case NODE_PARENTHESES:
        return last->type.kind == CLASS_NUMBER && !last->type.indirections &&
                       type_info[last->type.scalar].is_float && node->kind != NODE_PARENTHESES
                   ? any_span
                   : span_of(tracer, last);
    case NODE_CHOICE:
        return hull(span_of(tracer, node_child(tree, node, 1)), span_of(tracer, last));
    case NODE_OPERATOR:
        return trace_operator(tracer, node);
    case NODE_CALL:
        return trace_call(tracer, node);
    default:
        return any_span;
    }
}

/* From parents to children: which places are loaded from and stored to, and which variables count loops. */
static void mark(struct tracer *tracer, const struct node *node) {
    const struct tree *tree = tracer->tree;
    const char *sign = node->kind == NODE_OPERATOR ? tree->strings + node->text : "";
    const struct traced *own = traced_of(tracer, node);
    EACH_CHILD(child, tree, node) {
        struct traced *traced = traced_of(tracer, child);
        const bool is_first = child == &tree->nodes[node->first];
        const bool passes_on = is_first && (node->kind == NODE_PARENTHESES || node->kind == NODE_PART);
        const bool is_addressed =
            node->kind == NODE_SIZE || (node->first == node->last && word_among(sign, "&"));
        traced->is_stored = passes_on ? own->is_stored : is_first && is_store(tree, node);
        traced->is_loaded =
            passes_on ? own->is_loaded : !is_addressed && !(is_first && word_among(sign, "="));
        if (is_loop(tree, node))
            trace_condition(tracer, child);
    }
}

static void trace_item(struct tracer *tracer, const struct tree_item *item) {
    const struct node *nodes = tracer->tree->nodes;
    for (uint32_t i = item->end_node; i-- > item->first_node;)
        mark(tracer, &nodes[i]);
    for (uint32_t i = item->first_node; i < item->end_node; i++)
        tracer->traced[i].span = trace(tracer, &nodes[i], &nodes[item->end_node - 1]);
}

struct usages usages_of(const struct kernel_code *code, const struct dry_run *trial) {
    const struct tree *tree = code->tree;
    struct tracer tracer = {tree, trial, allocate(tree->node_count, sizeof(struct traced)), .grew = true};
    for (const struct tree_item *item = code->items; item < code->items + code->item_count; item++)
        for (uint32_t i = item->first_node; i < item->end_node; i++)
            tracer.traced[i].span = no_span;
    tracer.traced[0].span = any_span;
    for (int i = 0; i < USAGE_MAX_ARGUMENTS; i++) {
        const struct node *parameter = node_parameter(tree, code->kernel, i);
        const double value = parameter->type.indirections ? 0 : trial->values[i];
        tracer.usages.of[i] = (struct usage){.low = INFINITY, .high = -INFINITY};
        give(&tracer, parameter, (struct value_range){value, value, 1ULL << i});
    }
    for (tracer.pass = 1; tracer.grew && tracer.pass <= MAX_PASSES; tracer.pass++) {
        tracer.grew = tracer.pass == 1; /* the loops' limits are only then known */
        for (size_t i = 0; i < code->item_count; i++)
            trace_item(&tracer, &code->items[i]);
    }
    for (int i = 0; tracer.grew && i < USAGE_MAX_ARGUMENTS; i++)
        tracer.usages.of[i].high = INFINITY;
    free(tracer.traced);
    return tracer.usages;
}

enum type held_type(const struct usage *usage) {
    enum type held = TYPE_COUNT;
    for (enum type type = 0; type < TYPE_COUNT; type++) {
        if (!(usage->scalars >> type & 1))
            continue;
        if (held < TYPE_COUNT && type_info[held].is_float)
            return type_info[type].is_float ? TYPE_COUNT : held;
        held = type;
    }
    return held;
}
