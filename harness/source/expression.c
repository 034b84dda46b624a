/* Expressions: their types, and the rewriting of literals, comparisons, masks and sizes. */
#include <math.h>

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/source/parser.h"

static struct value parse_unary(struct parser *parser);

static struct value ending_here(const struct parser *parser, size_t first, struct ctype type,
                                struct constant constant) {
    return (struct value){type, constant, first, parser->place};
}

static const struct constant varying = {0};

/* 0.1f becomes 0.1, the number that was meant. */
static struct value parse_number(struct parser *parser) {
    size_t place = parser->place;
    const char *text = advance(parser)->name->text;
    size_t length = strlen(text);
    struct constant constant = {.is_known = true};
    if (!strpbrk(text, text[0] == '0' && (text[1] | 32) == 'x' ? "pP" : ".eE")) {
        constant.is_zero = strspn(text, "0xXuUlL") == length;
        return ending_here(parser, place, number_type(I32, 1), constant);
    }
    int suffix = text[length - 1] | 32;
    enum type type = suffix == 'f' ? F32 : suffix == 'h' ? F16 : F64;
    uint64_t bits, wide_bits;
    if (number_parse(text, length, type, &bits, NULL) == NUMBER_MALFORMED)
        refuse(parser, &parser->tokens[place], "'%.40s' is not a number", text);
    number_parse(text, length, F64, &wide_bits, NULL);
    real value = value_of(type, bits);
    bool in_range = value != 0 && isfinite(value);
    constant.is_inexact = in_range && value != value_of(F64, wide_bits);
    constant.is_shifter = type == F32 && (value == 0x1p23 || value == 0x1.8p23);
    if (type != F64)
        replace_token(parser, place,
                      in_range     ? KEPT(parser, "%.*s", (int)length - 1, text)
                      : value == 0 ? "0.0"
                                   : "HUGE_VAL");
    return ending_here(parser, place, number_type(type, 1), constant);
}

static struct value parse_word(struct parser *parser) {
    size_t place = parser->place;
    const struct token *word = advance(parser);
    const struct symbol *symbol = use_symbol(parser, word->name);
    if (symbol) {
        parser->rewritten[place] = symbol->renamed;
        return ending_here(parser, place, symbol->type, symbol->initial);
    }
    struct value value =
        ending_here(parser, place, (struct ctype){0}, (struct constant){.is_zero = is(word, "NULL")});
    if (is_any(word, "INFINITY NAN HUGE_VALF HUGE_VAL"))
        value.type = number_type(is(word, "HUGE_VAL") ? F64 : F32, 1);
    if (is_narrow(&value.type)) /* no change of meaning: a kernel in double may use them too */
        parser->rewritten[place] = KEPT(parser, "((double)%s)", word->name->text);
    return value;
}

static struct value parse_primary(struct parser *parser) {
    size_t first = parser->place;
    enum token_kind kind = ahead(parser, 0)->kind;
    if (kind == TOKEN_NUMBER)
        return parse_number(parser);
    if (kind == TOKEN_WORD)
        return parse_word(parser);
    if (kind == TOKEN_CHARACTER || kind == TOKEN_STRING) {
        while (ahead(parser, 0)->kind == kind)
            advance(parser);
        struct ctype letter = number_type(I8, 1);
        return ending_here(parser, first,
                           kind == TOKEN_STRING ? derived_type(parser, FORM_ARRAY, letter) : letter, varying);
    }
    struct value inner = {0};
    expect_token(parser, "(");
    if (is(ahead(parser, 0), "{"))
        inner.type = parse_block(parser);
    else if (!parser->unit->failed)
        inner = parse_expression(parser);
    expect_token(parser, ")");
    return ending_here(parser, first, inner.type, inner.constant);
}

