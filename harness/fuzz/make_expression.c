/* Random values and expressions. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/fuzz/generator.h"

static const int widths[] = {1, 2, 3, 4, 8, 16};

int pick_weighted(struct generator *generator, const int *weights, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += weights[i];
    if (total == 0)
        return -1;
    int index = 0;
    for (int left = below(generator, total); left >= weights[index]; index++)
        left -= weights[index];
    return index;
}

struct fuzz_type pick_type(struct generator *generator) {
    return generator->types[below(generator, generator->type_count)];
}

/* Small numbers, those around a power of two, masks, and earlier ones with a twist: what rewrite rules match.
 */
static uint64_t pick_integer(struct generator *generator, enum type type) {
    const int size = 8 * type_info[type].size, nudge = below(generator, 3) - 1;
    const uint64_t power = UINT64_C(1) << below(generator, size), any = random_bits(&generator->random);
    uint64_t *remembered = &generator->constants[below(generator, REMEMBERED)];
    if (chance(generator, generator->small_share))
        return (uint64_t)(below(generator, 14) - (type_info[type].is_signed ? 4 : 0));
    const uint64_t choices[] = {power + (uint64_t)nudge,
                                -power,
                                (UINT64_C(1) << (size - 1)) - (nudge != 0),
                                any,
                                any & (power - 1),
                                -(uint64_t)(nudge + 1),
                                *remembered + (uint64_t)nudge,
                                ~*remembered};
    return *remembered = choices[below(generator, COUNT_OF(choices))];
}

static real pick_real(struct generator *generator, enum type type) {
    const struct type_info *info = &type_info[type];
    const real sign = chance(generator, 35) ? -1 : 1, whole = below(generator, 9);
    const real power = power_of_two(below(generator, 2 * info->precision + 3) - info->precision - 1);
    const real fraction = random_uniform(&generator->random, 1, 2);
    const real specials[] = {0,
                             0,
                             INFINITY,
                             NAN,
                             info->highest,
                             power_of_two(info->min_exponent),
                             power_of_two(info->min_exponent - 3)};
    const real others[] = {power,
                           fraction,
                           fraction * whole,
                           fraction * power,
                           whole / 4,
                           1 + power_of_two(1 - info->precision)};
    if (chance(generator, generator->special_share))
        return sign * specials[below(generator, COUNT_OF(specials))];
    return sign *
           (chance(generator, generator->whole_share) ? whole : others[below(generator, COUNT_OF(others))]);
}

uint64_t pick_bits(struct generator *generator, enum type type) {
    if (!type_info[type].is_float)
        return pick_integer(generator, type) & (UINT64_MAX >> (64 - 8 * type_info[type].size));
    for (;;) {
        const uint64_t bits = bits_of(type, round_to(type, pick_real(generator, type), TO_NEAREST));
        if (is_permitted(type, bits, generator->kernel->flags))
            return bits;
    }
}

int make_literal(struct generator *generator, struct fuzz_type type) {
    struct fuzz_kernel *kernel = generator->kernel;
    if (type.width == 1 || chance(generator, type.width > 4 ? 85 : 50))
        return add_part(
            kernel, (struct part){PART_LITERAL, .type = type, .value = pick_bits(generator, type.scalar)}, 0);
    const int vector = add_part(kernel, (struct part){PART_VECTOR, .type = type}, 0);
    for (int l = 0; l < type.width; l++)
        append_child(kernel, vector, make_literal(generator, (struct fuzz_type){type.scalar, 1}));
    return vector;
}

int add_binary(struct fuzz_kernel *kernel, enum fuzz_op op, int a, int b) {
    const struct fuzz_type type =
        fuzz_operations[op].typing == TYPING_TRUTH ? INT_TYPE : kernel->parts[a].type;
    return append_child(kernel, add_part(kernel, (struct part){PART_OPERATION, op, .type = type}, a), b);
}

int add_with_number(struct fuzz_kernel *kernel, enum fuzz_op op, int a, int number) {
    return add_binary(kernel, op, a, add_literal(kernel, kernel->parts[a].type, number));
}

bool is_in_scope(const struct generator *generator, const struct spot *site, int variable) {
    const struct variable *candidate = &generator->kernel->variables[variable];
    return candidate->function == site->function &&
           (candidate->role != ROLE_COUNTER || (site->counters[variable / 64] >> variable % 64 & 1));
}

