/* Statements. Nothing in them changes but their declarations and expressions. */
#include "harness/source/parser.h"

static struct ctype parse_statement(struct parser *parser);

static void parse_condition(struct parser *parser) {
    expect_token(parser, "(");
    parse_expression(parser);
    expect_token(parser, ")");
}

static struct value parse_until(struct parser *parser, const char *end) {
    struct value value = {0};
    if (!is(ahead(parser, 0), end))
        value = parse_expression(parser);
    expect_token(parser, end);
    return value;
}

static void parse_for(struct parser *parser) {
    const struct symbol *mark = open_scope(parser);
    expect_token(parser, "(");
    if (starts_declaration(parser, 0))
        parse_declaration(parser);
    else
        parse_until(parser, ";");
    parse_until(parser, ";");
    parse_until(parser, ")");
    parse_statement(parser);
    close_scope(parser, mark);
}

/* A chain of else-ifs is no nesting. */
static void parse_if(struct parser *parser) {
    do {
        parse_condition(parser);
        parse_statement(parser);
        if (!accept_token(parser, "else"))
            return;
    } while (accept_token(parser, "if"));
    parse_statement(parser);
}

static void skip_labels(struct parser *parser) {
    for (;;) {
        skip_attributes(parser);
        if (accept_token(parser, "case")) {
            do
                parse_assignment(parser);
            while (accept_token(parser, "..."));
        } else if (ahead(parser, 0)->kind == TOKEN_WORD && is(ahead(parser, 1), ":")) {
            advance(parser);
        } else {
            return;
        }
        expect_token(parser, ":");
    }
}

static bool parse_control(struct parser *parser) {
    if (!is_any(ahead(parser, 0), "if for while switch do return goto break continue asm __asm __asm__"))
        return false;
    const struct token *keyword = advance(parser);
    if (is(keyword, "if")) {
        parse_if(parser);
    } else if (is(keyword, "for")) {
        parse_for(parser);
    } else if (is_any(keyword, "while switch")) {
        parse_condition(parser);
        parse_statement(parser);
    } else if (is(keyword, "do")) {
        parse_statement(parser);
        expect_token(parser, "while");
        parse_until(parser, ";");
    } else if (is(keyword, "return")) {
        struct value value = parse_until(parser, ";");
        check_conversion(parser, &parser->return_type, &value);
    } else if (is_any(keyword, "goto break continue")) {
        if (is(keyword, "goto"))
            advance(parser);
        expect_token(parser, ";");
    } else {
        unit_fail(parser->unit, keyword, "inline assembly is for one device and one precision");
    }
    return true;
}

static struct ctype parse_statement(struct parser *parser) {
    struct ctype type = {0};
    descend(parser);
    skip_labels(parser);
    if (is(ahead(parser, 0), "{"))
        parse_block(parser);
    else if (parse_control(parser))
        type = (struct ctype){.name = "void"};
    else if (starts_declaration(parser, 0) || is(ahead(parser, 0), "_Static_assert"))
        parse_declaration(parser);
    else
        type = parse_until(parser, ";").type;
    ascend(parser);
    return type;
}

struct ctype parse_block(struct parser *parser) {
    struct ctype last = {0};
    const struct symbol *mark = open_scope(parser);
    expect_token(parser, "{");
    while (!at_end(parser) && !is(ahead(parser, 0), "}"))
        last = parse_statement(parser);
    expect_token(parser, "}");
    close_scope(parser, mark);
    return last;
}