/* Of the overloads of a function that the source declares, the one that fits best. */
static const struct ctype *choose_overload(const struct symbol *symbol, const struct value *arguments,
                                           size_t count) {
    const struct ctype *best = &symbol->type;
    for (size_t best_score = 0; symbol && symbol->type.form == FORM_FUNCTION; symbol = symbol->hidden) {
        const struct member *parameter = symbol->type.members->first;
        size_t score = symbol->type.members->count == count;
        for (size_t i = 0; score > 0 && i < count; i++, parameter = parameter->next) {
            const struct ctype *a = &parameter->type, *b = &arguments[i].type;
            for (; is_address(a) && is_address(b); a = a->target)
                b = b->target;
            score += a->form == b->form
                         ? 2 * (a->width == b->width) + (a->scalar == b->scalar && a->members == b->members)
                         : 0;
        }
        best = score > best_score ? &symbol->type : best;
        best_score = larger(score, best_score);
    }
    return best;
}

static struct ctype parse_call(struct parser *parser, const struct value *callee) {
    struct value *arguments = NULL;
    size_t count = 0;
    for (bool more = !is(ahead(parser, 0), ")"); more; more = accept_token(parser, ",")) {
        struct value argument = parse_assignment(parser);
        APPEND(arguments, count, argument);
    }
    expect_token(parser, ")");
    const struct token *name = &parser->tokens[callee->first];
    struct value call = ending_here(parser, callee->first, (struct ctype){0}, varying);
    if (callee->end != callee->first + 1 || name->kind != TOKEN_WORD ||
        (name->name->symbol && name->name->symbol->type.form != FORM_FUNCTION)) {
        refuse(parser, name, "what is called here is not the plain name of a function");
    } else if (name->name->symbol) {
        const struct ctype *function = choose_overload(name->name->symbol, arguments, count);
        const struct member *parameter = function->members->first;
        for (size_t i = 0; i < count && parameter; i++, parameter = parameter->next)
            check_conversion(parser, &parameter->type, &arguments[i]);
        call.type = *function->target;
    } else if (!parser->unit->failed) {
        call.type = call_builtin(parser, &call, arguments, count);
    }
    free(arguments);
    return call.type;
}

static struct ctype member_type(const struct ctype *whole, const struct token *name) {
    if (whole->form != FORM_NUMBER) {
        const struct member *member = member_named(whole, name->name);
        return member ? member->type : (struct ctype){0};
    }
    const char *lanes = name->name->text;
    return number_type(whole->scalar, is_any(name, "lo hi even odd")
                                          ? (whole->width + 1) / 2
                                          : (int)smaller(strlen(lanes) - ((*lanes | 32) == 's'), 16));
}

static struct ctype target_of(const struct ctype *type) {
    return is_address(type) && type->target ? *type->target
           : type->form == FORM_NUMBER      ? number_type(type->scalar, 1)
                                            : (struct ctype){0};
}

static struct value parse_postfix(struct parser *parser, struct value value) {
    while (is_any(ahead(parser, 0), "( [ . -> ++ --")) {
        const struct token *sign = advance(parser);
        struct ctype type = is(sign, "->") ? target_of(&value.type) : value.type;
        if (is(sign, "(")) {
            type = parse_call(parser, &value);
        } else if (is(sign, "[")) {
            struct value index = parse_expression(parser);
            expect_token(parser, "]");
            type = target_of(is_address(&index.type) ? &index.type : &type);
        } else if (is_any(sign, ". ->")) {
            type = member_type(&type, advance(parser));
        }
        value = ending_here(parser, value.first, type,
                            (struct constant){.is_inexact = value.constant.is_inexact});
    }
    return value;
}

/* A size keeps the value that it had: no memory is addressed by bytes, since no such cast is promoted. */
static struct value parse_size(struct parser *parser) {
    size_t first = parser->place;
    const struct token *word = advance(parser);
    struct ctype type;
    if (is(ahead(parser, 0), "(") && starts_declaration(parser, 1)) {
        advance(parser);
        type = parse_type_name(parser);
        expect_token(parser, ")");
    } else {
        type = parse_unary(parser).type;
    }
    struct value size = ending_here(parser, first, number_type(U64, 1), (struct constant){.is_known = true});
    if (is(word, "vec_step") || !holds_narrow(&type))
        return size;
    if (common_scalar(&type) == TYPE_COUNT)
        refuse(parser, word, "%s of a struct that holds a float would change", word->name->text);
    wrap(parser, &size, "(", common_scalar(&type) == F16 ? " / 4)" : " / 2)");
    return size;
}

