#include "harness/source/storage.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

/* All that is kept is joined to this name, at which no word starts. */
enum { KEPT = 1 };

/* By a part of the name. All other built-ins that clang knows mean the same in double. */
static const struct {
    const char *part, *cause;
} bound_to_format[] = {
    {"nextafter", "steps by the spacing of floats"},
    {"isnormal", "asks about the range of float"},
    {"bitselect", "works on the bits of a float"},
    {"atom", "has no counterpart in double"},
    {"_image", "works on an image, which holds no doubles"},
    {"as_", "works on the bits of a float"},
    {"_rtz", "rounds to a narrower type on purpose"},
    {"_rtp", "rounds to a narrower type on purpose"},
    {"_rtn", "rounds to a narrower type on purpose"},
    {"__", "is not known to mean the same in double"},
    {"amd_", "is not known to mean the same in double"},
};

static uint32_t root_of(const struct storages *storages, uint32_t name) {
    uint32_t *joined = storages->joined;
    for (; joined[name]; name = joined[name])
        joined[name] = joined[joined[name]] ? joined[joined[name]] : joined[name];
    return name;
}

/* Either may be 0. Returns a name for both. */
static uint32_t join(struct storages *storages, uint32_t a, uint32_t b) {
    a = root_of(storages, a);
    b = root_of(storages, b);
    if (!a || !b || a == b)
        return a ? a : b;
    return storages->joined[larger(a, b)] = (uint32_t)smaller(a, b);
}

static uint32_t *storage_of(const struct storages *storages, const struct node *node) {
    return &storages->of[node - storages->tree->nodes];
}

bool is_kept_word(const struct storages *storages, uint32_t offset) {
    return root_of(storages, offset) == KEPT;
}

bool is_kept(const struct storages *storages, const struct node *node) {
    return is_kept_word(storages, *storage_of(storages, node));
}

static void keep(struct storages *storages, const struct node *node) {
    join(storages, *storage_of(storages, node), KEPT);
}

/* Takes over the words. */
static void note_cause(struct storages *storages, const struct node *node, char *words) {
    if (!*storages->why.text)
        fail_at(&storages->why, storages->tree, node, "%s", words);
    free(words);
}

bool spells_narrow(struct token word) {
    return token_is(word, "half half2 half3 half4 half8 half16 float float2 float3 float4 float8 float16");
}

bool spells_inferred(struct token word) {
    return token_is(word, "typeof __typeof __typeof__ __auto_type");
}

/* Through signs, casts, copysign and the variables that it initializes. */
static bool is_shifter(const struct tree *tree, const struct node *node) {
    while (node->kind != NODE_LITERAL && node != tree->nodes) {
        const struct node *from = node;
        if (node->kind == NODE_CALL)
            node = token_is(node_name(tree, node), "copysign") ? node_child(tree, node, 1) : tree->nodes;
        else if (node->kind == NODE_REFERENCE)
            node = &tree->nodes[node->declaration];
        else
            node = node->kind == NODE_PART || (node->kind == NODE_OPERATOR && node->first != node->last)
                       ? tree->nodes
                       : &tree->nodes[node->last];
        node = node < from ? node : tree->nodes;
    }
    return node->value >= 0x1p23 && node->value < 0x1p24 && fmod(node->value, 0x1p22) <= 1024;
}

bool adds_shifter(const struct tree *tree, const struct node *node) {
    return node->kind == NODE_OPERATOR && node->first != node->last && is_narrow(node->type) &&
           node->type.scalar == F32 && word_among(tree->strings + node->text, "+ - += -=") &&
           (is_shifter(tree, &tree->nodes[node->last]) ||
            (!is_store(tree, node) && is_shifter(tree, &tree->nodes[node->first])));
}

bool holds_initializers(const struct node *node) {
    return node->kind == NODE_LIST || (node->kind == NODE_OTHER && node->type.kind == CLASS_OTHER);
}

/* typedef float real; Each use of such a name is a spelling of its own. */
static bool is_plain_typedef(const struct storages *storages, const struct node *declaration) {
    const char *text = storages->tree->text;
    const struct token word = next_token(first_token(text + declaration->start)), name = next_token(word);
    return word.start == text + *storage_of(storages, declaration) &&
           name.start == text + declaration->name && token_is(next_token(name), ";");
}

