#include "harness/plan/family.h"

#include <string.h>

#include "harness/base/memory.h"

static const struct family **families;
static size_t family_count;

void family_register(const struct family *family) {
    APPEND(families, family_count, family);
    for (size_t i = family_count - 1; i > 0 && families[i - 1]->rank > family->rank; i--) {
        families[i] = families[i - 1];
        families[i - 1] = family;
    }
}

static size_t slashes(const char *string) {
    size_t count = 0;
    for (; *string; string++)
        count += *string == '/';
    return count;
}

/* Names cut to as many parts as the pattern has; for a bare word, function names too. */
static struct strings candidates(const struct strings *names, const char *pattern) {
    struct strings cut = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i], *end = name + strcspn(name, "/");
        for (size_t parts = slashes(pattern); parts > 0 && *end; parts--)
            end += 1 + strcspn(end + 1, "/");
        strings_adopt(&cut, format("%.*s", (int)(end - name), name));
        if (slashes(pattern) == 0 && *end)
            strings_adopt(&cut, format("%.*s", (int)strcspn(end + 1, "/"), end + 1));
    }
    return cut;
}

static bool check_pattern(const struct strings *names, const char *pattern, struct error *error) {
    for (size_t i = 0; i < names->count; i++)
        if (pattern_matches(pattern, names->items[i]))
            return true;
    struct strings cut = candidates(names, pattern);
    const char *nearest = strings_nearest(&cut, pattern), *whole = "";
    char *inner = format("/%s/", nearest ? nearest : "");
    int family_length = 0;
    for (size_t i = 0; i < names->count && !family_length; i++) {
        const char *at = strstr(whole = names->items[i], inner);
        family_length = at ? (int)(at - whole) + 1 : 0;
    }
    fail(error, "no test matches '%s'; the nearest name is %.*s%s ('clgauge list' shows all)", pattern,
         family_length, whole, nearest ? nearest : "");
    free(inner);
    strings_free(&cut);
    return false;
}

bool families_list(const struct request *request, struct strings *names, struct error *error) {
    struct strings all = {0};
    for (size_t i = 0; i < family_count; i++)
        families[i]->list(&all);
    bool ok = true;
    for (size_t i = 0; ok && i < request->patterns.count; i++)
        ok = check_pattern(&all, request->patterns.items[i], error);
    for (size_t i = 0; ok && i < request->excludes.count; i++)
        ok = check_pattern(&all, request->excludes.items[i], error);
    for (size_t i = 0; ok && i < all.count; i++)
        if (request_selects(request, all.items[i]))
            strings_add(names, all.items[i]);
    strings_free(&all);
    return ok && (names->count > 0 || fail(error, "--exclude leaves no test"));
}

void families_plan(const struct request *request, const struct device *device, struct plan *plan) {
    for (size_t i = 0; i < family_count; i++)
        families[i]->plan(request, device, plan);
}
