/* The borders of memory that keeps its format: a load widens to double, and a store rounds. So every value is
 * a double, wherever it came from. A kept half is stored as a ushort, since few devices with f64 have f16. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/source/promoter.h"

/* Kernels move integers about in floats, so a NaN must keep its bits, which a conversion does not promise. */
static const char scalar_functions[] =
    "double clgauge_nan(ulong bits, int size, int fraction) {\n"
    "    return as_double(bits >> (size - 1) << 63 | 0x7ffUL << 52 | bits << (64 - fraction) >> 12); }\n"
    "ulong clgauge_nan_bits(double x, int size, int fraction) {\n"
    "    ulong payload = as_ulong(x) << 12 >> (64 - fraction), sign = as_ulong(x) >> 63 << (size - 1);\n"
    "    return sign | ((1UL << (size - 1)) - (1UL << fraction)) | (payload ? payload : 1UL << (fraction - "
    "1)); }\n"
    "double clgauge_from_float(float x) { return x == x ? x : clgauge_nan(as_uint(x), 32, 23); }\n"
    "float clgauge_to_float(double x) {\n"
    "    return x == x ? (float)x : as_float((uint)clgauge_nan_bits(x, 32, 23)); }\n"
    "double clgauge_from_half(ushort x) {\n"
    "    return (x & 0x7fff) > 0x7c00 ? clgauge_nan(x, 16, 10) : vload_half(0, (half *)&x); }\n"
    "ushort clgauge_to_half(double x) {\n"
    "    ushort bits = clgauge_nan_bits(x, 16, 10);\n"
    "    if (x == x) vstore_half((float)x, 0, (half *)&bits);\n"
    "    return bits; }\n"
    "#define clgauge_update(type, place, sign, x) (place = clgauge_to_##type(clgauge_from_##type(place) sign "
    "x))\n";

static void add_vector_function(struct text *text, const char *name, const char *from, const char *to,
                                int width) {
    text_add(text, "%s%d clgauge_%s%d(%s%d x) { return (%s%d)(", to, width, name, width, from, width, to,
             width);
    for (int lane = 0; lane < width; lane++)
        text_add(text, "%sclgauge_%s(x.s%x)", lane ? ", " : "", name, lane);
    text_add(text, "); }\n");
}

void add_conversions(struct text *text, const struct promoter *promoter) {
    text_add(text, "%s", promoter->converted[0] | promoter->converted[1] ? scalar_functions : "");
    for (int width = 2; width <= 16; width++) {
        if (promoter->converted[0] >> width & 1) {
            add_vector_function(text, "from_float", "float", "double", width);
            add_vector_function(text, "to_float", "double", "float", width);
        }
        if (promoter->converted[1] >> width & 1) {
            add_vector_function(text, "from_half", "ushort", "double", width);
            add_vector_function(text, "to_half", "double", "ushort", width);
        }
    }
}

/* `before` and the type's name, then `after`. */
static char *conversion(struct promoter *promoter, const char *before, struct node_type type,
                        const char *after) {
    promoter->converted[type.scalar == F16] |= 1U << type.width;
    promoter->changed = true;
    return format("%s%s%s%s", before, type_info[type.scalar].cl_name, width_suffix(type.width), after);
}

void widen(struct promoter *promoter, const struct node *node) {
    edit_wrap_closely(&promoter->edits, node, conversion(promoter, "clgauge_from_", node->type, "(("), "))");
}

void narrow(struct promoter *promoter, const struct node *node, struct node_type type) {
    edit_wrap(&promoter->edits, node, conversion(promoter, "clgauge_to_", type, "(("), "))");
}

void round_as_written(struct promoter *promoter, const struct node *node) {
    narrow(promoter, node, node->type);
    edit_wrap(&promoter->edits, node, conversion(promoter, "clgauge_from_", node->type, "("), ")");
}

static bool is_kept_number(const struct promoter *promoter, const struct node *node) {
    return is_narrow(node->type) && is_kept(&promoter->storages, node);
}

static bool has_effects(const struct tree *tree, const struct node *node) {
    const char *name = node_name(tree, node).start;
    bool found =
        is_store(tree, node) || (node->kind == NODE_CALL && (node->declaration || starts_with(name, "atom")));
    EACH_CHILD(child, tree, node) {
        found |= has_effects(tree, child);
    }
    return found;
}