/* The word before `end` that spells the type of a declaration, a cast or a compound literal; or 0. */
static uint32_t spelling_of(const struct storages *storages, const struct node *node, uint32_t end) {
    const struct tree *tree = storages->tree;
    EACH_CHILD(child, tree, node) {
        if (child->kind != NODE_MENTION)
            continue;
        if (child->type.kind == CLASS_RECORD || !reaches_narrow(child->type))
            return child->type.record;
        const struct node *declaration = &tree->nodes[child->declaration];
        if (child->declaration)
            return is_plain_typedef(storages, declaration) ? child->start
                                                           : *storage_of(storages, declaration);
        return spells_narrow(first_token(tree->text + child->start)) ? child->start : KEPT; /* atomic_float */
    }
    for (struct token token = first_token(tree->text + node->start); token.start < tree->text + end;
         token = next_token(token))
        if (spells_narrow(token) || spells_inferred(token))
            return (uint32_t)(token.start - tree->text);
    return 0;
}

/* Pointers in a list go into what it initializes. Nothing can be converted in a static one, so all of it
 * does. */
static void initialize(struct storages *storages, uint32_t storage, const struct node *value,
                       bool is_static) {
    const struct tree *tree = storages->tree;
    storages->is_static[value - tree->nodes] = is_static;
    if (is_static || value->type.indirections)
        join(storages, storage, *storage_of(storages, value));
    if (is_static || holds_initializers(value))
        EACH_CHILD(child, tree, value) {
            initialize(storages, storage, child, is_static);
        }
}

/* A prototype and a definition must agree. So do overloads of one name then, which only keeps more. */
static void join_declarations(struct storages *storages, const struct node *function, json_t *functions) {
    const struct tree *tree = storages->tree;
    char *name = token_text(node_name(tree, function));
    const struct node *other = &tree->nodes[json_integer_value(json_object_get(functions, name))];
    json_object_set_new_nocheck(functions, name, json_integer(function - tree->nodes));
    join(storages, *storage_of(storages, function), *storage_of(storages, other));
    for (int i = 0; node_parameter(tree, function, i) != tree->nodes; i++)
        join(storages, *storage_of(storages, node_parameter(tree, function, i)),
             *storage_of(storages, node_parameter(tree, other, i)));
    free(name);
}

static void join_returns(struct storages *storages, uint32_t result, const struct node *node) {
    const struct node *value = &storages->tree->nodes[node->last];
    if (node->kind == NODE_RETURN && value->type.indirections)
        join(storages, result, *storage_of(storages, value));
    EACH_CHILD(child, storages->tree, node) {
        if (child->kind == NODE_OTHER || child->kind == NODE_BLOCK || child->kind == NODE_RETURN)
            join_returns(storages, result, child);
    }
}

static bool has_one_scalar(struct node_type type) {
    return type.scalars == 1 << F16 || type.scalars == 1 << F32;
}

static void trace_declaration(struct storages *storages, const struct node *node) {
    const struct tree *tree = storages->tree;
    const struct node *next = &tree->nodes[node->next], *last = &tree->nodes[node->last];
    uint32_t *storage = storage_of(storages, node);
    if (!*storage && reaches_narrow(node->type))
        *storage = spelling_of(storages, node, node->end);
    if (next->kind == node->kind && next->start == next->name) /* float a, b; */
        *storage_of(storages, next) = *storage;
    if (node->kind == NODE_VARIABLE && last->start > node->name) {
        const bool is_static = node->is_global || (node->type.space == SPACE_CONSTANT &&
                                                   (!node->type.indirections || last->kind == NODE_LIST));
        initialize(storages, *storage, last, is_static);
    }
    if (node->kind == NODE_NAME || node->kind == NODE_UNION)
        EACH_CHILD(member, tree, node) {
            if (node->type.kind == CLASS_RECORD)
                join(storages, *storage, *storage_of(storages, member));
        }
    if (node->kind == NODE_UNION && !has_one_scalar(node->type)) {
        keep(storages, node);
        if (reaches_narrow(node->type))
            note_cause(storages, node, duplicate("a union lays a float over another type"));
    }
}

