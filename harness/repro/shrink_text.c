#include "harness/repro/shrink_text.h"

#include <string.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/source/token.h"

enum { MOST_NESTING = 200 };

struct excision {
    const char *start, *end, *filler;
    const char *closing; /* a brace that goes too, or NULL */
};

/* One walk over a text, for one kind of cut. */
struct cut_search {
    enum text_cut cut;
    struct token at, before;
    json_t *uses; /* by word */
    struct excision *found;
    size_t count;
    int depth;
};

static void advance(struct cut_search *search) {
    search->before = search->at;
    search->at = next_token(search->at);
    while (search->at.kind != TOKEN_END && starts_directive(search->at))
        search->at = find_directive(search->at).after;
}

static bool is_at(const struct cut_search *search, const char *words) {
    return search->at.kind != TOKEN_END && token_is(search->at, words);
}

/* Over one token, or over brackets with all that is in them. */
static void skip_piece(struct cut_search *search) {
    int open = 0;
    do {
        open += is_at(search, "( [ {") - is_at(search, ") ] }");
        advance(search);
    } while (open > 0 && search->at.kind != TOKEN_END);
}

static void offer(struct cut_search *search, enum text_cut cut, struct excision excision) {
    if (cut == search->cut)
        APPEND(search->found, search->count, excision);
}

static bool is_unused(const struct cut_search *search, struct token name) {
    return name.kind == TOKEN_WORD &&
           json_integer_value(json_object_getn(search->uses, name.start, (size_t)(name.end - name.start))) ==
               1;
}

static void read_statement(struct cut_search *search, bool in_block);

static void read_block(struct cut_search *search) {
    advance(search);
    while (search->at.kind != TOKEN_END && !is_at(search, "}"))
        read_statement(search, true);
    advance(search);
}

/* A declaration starts with two words, or a word and a star. Its name is the last word before a sign. */
static struct token read_declared_name(struct cut_search *search) {
    struct token name = {0};
    size_t words = 0;
    if (is_at(search, "return goto case default"))
        return name;
    for (; search->at.kind == TOKEN_WORD || (words && is_at(search, "*")); advance(search)) {
        while (is_at(search, "__attribute__")) {
            advance(search);
            skip_piece(search);
        }
        name = search->at.kind == TOKEN_WORD ? search->at : name;
        words += search->at.kind == TOKEN_WORD;
    }
    return words > 1 ? name : (struct token){0};
}

static void read_simple(struct cut_search *search, const char *filler) {
    const char *start = search->at.start, *value = NULL;
    bool is_function = false, is_label = is_at(search, "case default");
    const bool is_typedef = is_at(search, "typedef");
    const struct token name = read_declared_name(search);
    bool all_unused = is_unused(search, name), several = false;
    while (search->at.kind != TOKEN_END && !is_at(search, is_label ? ": }" : "; }") && !is_function) {
        is_function = is_at(search, "{") && token_is(search->before, ")") && !value && search->depth == 1;
        if (!value && is_at(search, "=") && search->at.end[0] != '=')
            value = search->at.end;
        several |= is_at(search, ",");
        all_unused &= !token_is(search->before, ",") || is_unused(search, search->at);
        (is_function ? read_block : skip_piece)(search);
    }
    all_unused = is_typedef ? is_unused(search, search->before) : all_unused;
    if (value && !several && !is_label) {
        const bool is_list = value[strspn(value, " \n")] == '{';
        offer(search, CUT_INITIALIZER,
              (struct excision){value, search->at.start, .filler = is_list ? " {0}" : " 0"});
    }
    if (!is_function && (!is_at(search, "}") || search->at.start == start))
        advance(search);
    if (!name.start || all_unused)
        offer(search, name.start ? CUT_UNUSED : CUT_STATEMENT,
              (struct excision){start, search->before.end, .filler = filler});
}