/* A counter as it is lets loops be vectorized. If it runs too far, the interpreter has it replaced. */
static int make_index(struct generator *generator, const struct spot *site, int length, bool uniform) {
    struct fuzz_kernel *kernel = generator->kernel;
    for (int v = kernel->variable_count; v-- > 0;) {
        const struct variable *counter = &kernel->variables[v];
        if (counter->role != ROLE_COUNTER || !is_in_scope(generator, site, v) ||
            (uniform && !counter->uniform) || chance(generator, 35))
            continue;
        const int index = add_place(kernel, v, 0);
        return chance(generator, 60) ? index : add_with_number(kernel, DO_REMAINDER, index, length);
    }
    if (chance(generator, 50))
        return add_literal(kernel, INT_TYPE, below(generator, length));
    return add_with_number(kernel, DO_REMAINDER,
                           make_expression(generator, site, (struct wish){UINT_TYPE, 0, uniform}), length);
}

int make_place(struct generator *generator, const struct spot *site, int variable, bool uniform) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int place = add_place(kernel, variable, 0);
    if (kernel->variables[variable].is_struct)
        kernel->parts[place].member = below(generator, kernel->member_count);
    const struct variable *target = place_target(kernel, &kernel->parts[place]);
    kernel->parts[place].type = target->type;
    if (target->length)
        append_child(kernel, place,
                     target->length == PER_ITEM ? add_position(kernel, AT_ID)
                                                : make_index(generator, site, target->length, uniform));
    return place;
}

int make_swizzle(struct generator *generator, int vector, int count, bool distinct) {
    const struct fuzz_type from = generator->kernel->parts[vector].type;
    const bool in_order = distinct || chance(generator, 50);
    const int first = below(generator, from.width), step = chance(generator, 70) ? 1 : from.width - 1;
    uint64_t lanes = 0;
    for (int l = 0; l < count; l++)
        lanes |= (uint64_t)(in_order ? (first + l * step) % from.width : below(generator, from.width))
                 << 4 * l;
    return add_part(generator->kernel,
                    (struct part){PART_SWIZZLE, .type = {from.scalar, count}, .value = lanes}, vector);
}

int convert_to(struct generator *generator, int expression, struct fuzz_type type) {
    struct fuzz_kernel *kernel = generator->kernel;
    if (kernel->parts[expression].type.width > 1 && kernel->parts[expression].type.width != type.width)
        expression = make_swizzle(generator, expression, type.width, false);
    const struct fuzz_type from = kernel->parts[expression].type;
    const bool to_float = type_info[type.scalar].is_float, from_float = type_info[from.scalar].is_float;
    struct part conversion = {PART_OPERATION, from.width > 1 ? DO_CONVERT : DO_CAST,
                              .type = {type.scalar, from.width}};
    if (type_info[from.scalar].size == type_info[type.scalar].size &&
        chance(generator, 4 * generator->operation_weights[DO_AS])) {
        conversion.op = DO_AS;
    } else if (chance(generator, 6 * generator->operation_weights[DO_CONVERT])) {
        conversion.op = DO_CONVERT;
        conversion.value = to_float || from_float ? (uint64_t)below(generator, 5) : 0;
        conversion.value |= !to_float && chance(generator, 70) ? MODE_SATURATES : 0;
    }
    if (from.scalar != type.scalar)
        expression = add_part(kernel, conversion, expression);
    return from.width == type.width ? expression
                                    : add_part(kernel, (struct part){PART_VECTOR, .type = type}, expression);
}

static int make_leaf(struct generator *generator, const struct spot *site, struct wish wish) {
    struct fuzz_kernel *kernel = generator->kernel;
    if (!type_info[wish.type.scalar].is_float && chance(generator, cooperates(generator->kind) ? 12 : 3)) {
        const int choice = below(generator, wish.uniform ? 2 : POSITION_COUNT);
        return convert_to(generator, add_position(kernel, wish.uniform ? AT_GROUP + choice : choice),
                          wish.type);
    }
    int weights[MOST_VARIABLES] = {0};
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        if (is_in_scope(generator, site, v) && variable->storage != IN_LOCAL &&
            variable->storage != IN_OUTPUT && (variable->uniform || !wish.uniform))
            weights[v] = same_type(variable->type, wish.type)                    ? 6
                         : variable->role == ROLE_COUNTER || variable->is_struct ? 3
                                                                                 : 1;
    }
    const int variable = pick_weighted(generator, weights, kernel->variable_count);
    if (variable < 0)
        return make_literal(generator, wish.type);
    return convert_to(generator, make_place(generator, site, variable, wish.uniform), wish.type);
}

static struct fuzz_type with_sign(struct fuzz_type type, bool is_signed) {
    return (struct fuzz_type){integer_type(type_info[type.scalar].size, is_signed), type.width};
}