static bool is_null(const struct tree *tree, const struct node *node) {
    while (node->kind == NODE_CAST || node->kind == NODE_CONVERSION || node->kind == NODE_PARENTHESES)
        node = &tree->nodes[node->last];
    return (node->kind == NODE_MACRO && node->type.indirections) ||
           (node->kind == NODE_LITERAL && node->value == 0);
}

/* Whether memory of the one type can still be read as the other after both are widened. */
static bool fits_when_wide(const struct tree *tree, struct node_type from, struct node_type to) {
    if (!to.indirections)
        return word_among(tree->strings + to.name, "void bool _Bool");
    return from.indirections == to.indirections && from.scalars == to.scalars &&
           (has_one_scalar(from) || from.record == to.record);
}

static void trace_cast(struct storages *storages, const struct node *node) {
    const struct tree *tree = storages->tree;
    const struct node *operand = &tree->nodes[node->last];
    uint32_t *storage = storage_of(storages, node);
    if (!*storage && node->kind == NODE_CAST && reaches_narrow(node->type))
        *storage = spelling_of(storages, node, operand->start);
    if (!node->type.indirections && !operand->type.indirections)
        return;
    if (is_null(tree, operand) || fits_when_wide(tree, operand->type, node->type)) {
        *storage = node->type.indirections ? join(storages, *storage, *storage_of(storages, operand)) : 0;
        return;
    }
    keep(storages, operand);
    *storage = reaches_narrow(node->type) || *storage ? join(storages, *storage, KEPT) : 0;
    char *from = node_type_name(tree, operand->type), *to = node_type_name(tree, node->type);
    if (reaches_narrow(operand->type) || reaches_narrow(node->type))
        note_cause(storages, node,
                   format("%s%s becomes %s%s", operand->type.indirections ? "a pointer to " : "", from,
                          node->type.indirections ? "a pointer to " : "", to));
    free(from);
    free(to);
}

struct node_type argument_type(const struct tree *tree, const struct node *call,
                               const struct node *argument) {
    return (starts_with(node_name(tree, call).start, "as_") ? as_written(tree, argument) : argument)->type;
}

/* Whatever else reads a variable or an element must see the number whose bits were taken. */
static void keep_place(struct storages *storages, const struct node *node) {
    const struct tree *tree = storages->tree;
    while (node->kind == NODE_CONVERSION || node->kind == NODE_PARENTHESES ||
           (node->kind == NODE_PART && is_narrow(tree->nodes[node->first].type)))
        node = &tree->nodes[node->first];
    if (node->kind != NODE_CAST && node->kind != NODE_COMPOUND)
        keep(storages, node);
}

/* Why a call of a built-in depends on the format of floats; NULL if it does not. */
static const char *binding_of(const struct tree *tree, const struct node *call) {
    char *name = token_text(node_name(tree, call));
    bool involves = reaches_narrow(call->type);
    if (!starts_with(name, "convert_"))
        EACH_CHILD(child, tree, call) {
            involves |= reaches_narrow(argument_type(tree, call, child));
        }
    const char *cause = NULL;
    for (size_t i = 0; involves && !cause && i < COUNT_OF(bound_to_format); i++)
        cause = strstr(name, bound_to_format[i].part) ? bound_to_format[i].cause : NULL;
    free(name);
    return cause;
}

bool is_kept_call(const struct storages *storages, const struct node *call) {
    EACH_CHILD(child, storages->tree, call) {
        if (child->type.indirections && reaches_narrow(child->type) && is_kept(storages, child))
            return true;
    }
    return binding_of(storages->tree, call);
}

static void trace_call(struct storages *storages, const struct node *call) {
    const struct tree *tree = storages->tree;
    const struct node *function = &tree->nodes[call->declaration];
    const char *cause = call->declaration ? NULL : binding_of(tree, call);
    uint32_t pointers = cause ? KEPT : 0;
    int place = -1; /* the function comes first */
    EACH_CHILD(child, tree, call) {
        if (child->type.indirections && call->declaration)
            join(storages, *storage_of(storages, child),
                 *storage_of(storages, node_parameter(tree, function, place)));
        else if (child->type.indirections)
            pointers = join(storages, pointers, *storage_of(storages, child));
        if (cause && starts_with(node_name(tree, call).start, "as_"))
            keep_place(storages, child);
        place++;
    }
    if (call->type.indirections && reaches_narrow(call->type))
        *storage_of(storages, call) = call->declaration ? *storage_of(storages, function) : pointers;
    const struct token name = node_name(tree, call);
    if (cause)
        note_cause(storages, call, format("%.*s %s", (int)(name.end - name.start), name.start, cause));
}

