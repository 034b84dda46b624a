#include "harness/check/printed_text.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/syntax.h"
#include "harness/source/token.h"

enum { MOST_SHOWN = 120 }; /* bytes of a text in a message */

/* Whether the format after this printf is plainly a literal that ends with a line break. */
static bool ends_its_line(struct token name) {
    struct token token = next_token(next_token(name)), last = token;
    for (; token.kind == TOKEN_QUOTED; token = next_token(token))
        last = token;
    return last.kind == TOKEN_QUOTED && (*token.start == ',' || *token.start == ')') &&
           last.end - last.start > 3 && starts_with(last.end - 3, "\\n") && last.end[-4] != '\\';
}

enum printing printing_of(const struct program *program, const struct case_test *test) {
    const size_t *global = test->launch.global;
    enum printing printing = test->printed ? PRINTS_LINES : PRINTS_NOTHING;
    for (struct token token = first_token(strstr(program->text, "printf") ? program->text : "");
         token.kind != TOKEN_END && printing != PRINTS_PIECES; token = next_token(token))
        if (token_is(token, "printf"))
            printing = ends_its_line(token) ? PRINTS_LINES : PRINTS_PIECES;
    return printing && global[0] == 1 && global[1] <= 1 && global[2] <= 1 ? PRINTS_IN_ORDER : printing;
}

static void add_excerpt(struct text *words, const char *text, size_t length) {
    add_escaped(words, text, smaller(length, MOST_SHOWN));
    text_add(words, "%s", length > MOST_SHOWN ? "..." : "");
}

static size_t line_length(const char *text) {
    const size_t length = strcspn(text, "\n");
    return length + (text[length] != '\0');
}

static char *first_difference(const char *got, const char *want, bool by_line) {
    for (size_t length; by_line && *got && (length = line_length(got)) == line_length(want) &&
                        memcmp(got, want, length) == 0;) {
        got += length;
        want += length;
    }
    struct text words = {0};
    text_add(&words, "%s", *got ? "printf writes " : "printf does not write ");
    if (*got)
        add_excerpt(&words, got, by_line ? line_length(got) : strlen(got));
    text_add(&words, "%s",
             !*got   ? ""
             : *want ? " where expect_printf has "
                     : ", which expect_printf does not have");
    if (*want)
        add_excerpt(&words, want, by_line ? line_length(want) : strlen(want));
    return text_take(&words);
}

char *printed_mismatch(const struct program *program, const struct case_test *test, const char *printed) {
    if (!test->printed)
        return NULL;
    const enum printing printing = printing_of(program, test);
    char *got = printed_sorted(printed, printing), *want = printed_sorted(test->printed, printing);
    char *words = strcmp(got, want) == 0      ? NULL
                  : printing == PRINTS_PIECES ? first_difference(printed, test->printed, false)
                                              : first_difference(got, want, true);
    free(got);
    free(want);
    return words;
}

char *printed_remark(const struct case_test *test, const char *printed) {
    if (test->printed || !printed || !*printed)
        return NULL;
    struct text words = {0};
    text_add(&words, "printf writes ");
    add_excerpt(&words, printed, strlen(printed));
    text_add(&words, ". To have that judged, give expect_printf.");
    return text_take(&words);
}