/* The type of a comparison of such values. */
static struct fuzz_type truth_of(struct fuzz_type type) {
    return type.width == 1 ? INT_TYPE : with_sign(type, true);
}

static enum fuzz_op pick_operation(struct generator *generator, enum type operand,
                                   bool (*fits)(enum fuzz_op)) {
    const unsigned flags = generator->kernel->flags;
    const bool divides = operand == F64 || (operand == F32 && (flags & FLAG_ROUNDED_DIVIDE_SQRT));
    int weights[DO_COUNT] = {0};
    for (enum fuzz_op op = DO_ADD; op < DO_CAST; op++)
        if ((type_info[operand].is_float ? takes_floats(op) : takes_integers(op)) && fits(op) &&
            (divides || (op != DO_FDIVIDE && op != DO_SQRT)))
            weights[op] = generator->operation_weights[op];
    return pick_weighted(generator, weights, DO_COUNT);
}

static bool gives_truth(enum fuzz_op op) {
    return fuzz_operations[op].typing == TYPING_TRUTH;
}

static bool gives_number(enum fuzz_op op) {
    return !gives_truth(op);
}

static bool combines(enum fuzz_op op) {
    return fuzz_operations[op].typing == TYPING_SAME && fuzz_operations[op].arity == 2 &&
           (op <= DO_MULTIPLY || op == DO_XOR || op == DO_MAX || op == DO_ADD_SAT ||
            (op >= DO_FADD && op <= DO_FMULTIPLY));
}

int combine(struct generator *generator, int a, int b) {
    return add_binary(generator->kernel,
                      pick_operation(generator, generator->kernel->parts[a].type.scalar, combines), a, b);
}

static int make_operand(struct generator *generator, const struct spot *site, struct wish wish,
                        enum fuzz_op op, int place) {
    const bool divides = place == 1 && (op == DO_DIVIDE || op == DO_REMAINDER);
    if (place == 1 && op != DO_CHOOSE && op != DO_BOTH && op != DO_EITHER && is_operator(op) &&
        chance(generator, 15))
        wish.type.width = 1;
    if (place > 0 && chance(generator, generator->literal_share))
        return make_literal(generator, wish.type);
    const int operand = make_expression(generator, site, wish);
    return divides && chance(generator, 70) ? add_with_number(generator->kernel, DO_OR, operand, 1) : operand;
}

/* A comparison or the like, of values of `wish.type`. */
static int make_truth(struct generator *generator, const struct spot *site, struct wish wish) {
    struct fuzz_kernel *kernel = generator->kernel;
    const enum fuzz_op op = pick_operation(generator, wish.type.scalar, gives_truth);
    const int truth = add_part(kernel, (struct part){PART_OPERATION, op, .type = truth_of(wish.type)}, 0);
    const bool of_truths = op >= DO_BOTH && op <= DO_NOT && wish.depth > 0;
    wish.depth -= wish.depth > 0;
    for (int k = 0; k < fuzz_operations[op].arity; k++)
        append_child(kernel, truth,
                     of_truths ? make_truth(generator, site, wish)
                               : make_operand(generator, site, wish, op, k));
    return truth;
}

/* Sets the types of the operands, given the result's. False if the operation has no such form. */
static bool type_operands(struct generator *generator, enum fuzz_op op, struct fuzz_type result,
                          struct fuzz_type types[3]) {
    const struct type_info *info = &type_info[result.scalar];
    types[0] = types[1] = types[2] = result;
    switch (op) {
    case DO_ABS:
    case DO_ABS_DIFF:
        types[0] = types[1] = with_sign(result, chance(generator, 70));
        return !info->is_signed;
    case DO_UPSAMPLE:
        types[0].scalar = integer_type((info->size + 1) / 2, info->is_signed);
        types[1] = with_sign(types[0], false);
        return info->size > 1;
    case DO_ANY:
    case DO_ALL:
        types[0] = with_sign(pick_type(generator), true);
        return same_type(result, INT_TYPE) && types[0].width > 1;
    case DO_SELECT:
        types[2] = with_sign(result, chance(generator, 50));
        return true;
    case DO_SHUFFLE:
        types[0].width = 2 << below(generator, 4);
        types[1] = with_sign(result, false);
        return result.width != 1 && result.width != 3;
    default:
        return op != DO_MUL24 || info->size == 4;
    }
}