/* A cast, a vector literal or a compound literal. */
static struct value parse_cast(struct parser *parser) {
    size_t first = parser->place++;
    struct ctype type = parse_type_name(parser);
    expect_token(parser, ")");
    bool is_vector = type.form == FORM_NUMBER && type.width > 1;
    if (is(ahead(parser, 0), "{") ||
        (is_vector && is(ahead(parser, 0), "(") && !starts_declaration(parser, 1))) {
        struct constant constant =
            is(ahead(parser, 0), "{") ? parse_initializer(parser, &type) : parse_primary(parser).constant;
        return parse_postfix(parser, ending_here(parser, first, type, constant));
    }
    struct value operand = parse_unary(parser);
    check_conversion(parser, &type, &operand);
    operand.constant.is_inexact =
        is_narrow(&type) &&
        (operand.constant.is_inexact || (operand.constant.is_known && operand.type.scalar == F64));
    return ending_here(parser, first, type, operand.constant);
}

struct ctype keep_truth_width(struct parser *parser, const struct value *result,
                              const struct ctype *compared) {
    if (compared->form != FORM_NUMBER || compared->width <= 1)
        return number_type(I32, 1);
    enum type lane = integer_type(type_info[compared->scalar].size, true);
    if (is_narrow(compared))
        wrap(parser, result,
             KEPT(parser, "convert_%s%s((", type_info[lane].cl_name, width_suffix(compared->width)), "))");
    return number_type(lane, compared->width);
}

static struct value parse_prefixed(struct parser *parser) {
    size_t first = parser->place;
    const struct token *sign = advance(parser);
    struct value operand = parse_unary(parser);
    struct value value =
        ending_here(parser, first, operand.type, is_any(sign, "+ -") ? operand.constant : varying);
    if (is(sign, "&"))
        value.type = derived_type(parser, FORM_POINTER, operand.type);
    else if (is(sign, "*"))
        value.type = target_of(&operand.type);
    else if (is(sign, "!"))
        value.type = keep_truth_width(parser, &value, &operand.type);
    return value;
}

static struct value parse_unary(struct parser *parser) {
    descend(parser);
    const struct token *token = ahead(parser, 0);
    struct value value = is_any(token, "sizeof vec_step _Alignof __alignof __alignof__") ? parse_size(parser)
                         : is_any(token, "+ - ~ ! * & ++ --") ? parse_prefixed(parser)
                         : is(token, "(") && starts_declaration(parser, 1)
                             ? parse_cast(parser)
                             : parse_postfix(parser, parse_primary(parser));
    ascend(parser);
    return value;
}

/* x > 0.1f must come out as it did when x is 0.1f, which is above 0.1: so the comparison stays in float. */
static void round_to_float(struct parser *parser, const struct value *value) {
    wrap(parser, value, KEPT(parser, "convert_float%s((", width_suffix(value->type.width)), "))");
}

static struct ctype compare(struct parser *parser, const struct value *whole, const struct value *left,
                            const struct value *right) {
    struct ctype type = common_type(&left->type, &right->type);
    if (is_narrow(&type) && type.scalar == F16 && (left->constant.is_inexact || right->constant.is_inexact))
        refuse(parser, &parser->tokens[left->end],
               "a half is compared with a constant that half cannot hold");
    if (!is_narrow(&type) || type.scalar != F32 || !(left->constant.is_inexact || right->constant.is_inexact))
        return keep_truth_width(parser, whole, &type);
    round_to_float(parser, left);
    round_to_float(parser, right);
    return number_type(I32, type.width);
}

