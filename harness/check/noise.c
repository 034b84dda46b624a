/* An operand is moved where it is used, and not a result where it is made: that also covers constants, tables
 * and conversions. Only a built-in function adds an error of its own to its result. */
#include "harness/check/noise.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/source/instrument.h"

enum {
    TRIAL_SHIFT = 10, /* of the offset in z. PoCL 3.1 takes that to be below 2^16 if the sizes are */
    /* In unit roundoffs. Far more than one, so that a comparison which a device can flip flips in a trial. */
    OPERAND_NOISE = 16,
    BUILTIN_NOISE = 32, /* 16 ulps, the limit of pow and erf */
    /* half_ functions may be off by 8192 ulps, and relaxed sin, cos and log by 2^-11 whatever their value.
     * The specification sets no limit for native_ ones: they are taken to be no worse. */
    COARSE_BITS = 11,
};

struct noise {
    const struct tree *tree;
    struct noise_settings settings;
    struct edits edits;
};

/* An error of its own, where `relative` is not 0; else the rounding of a type with so many bits. */
struct doubt {
    int bits;
    double relative, absolute;
};

/* What is no number, such as a struct or an image, has the type TYPE_COUNT. */
static int precision_of(enum type type) {
    return type < TYPE_COUNT ? type_info[type].precision : 0;
}

static struct doubt rounding_of(enum type type) {
    return (struct doubt){.bits = precision_of(type)};
}

static struct doubt error_of(enum type type, int roundoffs) {
    return (struct doubt){precision_of(type), .relative = ldexp(roundoffs, -precision_of(type))};
}

/* The arguments of clgauge_round after the first. A half is soon subnormal, and then no finer. */
static char *doubt_text(const struct noise *noise, const struct node *node, struct doubt doubt) {
    const double rounding = ldexp(doubt.bits > 11 ? OPERAND_NOISE : 2, -doubt.bits);
    return format("%zuu, %d, %d, %af, %af", (size_t)(node - noise->tree->nodes), doubt.bits,
                  doubt.relative > 0, doubt.relative > 0 ? doubt.relative : rounding,
                  doubt.absolute + (doubt.bits > 11 ? 0 : 0x1p-24));
}

static void disturb(struct noise *noise, const struct node *node, struct doubt doubt) {
    const struct node *written = as_written(noise->tree, node);
    const bool is_whole =
        written->kind == NODE_LITERAL && written->value == (int16_t)fmin(written->value, 2048);
    if (!is_floating(node->type) || is_whole || (node->type.scalar == F16 && !noise->settings.in_double))
        return;
    char *arguments = doubt_text(noise, node, doubt), *after = format(")), %s)", arguments);
    edit_wrap(&noise->edits, node,
              format("clgauge_round((%s%s)((",
                     type_info[noise->settings.in_double ? F64 : node->type.scalar].cl_name,
                     width_suffix(node->type.width)),
              after);
    free(after);
    free(arguments);
}

/* The left side of a += b is rounded in place. A lane has no address, so its whole vector is. */
static void disturb_in_place(struct noise *noise, const struct node *target) {
    const struct tree *tree = noise->tree;
    while (target->kind != NODE_OPERATOR && target->first && is_floating(tree->nodes[target->first].type))
        target = &tree->nodes[target->first];
    const bool is_lane = target->first && target->kind == NODE_PART &&
                         tree->nodes[target->first].type.width != target->type.width &&
                         tree->nodes[target->first].type.kind == CLASS_NUMBER;
    if (!is_floating(target->type) || is_lane || (target->type.scalar == F16 && !noise->settings.in_double))
        return;
    char *arguments = doubt_text(noise, target, rounding_of(target->type.scalar));
    char *after = format("); *clgauge_p = clgauge_round(*clgauge_p, %s); clgauge_p; }))", arguments);
    edit_wrap(&noise->edits, target, duplicate("(*({ __auto_type clgauge_p = &("), after);
    free(after);
    free(arguments);
}

static void disturb_operator(struct noise *noise, const struct node *node) {
    const struct node *left = &noise->tree->nodes[node->first], *right = &noise->tree->nodes[node->last];
    const char *sign = noise->tree->strings + node->text;
    const bool assigns = word_among(sign, "+= -= *= /=");
    if (left == right || !(assigns || word_among(sign, "+ - * / < > <= >=")))
        return;
    if (assigns)
        disturb_in_place(noise, left);
    else
        disturb(noise, left, rounding_of(left->type.scalar));
    /* A quotient may be off by 2.5 ulps even where the exact one is a float. */
    disturb(noise, right, *sign == '/' ? error_of(right->type.scalar, 4) : rounding_of(right->type.scalar));
}