/* C itself works out x += y in double where x is one float. */
static bool round_store(struct promoter *promoter, const struct node *node) {
    const struct tree *tree = promoter->tree;
    const struct node *place = &tree->nodes[node->first], *value = &tree->nodes[node->last];
    const char *sign = tree->strings + node->text;
    const bool is_float = place->type.scalar == F32;
    const bool needs_conversion = *sign != '=' && place != value && !(is_float && place->type.width == 1);
    if (needs_conversion && !has_effects(tree, place)) {
        struct token token = first_token(tree->text + place->end);
        while (starts_directive(token))
            token = find_directive(token).after;
        token.end++;
        replace_token(promoter, token, format("), %c, (", *sign));
        edit_wrap_closely(&promoter->edits, node, conversion(promoter, "clgauge_update(", place->type, ", ("),
                          "))");
    } else if (*sign != '=' && !is_float) {
        return fail_at(promoter->error, tree, node, "%s on a half that keeps its format is not supported",
                       sign);
    } else if (*sign == '=' || needs_conversion) {
        narrow(promoter, value, place->type);
    }
    widen(promoter, node);
    return true;
}

static void round_initializer(struct promoter *promoter, const struct node *value) {
    if (holds_initializers(value))
        EACH_CHILD(child, promoter->tree, value) {
            round_initializer(promoter, child);
        }
    else if (is_narrow(value->type) && value->kind != NODE_MENTION && !is_static(promoter, value))
        narrow(promoter, value, value->type);
}

/* Of a variable or a compound literal. */
static bool round_initial_value(struct promoter *promoter, const struct node *node) {
    const struct node *value = &promoter->tree->nodes[node->last];
    if (value->start <= node->name || !is_kept(&promoter->storages, node))
        return true;
    if ((value->type.scalars & 1 << F16) && (value->kind == NODE_LIST || is_static(promoter, value)))
        return fail_at(promoter->error, promoter->tree, node,
                       "an initializer for halves that keep their format is not supported");
    round_initializer(promoter, value);
    return true;
}

static bool round_arguments(struct promoter *promoter, const struct node *call) {
    const struct tree *tree = promoter->tree;
    const struct node *function = &tree->nodes[call->declaration];
    if (function->kind != NODE_FUNCTION && *promoter->storages.why.text)
        return fail_at(promoter->error, tree, call, "a block is called where floats keep their format");
    int place = -1;
    EACH_CHILD(argument, tree, call) {
        const struct node *parameter = node_parameter(tree, function, place++);
        if (is_kept_number(promoter, parameter))
            narrow(promoter, argument, parameter->type);
    }
    return true;
}

/* Whether the node takes its first child as a place, and not for its value. */
static bool takes_place(const struct tree *tree, const struct node *node) {
    return node->kind == NODE_PART || node->kind == NODE_PARENTHESES || is_store(tree, node) ||
           (node->kind == NODE_OPERATOR && node->type.indirections && node->first == node->last);
}

bool promote_borders(struct promoter *promoter, const struct node *node) {
    const struct tree *tree = promoter->tree;
    const struct node *first = &tree->nodes[node->first];
    EACH_CHILD(child, tree, node) {
        const bool is_place = child->kind == NODE_REFERENCE || child->kind == NODE_PART ||
                              child->kind == NODE_COMPOUND || child->kind == NODE_PARENTHESES ||
                              child->kind == NODE_OPERATOR;
        if (is_place && is_kept_number(promoter, child) && !is_static(promoter, child) &&
            !(child == first && takes_place(tree, node)))
            widen(promoter, child);
    }
    if ((node->kind == NODE_CAST || node->kind == NODE_CALL) && is_narrow(node->type) &&
        !is_static(promoter, node) &&
        is_kept(&promoter->storages, node->declaration ? &tree->nodes[node->declaration] : node))
        return fail_at(promoter->error, tree, node,
                       "one typedef serves this value, and memory that keeps its format");
    if (is_store(tree, node) && is_kept_number(promoter, first))
        return round_store(promoter, node);
    if (node->kind == NODE_VARIABLE || node->kind == NODE_COMPOUND)
        return round_initial_value(promoter, node);
    return node->kind != NODE_CALL || !node->declaration || round_arguments(promoter, node);
}
