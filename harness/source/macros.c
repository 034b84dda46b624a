#include "harness/source/macros.h"

#include <string.h>

#include "harness/base/memory.h"

/* Each may bring to light names that the last one's errors hid. */
enum { MAX_ROUNDS = 6 };

/* In (T)x, (T *)p, or at the start of T *p; */
static bool stands_as_type(struct token word) {
    const char *before = word.start - 1;
    const struct token next = next_token(word), second = next_token(next);
    while (strchr(" \t\n", *before))
        before--;
    if (token_is(next, "*"))
        return strchr(";{}", *before) || token_is(second, ")");
    return next.kind == TOKEN_WORD ||
           (*before == '(' && token_is(next, ")") && !strchr("abcdefghijklmnopqrstuvwxyz", before[-1]) &&
            (second.kind == TOKEN_WORD || second.kind == TOKEN_NUMBER || token_is(second, "(")));
}

/* NULL if that is no error about a name. */
static const char *guess_for(const struct tree *tree, const struct node *error, const char *name) {
    static const char *const sizes[] = {"size", "block", "tile", "width", "height", "wg"};
    const struct token word = first_token(tree->text + error->start);
    if (starts_with(tree->strings + error->text, "unknown type name"))
        return "float";
    if (!starts_with(tree->strings + error->text, "use of undeclared identifier"))
        return NULL;
    if (stands_as_type(word))
        return "float";
    bool is_size = false;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        is_size |= strcasestr(name, sizes[i]) != NULL;
    return token_is(next_token(word), "(") ? "" : is_size ? "16" : "1";
}

/* Without its type, a variable seems to be undeclared too. So types go first. True if there is a new guess.
 */
static bool add_guesses(const struct tree *tree, bool types, struct strings *names, struct strings *guesses) {
    const size_t before = guesses->count;
    for (size_t i = 1; i < tree->node_count; i++) {
        const struct node *node = &tree->nodes[i];
        if (node->kind != NODE_ERROR || first_token(tree->text + node->start).kind != TOKEN_WORD)
            continue;
        char *name = token_text(first_token(tree->text + node->start));
        const char *guess = guess_for(tree, node, name);
        if (guess && (*guess == 'f') == types && strings_add_new(names, name))
            strings_adopt(guesses, format("%s=%s", name, guess));
        free(name);
    }
    return guesses->count > before;
}

enum clang_status tree_parse_guessing(const struct source *source, struct tree *tree, struct strings *guesses,
                                      struct error *error) {
    struct strings names = {0};
    enum clang_status status = tree_parse(source, tree, error);
    for (int round = 0; round < MAX_ROUNDS && (add_guesses(tree, true, &names, guesses) ||
                                               add_guesses(tree, false, &names, guesses));
         round++) {
        char *defined = strings_join(guesses, " -D"),
             *options = format("%s -D%s", source->options ? source->options : "", defined);
        tree_free(tree);
        status = tree_parse(&(struct source){source->path, source->text, options, source->extensions}, tree,
                            error);
        free(options);
        free(defined);
    }
    strings_free(&names);
    return status;
}