static int make_operation(struct generator *generator, const struct spot *site, struct wish wish) {
    struct fuzz_kernel *kernel = generator->kernel;
    struct fuzz_type types[3];
    enum fuzz_op op;
    do
        op = pick_operation(generator, wish.type.scalar, gives_number);
    while (!type_operands(generator, op, wish.type, types));
    const int operation = add_part(kernel, (struct part){PART_OPERATION, op, .type = wish.type}, 0);
    for (int k = 0; k < fuzz_operations[op].arity; k++) {
        const struct wish operand = {types[k], wish.depth - 1 - (k > 0 && chance(generator, 50)),
                                     wish.uniform};
        append_child(kernel, operation,
                     op == DO_CHOOSE && k == 0 ? make_truth(generator, site, operand)
                                               : make_operand(generator, site, operand, op, k));
    }
    return operation;
}

static bool is_infix(enum fuzz_op op) {
    return is_operator(op) && fuzz_operations[op].arity == 2 && fuzz_operations[op].typing == TYPING_SAME;
}

/* (a + b) - a and (a * 3) * 5, with any operators: what algebra would simplify, rightly or not. */
static int make_lure(struct generator *generator, const struct spot *site, struct wish wish) {
    struct fuzz_kernel *kernel = generator->kernel;
    const enum fuzz_op inner = pick_operation(generator, wish.type.scalar, is_infix);
    const enum fuzz_op outer = chance(generator, 35) ? inner
                               : inner == DO_FADD    ? DO_FSUBTRACT
                                                     : pick_operation(generator, wish.type.scalar, is_infix);
    const bool of_literals = chance(generator, 45);
    wish.depth -= 2;
    const int a = make_expression(generator, site, wish);
    const int b = of_literals ? make_literal(generator, wish.type) : make_expression(generator, site, wish);
    const int c = of_literals && chance(generator, 60) ? make_literal(generator, wish.type)
                                                       : copy_part(kernel, chance(generator, 50) ? a : b);
    return add_binary(kernel, outer, add_binary(kernel, inner, a, b), c);
}

static int make_vector(struct generator *generator, const struct spot *site, struct wish wish) {
    const int vector = add_part(generator->kernel, (struct part){PART_VECTOR, .type = wish.type}, 0);
    for (int left = wish.type.width, width; left > 0; left -= width) {
        do
            width = widths[below(generator, COUNT_OF(widths))];
        while (width > left || width == wish.type.width || 4 * width < left);
        append_child(
            generator->kernel, vector,
            make_expression(generator, site, (struct wish){{wish.type.scalar, width}, 0, wish.uniform}));
    }
    return vector;
}

/* No kernel comes near the limit of parts, unless by chance: then its expressions are leaves. */
static bool is_crowded(const struct fuzz_kernel *kernel) {
    return kernel->part_count > MOST_PARTS / 2;
}

int make_expression(struct generator *generator, const struct spot *site, struct wish wish) {
    struct fuzz_kernel *kernel = generator->kernel;
    if (wish.depth <= 0 || is_crowded(kernel) || chance(generator, 10))
        return make_leaf(generator, site, wish);
    int *earlier = &generator->expressions[below(generator, REMEMBERED)];
    for (int i = 0; i < REMEMBERED && !wish.uniform; i++)
        if (same_type(kernel->parts[generator->expressions[i]].type, wish.type) &&
            chance(generator, generator->repeat_share))
            return copy_part(kernel, generator->expressions[i]);
    const int form = below(generator, 100), before = kernel->part_count;
    struct wish other = {pick_type(generator), wish.depth - 1, wish.uniform};
    other.type.width = form < 6 ? other.type.width : wish.type.width;
    const int made = form < 12   ? convert_to(generator, make_expression(generator, site, other), wish.type)
                     : form < 19 ? convert_to(generator, make_truth(generator, site, other), wish.type)
                     : form < 27 && wish.type.width > 1 ? make_vector(generator, site, wish)
                     : form >= 82                       ? make_lure(generator, site, wish)
                                                        : make_operation(generator, site, wish);
    if (kernel->part_count - before < 16)
        *earlier = made;
    return made;
}

int make_condition(struct generator *generator, const struct spot *site, bool uniform) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int depth = 1 + chance(generator, 40);
    const struct wish wish = {pick_type(generator), depth, uniform};
    if (chance(generator, 25)) {
        const int value = make_expression(generator, site, (struct wish){INT_TYPE, 0, uniform});
        return add_with_number(kernel, DO_AND, value, 1 << below(generator, 2));
    }
    if (wish.type.width == 1 || chance(generator, 50))
        return make_truth(generator, site, (struct wish){{wish.type.scalar, 1}, wish.depth, uniform});
    const int truths = make_truth(generator, site, wish);
    return add_part(kernel,
                    (struct part){PART_OPERATION, chance(generator, 70) ? DO_ANY : DO_ALL, .type = INT_TYPE},
                    truths);
}