/* Of parts, parentheses, operators and ?:. All the pointers in one point to the same storage. */
static void trace_expression(struct storages *storages, const struct node *node) {
    const struct tree *tree = storages->tree;
    const char *sign = tree->strings + node->text;
    const bool passes_on = node->kind == NODE_PART || node->kind == NODE_PARENTHESES ||
                           (node->first == node->last && word_among(sign, "& * __extension__"));
    uint32_t storage = 0;
    EACH_CHILD(child, tree, node) {
        if (child->type.indirections || (passes_on && child == &tree->nodes[node->first]))
            storage = join(storages, storage, *storage_of(storages, child));
    }
    if (reaches_narrow(node->type) && (passes_on || node->type.indirections))
        *storage_of(storages, node) = join(storages, *storage_of(storages, node), storage);
    if (!adds_shifter(tree, node))
        return;
    if (is_store(tree, node))
        keep(storages, &tree->nodes[node->first]);
    note_cause(storages, node, duplicate("adding about 2^23 rounds a float to a whole number"));
}

static void trace(struct storages *storages, const struct node *node, json_t *functions) {
    const struct tree *tree = storages->tree;
    uint32_t *storage = storage_of(storages, node);
    *storage = node->type.kind == CLASS_RECORD ? node->type.record : *storage;
    switch (node->kind) {
    case NODE_FUNCTION:
        *storage = spelling_of(storages, node, node->name);
        join_returns(storages, *storage, node);
        join_declarations(storages, node, functions);
        break;
    case NODE_PARAMETER:
    case NODE_VARIABLE:
    case NODE_MEMBER:
    case NODE_NAME:
    case NODE_UNION:
        trace_declaration(storages, node);
        break;
    case NODE_REFERENCE:
        *storage = reaches_narrow(node->type) || *storage ? storages->of[node->declaration] : 0;
        break;
    case NODE_COMPOUND:
        if (!*storage && reaches_narrow(node->type))
            *storage = spelling_of(storages, node, tree->nodes[node->last].start);
        initialize(storages, *storage, &tree->nodes[node->last], false);
        break;
    case NODE_CAST:
    case NODE_CONVERSION:
        trace_cast(storages, node);
        break;
    case NODE_CALL:
        trace_call(storages, node);
        break;
    case NODE_PART:
    case NODE_PARENTHESES:
    case NODE_OPERATOR:
    case NODE_CHOICE:
        trace_expression(storages, node);
        break;
    case NODE_OTHER: /* such as ({ ...; p; }) or p ?: q */
    case NODE_BLOCK:
        if (node->kind == NODE_BLOCK && tree->nodes[node->last].type.indirections)
            *storage = storages->of[node->last];
        else if (node->type.indirections)
            EACH_CHILD(child, tree, node) {
                *storage = join(storages, *storage, *storage_of(storages, child));
            }
        break;
    default:
        break;
    }
}

struct storages find_storages(const struct kernel_code *code) {
    const struct tree *tree = code->tree;
    struct storages storages = {tree, allocate(tree->node_count, sizeof(uint32_t)),
                                allocate(strlen(tree->text) + 2, sizeof(uint32_t)),
                                allocate(tree->node_count, sizeof(bool)), .why = {""}};
    json_t *functions = json_object();
    for (const struct tree_item *item = code->items; item < code->items + code->item_count; item++)
        for (uint32_t i = item->first_node; i < item->end_node; i++)
            trace(&storages, &tree->nodes[i], functions);
    json_decref(functions);
    EACH_CHILD(parameter, tree, code->kernel) {
        const struct token name = node_name(tree, parameter);
        if (parameter->kind != NODE_PARAMETER || parameter->type.kind != CLASS_RECORD)
            continue;
        keep(&storages, parameter);
        if (reaches_narrow(parameter->type))
            note_cause(&storages, parameter,
                       format("argument '%.*s' holds a struct", (int)(name.end - name.start), name.start));
    }
    return storages;
}

void storages_free(struct storages *storages) {
    free(storages->of);
    free(storages->joined);
    free(storages->is_static);
}
