#include "harness/plan/request.h"

#include <fnmatch.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"

struct request request_default(void) {
    return (struct request){.settings = {.seed = 1, .depth = QUICK, .search = NO_INDEX}};
}

void request_free(struct request *request) {
    strings_free(&request->patterns);
    strings_free(&request->excludes);
    strings_free(&request->devices);
    strings_free(&request->flag_sets);
}

bool pattern_matches(const char *pattern, const char *test) {
    if (ends_with(pattern, "/")) {
        char *below = format("%s*", pattern);
        bool matches = fnmatch(below, test, 0) == 0;
        free(below);
        return matches;
    }
    return strcmp(pattern, test) == 0 || fnmatch(pattern, test, FNM_LEADING_DIR) == 0;
}

static bool any_matches(const struct strings *patterns, const char *test) {
    for (size_t i = 0; i < patterns->count; i++)
        if (pattern_matches(patterns->items[i], test))
            return true;
    return false;
}

bool request_selects(const struct request *request, const char *test) {
    return (request->patterns.count == 0 || any_matches(&request->patterns, test)) &&
           !any_matches(&request->excludes, test);
}

static struct strings default_flag_sets(enum depth depth) {
    static const char *const quick[] = {"", "-cl-mad-enable", "-cl-opt-disable",
                                        "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-fast-relaxed-math"};
    static const char *const singles[] = {"-cl-denorms-are-zero",  "-cl-no-signed-zeros",
                                          "-cl-finite-math-only",  "-cl-unsafe-math-optimizations",
                                          "-cl-fast-relaxed-math", "contract-off"};
    struct strings sets = {0};
    if (depth != QUICK)
        flag_sets_add_matrix(&sets, "-cl-mad-enable -cl-opt-disable -cl-fp32-correctly-rounded-divide-sqrt");
    for (size_t i = 0; i < (depth == QUICK ? COUNT_OF(quick) : COUNT_OF(singles)); i++)
        strings_add(&sets, depth == QUICK ? quick[i] : singles[i]);
    return sets;
}

struct strings request_flag_sets(const struct request *request, unsigned bearing) {
    struct strings sets = {0};
    for (size_t i = 0; i < request->flag_sets.count; i++)
        strings_add(&sets, request->flag_sets.items[i]);
    if (sets.count)
        return sets;
    struct strings defaults = default_flag_sets(request->settings.depth);
    for (size_t i = 0; i < defaults.count; i++)
        if ((flags_in_force(defaults.items[i]) & ~bearing) == 0)
            strings_add(&sets, defaults.items[i]);
    strings_free(&defaults);
    return sets;
}

unsigned request_widths(const struct request *request) {
    if (request->widths)
        return request->widths;
    return request->settings.depth == QUICK ? WIDTH(1) | WIDTH(4) : ALL_WIDTHS;
}
