#include "reports/faults/known.h"

#include <string.h>

#include "harness/base/embed.h"

EMBED(known_faults, ".incbin \"reports/faults/known.tsv\"\n");

static bool has_word(const char *words, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* An id is its key, and may go on with where the fault strikes. */
static bool has_key(const char *id, const char *key) {
    const char *rest = starts_with(id, key) ? id + strlen(key) : NULL;
    return rest && (!*rest || starts_with(rest, "-scalars") || starts_with(rest, "-vectors") ||
                    starts_with(rest, "-flags"));
}

static bool is_the_same(char *const *known, const struct sighting_group *group, const struct strings *tests) {
    if (!has_key(known[KNOWN_ID], group->key))
        return false;
    for (int place = 0; place < PLACE_COUNT; place++)
        if ((group->strikes >> place & 1) && has_word(known[KNOWN_SPARES], place_names[place]))
            return false;
    /* Nor is it the same if this one needs flags and that one does not. */
    if ((group->spares & WITHOUT_FLAGS) && !has_word(known[KNOWN_SPARES], "no-flags"))
        return false;
    for (size_t i = 0; i < tests->count; i++)
        if (has_word(known[KNOWN_TESTS], tests->items[i]))
            return true;
    return false;
}

struct strings drivers_known_for(const struct sighting_group *group, const struct strings *tests) {
    struct strings drivers = {0}, lines = strings_split(known_faults, "\n");
    for (size_t i = 1; i < lines.count; i++) {
        if (!strstr(lines.items[i], group->key))
            continue;
        struct strings columns = strings_split(lines.items[i], "\t");
        if (columns.count == KNOWN_COLUMNS && is_the_same(columns.items, group, tests))
            strings_add_new(&drivers, columns.items[KNOWN_DRIVER]);
        strings_free(&columns);
    }
    strings_free(&lines);
    return drivers;
}
