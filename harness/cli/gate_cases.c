#include "harness/cli/gate_cases.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "reports/diff/pairing.h"

static struct strings sources_of(const struct results *results) {
    struct strings sources = {0};
    for (size_t i = 0; i < results->count; i++)
        if (*results->records[i].source && !strings_contain(&sources, results->records[i].source))
            strings_add(&sources, results->records[i].source);
    return sources;
}

static bool is_same_node(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? format("%.*s", (int)(slash + 1 - path), path) : duplicate(".");
}

/* Without . and .. */
static char *absolute(const char *path, const char *folder) {
    char *root = realpath(folder, NULL), *joined = format("%s/%s", *path == '/' || !root ? "" : root, path);
    struct strings names = strings_split(joined, "/");
    struct text plain = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], "..") == 0 && plain.length)
            plain.data[plain.length = (size_t)(strrchr(plain.data, '/') - plain.data)] = '\0';
        else if (strcmp(names.items[i], ".") != 0)
            text_add(&plain, "/%s", names.items[i]);
    }
    strings_free(&names);
    free(joined);
    free(root);
    return text_take(&plain);
}

/* What follows `folder` in an absolute path, which need not exist; NULL if it does not lead through there. */
static const char *part_below(const char *path, const char *folder) {
    for (size_t end = strlen(path) + 1; end-- > 0;) {
        if (path[end] && path[end] != '/')
            continue;
        char *start = format("%.*s", (int)larger(end, 1), path);
        const bool found = is_same_node(start, folder);
        free(start);
        if (found)
            return path + end + strspn(path + end, "/");
    }
    return NULL;
}

static bool is_within(const char *path, const struct strings *operands) {
    for (size_t i = 0; i < operands->count; i++)
        if (part_below(path, operands->items[i]))
            return true;
    return false;
}

char *case_spelling(const char *source, const char *baseline_path) {
    char *path = absolute(source, "."), *folder = folder_of(baseline_path);
    const char *part = part_below(path, folder);
    part = part ? part : part_below(path, ".");
    char *spelling = duplicate(part ? part : source);
    free(path);
    free(folder);
    return spelling;
}

/* A case file as the baseline names it. */
struct known_case {
    const char *source;
    char *places[2];   /* absolute: from the baseline's folder, and from the working directory */
    const char *found; /* the first of those that exists, or NULL */
};

/* Whether `known` may be the checked file at `path`, and not just another of its name. An absolute path may
 * be of another copy of the project. */
static bool may_be(const struct known_case *known, const char *path) {
    const char *here = part_below(path, ".");
    if (!known->found || is_same_node(known->found, path))
        return true;
    return *known->source == '/' && !part_below(known->source, ".") && here && strchr(here, '/') &&
           ends_with(known->source, here);
}

/* Adds how the baseline spells the operand that holds a checked file: "k/" from k/sum.cl, for `cd k; check .`
 */
static void add_former_place(struct strings *places, const struct known_case *cases, size_t count,
                             const char *path, const struct strings *operands) {
    const struct known_case *best = NULL;
    size_t most = 0;
    for (const struct known_case *known = cases; known < cases + count; known++) {
        size_t likeness = path_likeness(known->source, path);
        likeness = !likeness || !may_be(known, path)                  ? 0
                   : known->found && is_same_node(known->found, path) ? SIZE_MAX
                                                                      : likeness;
        best = likeness > most ? known : best;
        most = larger(most, likeness);
    }
    for (size_t i = 0; best && i < operands->count; i++) {
        const char *part = part_below(path, operands->items[i]);
        if (part)
            strings_adopt(places,
                          ends_with(best->source, part)
                              ? format("%.*s", (int)(strlen(best->source) - strlen(part)), best->source)
                              : duplicate(best->source));
    }
}

static bool was_in(const struct known_case *known, const struct strings *places) {
    for (size_t i = 0; i < places->count; i++) {
        const char *place = places->items[i], *rest = known->source + strlen(place);
        if (starts_with(known->source, place) && (!known->found || *place == '/') &&
            (!*rest || ((!*place || ends_with(place, "/")) && *rest != '/' && !starts_with(rest, "../"))))
            return true;
    }
    return false;
}

struct strings cases_asked_for(const struct results *baseline, const char *baseline_path,
                               const struct results *run, const struct strings *operands) {
    struct strings sources = sources_of(baseline), checked = sources_of(run), places = {0}, asked = {0};
    struct known_case *cases = allocate(sources.count, sizeof *cases);
    char *folder = folder_of(baseline_path);
    for (size_t i = 0; i < sources.count; i++) {
        cases[i] = (struct known_case){sources.items[i], .places = {absolute(sources.items[i], folder),
                                                                    absolute(sources.items[i], ".")}};
        for (size_t p = 2; p-- > 0;)
            cases[i].found = access(cases[i].places[p], F_OK) == 0 ? cases[i].places[p] : cases[i].found;
    }
    for (size_t i = 0; i < checked.count; i++) {
        char *path = absolute(checked.items[i], ".");
        add_former_place(&places, cases, sources.count, path, operands);
        strings_adopt(&asked, case_spelling(path, baseline_path));
        free(path);
    }
    for (struct known_case *known = cases; known < cases + sources.count; known++) {
        if (was_in(known, &places) ||
            (known->found ? is_within(known->found, operands)
                          : is_within(known->places[0], operands) || is_within(known->places[1], operands)))
            strings_add(&asked, known->source);
        free(known->places[0]);
        free(known->places[1]);
    }
    free(cases);
    free(folder);
    strings_free(&sources);
    strings_free(&checked);
    strings_free(&places);
    return asked;
}