static void read_construct(struct cut_search *search, const char *filler) {
    const char *start = search->at.start;
    const bool is_if = is_at(search, "if"), is_do = is_at(search, "do");
    const size_t own = search->count;
    offer(search, CUT_CONSTRUCT, (struct excision){start, .filler = filler});
    advance(search);
    if (!is_do) {
        skip_piece(search);
        offer(search, CUT_CONDITION, (struct excision){start, search->at.start, .filler = ""});
    }
    read_statement(search, false);
    if (is_if && is_at(search, "else")) {
        const char *other = search->at.start;
        advance(search);
        read_statement(search, false);
        offer(search, CUT_CONDITION, (struct excision){other, search->before.end, .filler = ""});
    }
    for (int piece = 0; is_do && piece < 3; piece++)
        skip_piece(search);
    if (search->cut == CUT_CONSTRUCT)
        search->found[own].end = search->before.end;
}

/* Outside a block, something has to stand in a statement's place. */
static void read_statement(struct cut_search *search, bool in_block) {
    const char *start = search->at.start, *filler = in_block ? "" : ";";
    if (++search->depth > MOST_NESTING) {
        skip_piece(search);
    } else if (is_at(search, "{")) {
        read_block(search);
        if (in_block && token_is(search->before, "}"))
            offer(search, CUT_BRACES, (struct excision){start, start + 1, "", search->before.start});
    } else {
        (is_at(search, "if for while do switch") ? read_construct : read_simple)(search, filler);
    }
    search->depth--;
}

static int by_start(const void *first, const void *second) {
    const struct excision *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static struct cut_search search_for(const char *text, enum text_cut cut, const char *kernel) {
    struct cut_search search = {cut, first_token(text), .uses = json_object()};
    for (struct token token = search.at; token.kind != TOKEN_END; token = next_token(token)) {
        const size_t length = (size_t)(token.end - token.start);
        if (token.kind == TOKEN_WORD)
            json_object_setn_new_nocheck(
                search.uses, token.start, length,
                json_integer(1 + json_integer_value(json_object_getn(search.uses, token.start, length))));
    }
    json_object_del(search.uses, kernel);
    while (search.at.kind != TOKEN_END && starts_directive(search.at))
        search.at = find_directive(search.at).after;
    while (search.at.kind != TOKEN_END)
        read_statement(&search, true);
    json_decref(search.uses);
    if (search.count)
        qsort(search.found, search.count, sizeof *search.found, by_start);
    return search;
}

size_t count_cuts(const char *text, const char *kernel, enum text_cut cut) {
    const struct cut_search search = search_for(text, cut, kernel);
    free(search.found);
    return search.count;
}

/* A line that a cut leaves blank goes too. */
static const char *add_up_to(struct text *text, const char *done, struct excision excision) {
    text_add(text, "%.*s%s", (int)(excision.start - done), done, excision.filler);
    size_t indent = 0;
    while (indent < text->length && strchr(" \t", text->data[text->length - 1 - indent]))
        indent++;
    const char *rest = excision.end + strspn(excision.end, " \t");
    if (*rest != '\n' || (indent < text->length && text->data[text->length - 1 - indent] != '\n'))
        return excision.end;
    text->data[text->length -= indent] = '\0';
    return rest + 1;
}

char *cut_text(const char *text, const char *kernel, enum text_cut cut, size_t first, size_t count) {
    const struct cut_search search = search_for(text, cut, kernel);
    struct text shorter = {0};
    const char *done = text;
    for (const struct excision *excision = search.found + first; excision < search.found + first + count;
         excision++) {
        if (excision->start >= done)
            done = add_up_to(&shorter, done, *excision);
        if (excision->closing && excision->closing >= done)
            done = add_up_to(&shorter, done,
                             (struct excision){excision->closing, excision->closing + 1, .filler = ""});
    }
    text_add(&shorter, "%s", done);
    free(search.found);
    return text_take(&shorter);
}
