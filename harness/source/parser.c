#include "harness/source/parser.h"

#include <stdarg.h>
#include <stdio.h>

#include "harness/base/memory.h"

struct parser parse_source(struct unit *unit, bool reads_bodies) {
    struct parser parser = {.unit = unit, .input = preprocess(unit), .reads_bodies = reads_bodies};
    parser.tokens = parser.input.tokens.items;
    parser.rewritten = allocate(parser.input.tokens.count, sizeof(char *));
    while (!at_end(&parser)) {
        APPEND(parser.items, parser.item_count, (struct item){.first = parser.place});
        if (!accept_token(&parser, ";"))
            parse_declaration(&parser);
        current_item(&parser)->end = parser.place;
    }
    return parser;
}

void parser_free(struct parser *parser) {
    for (size_t i = 0; i < parser->item_count; i++)
        free(parser->items[i].uses);
    free(parser->items);
    free(parser->rewritten);
    preprocessed_free(&parser->input);
}

const struct token *ahead(const struct parser *parser, size_t distance) {
    size_t last = parser->input.tokens.count - 1;
    return &parser->tokens[parser->unit->failed ? last : smaller(parser->place + distance, last)];
}

bool at_end(const struct parser *parser) {
    return ahead(parser, 0)->kind == TOKEN_END;
}

const struct token *advance(struct parser *parser) {
    const struct token *token = ahead(parser, 0);
    parser->place += token->kind != TOKEN_END;
    return token;
}

bool accept_token(struct parser *parser, const char *text) {
    return is(ahead(parser, 0), text) && advance(parser);
}

void report_unexpected(struct parser *parser) {
    if (at_end(parser))
        unit_fail(parser->unit, ahead(parser, 0), "the source ends in the middle of a declaration");
    else
        unit_fail(parser->unit, ahead(parser, 0), "cannot read the code at '%.40s'",
                  ahead(parser, 0)->name->text);
}

void expect_token(struct parser *parser, const char *text) {
    if (!accept_token(parser, text))
        report_unexpected(parser);
}

void skip_brackets(struct parser *parser) {
    const struct token *opening = ahead(parser, 0);
    size_t depth = 0;
    do {
        if (at_end(parser))
            unit_fail(parser->unit, opening, "this '%s' is never closed", opening->name->text);
        const struct token *token = advance(parser);
        depth += is_any(token, "( [ {");
        depth -= depth > 0 && is_any(token, ") ] }");
    } while (depth > 0 && !parser->unit->failed);
}

void descend(struct parser *parser) {
    if (++parser->depth > 2 * MAX_NESTING)
        unit_fail(parser->unit, ahead(parser, 0), "the code is nested past the limit of %d", MAX_NESTING);
}

void ascend(struct parser *parser) {
    parser->depth--;
}

struct item *current_item(const struct parser *parser) {
    return &parser->items[parser->item_count - 1];
}

struct symbol *declare(struct parser *parser, struct name *name, struct ctype type) {
    struct symbol *symbol = unit_allocate(parser->unit, sizeof *symbol);
    *symbol = (struct symbol){.name = name,
                              .type = type,
                              .is_global = parser->scope == 0,
                              .hidden = name->symbol,
                              .older = parser->newest};
    if (symbol->is_global) {
        struct item_link *link = unit_allocate(parser->unit, sizeof *link);
        *link = (struct item_link){parser->item_count - 1, name->items};
        name->items = link;
    }
    return parser->newest = name->symbol = symbol;
}

struct symbol *use_symbol(struct parser *parser, struct name *name) {
    struct item *item = current_item(parser);
    if (name->symbol && (name->symbol->is_global || name->symbol->type.form == FORM_FUNCTION))
        APPEND(item->uses, item->use_count, name);
    return name->symbol;
}

struct symbol *open_scope(struct parser *parser) {
    parser->scope++;
    return parser->newest;
}

void close_scope(struct parser *parser, const struct symbol *mark) {
    for (; parser->newest != mark; parser->newest = parser->newest->older)
        parser->newest->name->symbol = parser->newest->hidden;
    parser->scope--;
}

static const char *text_at(const struct parser *parser, size_t place) {
    return parser->rewritten[place] ? parser->rewritten[place] : parser->tokens[place].name->text;
}

void replace_token(struct parser *parser, size_t place, const char *text) {
    parser->rewritten[place] = text;
    current_item(parser)->changed = true;
}

void rewrite(struct parser *parser, const struct value *whole, const char *pattern,
             const struct value *parts) {
    if (parser->unit->failed)
        return;
    struct text text = {0};
    for (; *pattern; pattern++) {
        const struct value *part = *pattern == '$' ? &parts[*++pattern - '1'] : NULL;
        text_add_bytes(&text, pattern, !part);
        for (size_t i = part ? part->first : 0; part && i < part->end; i++)
            if (*text_at(parser, i))
                text_add(&text, "%s%s", i > part->first ? " " : "", text_at(parser, i));
    }
    for (size_t i = whole->first; i < whole->end; i++)
        parser->rewritten[i] = "";
    replace_token(parser, whole->first, unit_keep(parser->unit, text_take(&text)));
}

void wrap(struct parser *parser, const struct value *value, const char *before, const char *after) {
    if (parser->unit->failed)
        return;
    replace_token(parser, value->first, KEPT(parser, "%s%s", before, text_at(parser, value->first)));
    replace_token(parser, value->end - 1, KEPT(parser, "%s%s", text_at(parser, value->end - 1), after));
}

void refuse(struct parser *parser, const struct token *at, const char *pattern, ...) {
    struct item *item = current_item(parser);
    if (item->refusal || parser->unit->failed)
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(cause, sizeof cause, pattern, arguments);
    va_end(arguments);
    item->refusal = KEPT(parser, "%s:%d: %s", at->file, at->line, unit_keep(parser->unit, printable(cause)));
}