static void watch_for_rounding_trick(struct parser *parser, const struct token *sign,
                                     const struct value *left, const struct value *right) {
    struct item *item = current_item(parser);
    item->adds_shifter |= is_any(sign, "+ +=") && (left->constant.is_shifter || right->constant.is_shifter);
    item->subtracts_shifter |= is_any(sign, "- -=") && right->constant.is_shifter;
    if (item->adds_shifter && item->subtracts_shifter)
        refuse(parser, sign,
               "adding and subtracting 2^23 or 1.5 * 2^23 rounds a float to a whole number, but not a double "
               "(rint does both)");
}

static struct value combine(struct parser *parser, const struct token *sign, struct value left,
                            struct value right) {
    struct value value = ending_here(parser, left.first, common_type(&left.type, &right.type), varying);
    watch_for_rounding_trick(parser, sign, &left, &right);
    if (is_any(sign, "== != < > <= >=")) {
        value.type = compare(parser, &value, &left, &right);
    } else if (is_any(sign, "&& ||")) {
        value.type = keep_truth_width(parser, &value, &value.type);
    } else if (is_address(&left.type) && is_address(&right.type)) {
        value.type = number_type(I64, 1);
    } else if (left.constant.is_known && right.constant.is_known) {
        value.constant.is_known = true;
        value.constant.is_inexact = is_narrow(&value.type) &&
                                    (left.constant.is_inexact || right.constant.is_inexact || is(sign, "/"));
    }
    return value;
}

static struct value parse_binary(struct parser *parser, int least) {
    struct value value = parse_unary(parser);
    while (precedence_of(ahead(parser, 0)) >= least) {
        const struct token *sign = advance(parser);
        value = combine(parser, sign, value, parse_binary(parser, precedence_of(sign) + 1));
    }
    return value;
}

void widen_mask(struct parser *parser, const struct value *mask, const struct ctype *chosen) {
    const char *width = width_suffix(chosen->width);
    if (!is_narrow(chosen))
        return;
    if (chosen->width == 1)
        wrap(parser, mask, "(long)(", ")");
    else /* the top bit of a lane chooses, also in an unsigned mask */
        wrap(parser, mask,
             KEPT(parser, "convert_long%s(as_%s%s((", width, chosen->scalar == F16 ? "short" : "int", width),
             ")))");
}

static struct value parse_choice(struct parser *parser, struct value condition) {
    struct value yes = is(ahead(parser, 0), ":") ? condition : parse_expression(parser);
    expect_token(parser, ":");
    struct value no = parse_assignment(parser);
    struct ctype type =
        yes.constant.is_zero && is_address(&no.type) ? no.type : common_type(&yes.type, &no.type);
    if (is_address(&type))
        check_conversion(parser, &type, &no);
    if (condition.type.form == FORM_NUMBER && condition.type.width > 1 && type.form == FORM_NUMBER) {
        type.width = condition.type.width;
        widen_mask(parser, &condition, &type);
    }
    return ending_here(parser, condition.first, type,
                       (struct constant){.is_inexact = yes.constant.is_inexact || no.constant.is_inexact});
}

struct value parse_assignment(struct parser *parser) {
    descend(parser);
    struct value value = parse_binary(parser, 1);
    if (accept_token(parser, "?")) {
        value = parse_choice(parser, value);
    } else if (is_any(ahead(parser, 0), "= += -= *= /= %= &= |= ^= <<= >>=")) {
        const struct token *sign = advance(parser);
        struct value assigned = parse_assignment(parser);
        watch_for_rounding_trick(parser, sign, &value, &assigned);
        if (is(sign, "="))
            check_conversion(parser, &value.type, &assigned);
        value = ending_here(parser, value.first, value.type, varying);
    }
    ascend(parser);
    return value;
}

struct value parse_expression(struct parser *parser) {
    struct value value = parse_assignment(parser);
    while (accept_token(parser, ",")) {
        struct value next = parse_assignment(parser);
        next.constant.is_inexact |= value.constant.is_inexact; /* they may be the lanes of a vector */
        value = ending_here(parser, value.first, next.type, next.constant);
    }
    return value;
}
