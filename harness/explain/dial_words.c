#include "harness/explain/dial_words.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/explain/dial_search.h"
#include "harness/explain/evidence.h"

static char *factor_text(double factor) {
    return factor < 1e4 ? format("%.0f", factor) : short_number(factor);
}

static bool is_sum(const struct tree *tree, const struct dial *dial) {
    return dial->kind != DIAL_CALL || token_is(node_name(tree, dial->node), "fma mad distance");
}

char *magnifier_words(const struct tree *tree, struct magnifier magnifier) {
    char *factor = factor_text(magnifier.factor), *name = token_text(node_name(tree, magnifier.dial->node));
    char *words = is_sum(tree, magnifier.dial)
                      ? format("cancellation: nearly equal numbers are subtracted, which magnifies their "
                               "errors about %s times",
                               factor)
                      : format("%s magnifies the error of its argument about %s times", name, factor);
    free(name);
    free(factor);
    return words;
}

char *birth_words(const struct tree *tree, const struct dial *dial, double error, double whole) {
    static const char *const operations[] = {
        [DIAL_SUM] = "this sum",           [DIAL_RUNNING_SUM] = "each step of this running sum",
        [DIAL_PRODUCT] = "this product",   [DIAL_FUSIBLE_PRODUCT] = "this product",
        [DIAL_QUOTIENT] = "this quotient", [DIAL_CONVERSION] = "the value that is converted",
        [DIAL_CONSTANT] = "a constant",
    };
    char *name = token_text(node_name(tree, dial->node));
    char *operation =
        dial->kind == DIAL_CALL || (dial->kind == DIAL_QUOTIENT && dial->node->kind == NODE_CALL)
            ? format("the result of %s", name)
            : duplicate(operations[dial->kind]);
    const char *type = type_info[dial->type].cl_name;
    char *words =
        error >= NOT_FINITE_ERROR
            ? format("holding %s in %s is enough to make an output NaN or infinite", operation, type)
            : format("%s is rounded to %s; this line alone gives %.0f%% of the error", operation, type,
                     100 * fmin(1, error / whole));
    free(operation);
    free(name);
    return words;
}

static int by_version(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* "14", or "util.h:14" where the lines are in several files. */
static struct strings exact_lines(const struct tree *tree, const struct dials *dials, const double *settings,
                                  struct strings *variables) {
    struct strings lines = {0}, places = {0}, files = {0};
    for (size_t i = 0; i < dials->count; i++) {
        const struct dial *dial = &dials->items[i];
        const struct node *variable = &tree->nodes[dial->variable];
        if (dial->kind == DIAL_OPERAND || settings[i] != DIAL_EXACT)
            continue;
        char *line = format("%d", dial->node->line), *name = token_text(node_name(tree, variable));
        char *place = format("%s:%s", tree->strings + dial->node->file, line);
        strings_add_new(&lines, line);
        strings_add_new(&places, place);
        strings_add_new(&files, tree->strings + dial->node->file);
        if (dial->variable && is_floating(variable->type))
            strings_add_new(variables, name);
        free(place);
        free(name);
        free(line);
    }
    struct strings *chosen = files.count > 1 ? &places : &lines;
    if (chosen->count)
        qsort(chosen->items, chosen->count, sizeof *chosen->items, by_version);
    strings_free(chosen == &lines ? &places : &lines);
    strings_free(&files);
    return *chosen;
}

char *cure_words(const struct tree *tree, const struct dials *dials, const double *settings, double gain) {
    struct strings variables = {0}, lines = exact_lines(tree, dials, settings, &variables);
    char *places = listed(&lines), *names = listed(&variables), *factor = factor_text(gain);
    struct text words = {0};
    if (lines.count) {
        text_add(&words, "Compute line%s %s in double, and keep the results so%s%s%s. ",
                 lines.count > 1 ? "s" : "", places, *names ? " (" : "", names, *names ? ")" : "");
        if (gain < 1e15)
            text_add(&words, "Tried: the error falls %s times.", factor);
        else
            text_add(&words, "Tried: the error goes.");
    }
    free(factor);
    free(names);
    free(places);
    strings_free(&lines);
    strings_free(&variables);
    return text_take(&words);
}

char *rewrite_words(struct magnifier magnifier, const struct dial *birth) {
    return format("There is no wider type to try. %s",
                  magnifier.dial                    ? "Rewrite the formula so that it avoids this step."
                  : birth->kind == DIAL_RUNNING_SUM ? "Add in pairs, or with a compensated sum."
                                                    : "Widen the tolerance, or use a stabler method.");
}