static void disturb_call(struct noise *noise, const struct node *node) {
    char *name = token_text(node_name(noise->tree, node));
    const enum type type = node->type.scalar;
    const char *stem = is_unbounded_builtin(name) ? strchr(name, '_') + 1 : name;
    const bool coarse = type != F64 && (stem != name || starts_with(name, "lgamma") ||
                                        (noise->settings.relaxed && is_inexact_builtin(name)));
    /* Their error is in proportion to their terms, which may cancel. */
    const bool has_terms = word_among(stem, "cross distance dot mad mix smoothstep");
    EACH_CHILD(argument, noise->tree, node) {
        if (argument != &noise->tree->nodes[node->first])
            disturb(noise, argument,
                    starts_with(name, "vstore") && strstr(name, "_half") ? rounding_of(F16)
                    : has_terms || coarse ? error_of(argument->type.scalar, type == F16 ? 2 : OPERAND_NOISE)
                                          : rounding_of(argument->type.scalar));
    }
    const double bound = ldexp(1, -COARSE_BITS);
    const bool has_zeros = word_among(stem, "sin cos tan sincos sinpi cospi tanpi log log2 log10 log1p expm1 "
                                            "lgamma lgamma_r tanh sinh asinh acosh atanh");
    if (coarse)
        disturb(noise, node, (struct doubt){precision_of(type), bound, has_zeros ? bound : 0});
    else if (is_inexact_builtin(name) || strcmp(name, "sqrt") == 0)
        disturb(noise, node, error_of(type, type == F16 ? 4 : BUILTIN_NOISE));
    free(name);
}

/* Returns whether the node is worked out at run time. Others may stand where only a constant can. */
static bool add_noise(struct noise *noise, const struct node *node, const bool *varies) {
    const struct node *nodes = noise->tree->nodes, *named = &nodes[node->declaration];
    bool is_live =
        node->kind == NODE_CALL ||
        (node->kind == NODE_REFERENCE && (named->kind == NODE_VARIABLE || named->kind == NODE_PARAMETER));
    EACH_CHILD(child, noise->tree, node) {
        is_live |= varies[child - nodes];
    }
    if (!is_live || node->kind == NODE_SIZE)
        return false;
    const struct node *operand = &nodes[node->last];
    if (node->kind == NODE_OPERATOR)
        disturb_operator(noise, node);
    else if (node->kind == NODE_CALL && !node->declaration)
        disturb_call(noise, node);
    else if ((node->kind == NODE_CAST || node->kind == NODE_CONVERSION) && node->type.kind == CLASS_NUMBER &&
             node->type.scalar != operand->type.scalar)
        disturb(noise, operand, rounding_of(operand->type.scalar));
    return true;
}

/* Marks what stands in the initializer of a variable in constant memory. Children come before parents. */
static bool *constant_parts(const struct tree *tree, const struct tree_item *item) {
    bool *is_constant = allocate(item->end_node - item->first_node, sizeof *is_constant);
    for (uint32_t i = item->end_node; i-- > item->first_node;) {
        const struct node *node = &tree->nodes[i];
        is_constant[i - item->first_node] |=
            node->kind == NODE_VARIABLE && (node->is_global || node->type.space == SPACE_CONSTANT);
        EACH_CHILD(child, tree, node) {
            if (child >= &tree->nodes[item->first_node])
                is_constant[child - &tree->nodes[item->first_node]] = is_constant[i - item->first_node];
        }
    }
    return is_constant;
}

struct edits noise_edits(const struct kernel_code *code, struct noise_settings settings) {
    struct noise noise = {code->tree, .settings = settings};
    bool *varies = allocate(code->tree->node_count, sizeof *varies);
    for (const struct tree_item *item = code->items; item < code->items + code->item_count; item++) {
        bool *is_constant = constant_parts(code->tree, item);
        for (uint32_t i = item->first_node; i < item->end_node; i++)
            varies[i] =
                !is_constant[i - item->first_node] && add_noise(&noise, &code->tree->nodes[i], varies);
        free(is_constant);
    }
    free(varies);
    return noise.edits;
}

void add_noise_macros(struct text *text) {
    text_add(text,
             "#define clgauge_shift %d\n#define clgauge_exact %d\n#define clgauge_flushing %d\n"
             "#define clgauge_first_pair %d\n#define clgauge_first_single %d\n",
             TRIAL_SHIFT, TRIAL_EXACT, TRIAL_FLUSHING, TRIAL_PAIRS, TRIAL_SINGLES);
}

bool choose_trial(struct ocl_range *range, enum trial trial) {
    const unsigned dimensions = (unsigned)larger(range->dimensions, 1);
    for (unsigned d = dimensions; d < 3; d++) {
        range->global[d] = 1;
        range->local[d] = range->local[0] != 0;
        range->offset[d] = 0;
    }
    const bool has_room = range->offset[2] >> TRIAL_SHIFT == 0;
    range->dimensions = 3;
    range->offset[2] += (size_t)(4 * trial + dimensions) << TRIAL_SHIFT;
    return has_room;
}
