/* Three steps. The sightings of one key in one test are a strand. Strands of one key are a group, unless one
 * strikes where another was seen not to. Groups that fail alike in a large part of what ran are one. */
#include "reports/faults/grouping.h"

#include <string.h>

#include "harness/base/flags.h"

enum {
    BY_CHANCE = 8, /* with fewer failing inputs than this, another width may pass by luck */
    MANY_KINS = 10,
    FEW_KINS = 4, /* are enough if they are half of those that ran; one less with a telling condition */
};

const char *const place_names[PLACE_COUNT] = {"scalars", "vectors", "no-flags"};

struct records records_beside(struct records records, const struct record *record) {
    size_t first = (size_t)(record - records.items), end = first;
    while (first > 0 && strcmp(records.items[first - 1].test, record->test) == 0)
        first--;
    while (end < records.count && strcmp(records.items[end].test, record->test) == 0)
        end++;
    return (struct records){records.items + first, end - first};
}

const struct record *under_flags(struct records records, const struct record *record, const char *flags_key) {
    const struct records test = records_beside(records, record);
    for (const struct record *other = test.items; other < test.items + test.count; other++)
        if (other->width == record->width && other->verdict != VERDICT_SKIP &&
            strcmp(other->flags_key, flags_key) == 0 && strcmp(other->variant, record->variant) == 0)
            return other;
    return NULL;
}

static int flag_weight(const struct record *record) {
    return *record->flags ? 1 + __builtin_popcount(flags_in_force(record->flags)) : 0;
}

/* Negative if `a` makes the better example: the cell's own failure, the plainest cell, the gravest effect. */
static int compare_examples(const struct cell_sighting *a, const struct cell_sighting *b) {
    const struct record *x = a->cell, *y = b->cell;
    const int orders[] = {(*y->shrunk != 0) - (*x->shrunk != 0),
                          (a->record != x) - (b->record != y),
                          is_regression(y->mark) - is_regression(x->mark),
                          x->only_packed - y->only_packed,
                          a->absorbed - b->absorbed,
                          flag_weight(x) - flag_weight(y),
                          (int)b->effect - (int)a->effect,
                          (a->test != a->record->test) - (b->test != b->record->test),
                          a->effect == EFFECT_INEXACT ? (a->example.limit_used < b->example.limit_used) -
                                                            (a->example.limit_used > b->example.limit_used)
                                                      : 0,
                          a->place_in_kin - b->place_in_kin,
                          (type_of_test(a->test) != F32) - (type_of_test(b->test) != F32),
                          (*x->variant != 0) - (*y->variant != 0),
                          x->width - y->width,
                          strcmp(x->test, y->test),
                          strverscmp(x->variant, y->variant)};
    size_t i = 0;
    while (i + 1 < COUNT_OF(orders) && orders[i] == 0)
        i++;
    return orders[i];
}

static void add_to(struct sighting_group *group, const struct cell_sighting *sighting) {
    APPEND(group->sightings, group->count, sighting);
    if (!group->example || compare_examples(sighting, group->example) < 0)
        group->example = sighting;
}

/* Empties `from`. */
static void join(struct sighting_group *into, struct sighting_group *from) {
    for (size_t i = 0; i < from->count; i++)
        add_to(into, from->sightings[i]);
    into->strikes |= from->strikes;
    into->spares = (into->spares | from->spares) & ~into->strikes;
    free(from->sightings);
    free(from->key);
    *from = (struct sighting_group){0};
}

static unsigned width_place(const struct record *record) {
    return record->width > 1 ? IN_VECTORS : IN_SCALARS;
}

/* Whether the record would show any failure that it has: a list of symptoms is complete, a worst input not.
 */
static bool hides_nothing(const struct record *record) {
    return record && (record->verdict == VERDICT_PASS || record->symptom_count);
}

static void find_places(struct sighting_group *strand, struct records records) {
    const struct record *example = strand->example->cell;
    uint64_t most = 0;
    for (size_t i = 0; i < strand->count; i++) {
        const struct cell_sighting *sighting = strand->sightings[i];
        strand->strikes |= width_place(sighting->cell) | (*sighting->cell->flags ? 0 : WITHOUT_FLAGS);
        most = larger(most, sighting->effect == EFFECT_INEXACT ? sighting->example.count : BY_CHANCE);
    }
    /* A folding test tries a handful of inputs, and other ones at each width. */
    if (*example->operation) {
        strand->strikes &= *example->flags ? 0 : WITHOUT_FLAGS;
        most = 0;
    }
    most = is_search(example) ? 0 : most; /* the samples of other widths pass for want of its inputs */
    const struct records test = records_beside(records, example);
    for (const struct record *other = test.items; other < test.items + test.count; other++)
        if (most >= BY_CHANCE && hides_nothing(other) && strcmp(other->flags_key, example->flags_key) == 0)
            strand->spares |= width_place(other);
    strand->spares |= hides_nothing(under_flags(records, example, "")) ? WITHOUT_FLAGS : 0;
    strand->spares &= ~strand->strikes;
}

static char *key_of_strand(const struct sighting_group *strand) {
    const struct cell_sighting *example = strand->example;
    if (example->family->of_vectors && (strand->spares & IN_SCALARS) && !gives_no_result(example->effect))
        return duplicate(example->family->of_vectors);
    /* A flag that stops a function's kernel from building or running does so through the compiler. */
    if (!gives_no_result(example->effect) || !example->family->of_operands ||
        (strand->strikes & WITHOUT_FLAGS))
        return duplicate(example->key);
    char *label = flags_label(example->cell->flags, false);
    char *key = id_of(
        format("%s-%s", label ? label : example->cell->flags, symptom_word(example->effect, CLASS_ORDINARY)));
    free(label);
    return key;
}

static bool are_apart(const struct sighting_group *a, const struct sighting_group *b) {
    const struct record *x = a->example->record, *y = b->example->record;
    if (*x->signature) /* each generated kernel has flags of its own */
        return false;
    if (a->example->effect == EFFECT_FINDING && x->location_count && y->location_count)
        return x->locations->line != y->locations->line ||
               strcmp(x->locations->file, y->locations->file) != 0;
    return (a->strikes & b->spares) || (b->strikes & a->spares);
}

static void place_strand(struct sighting_group **groups, size_t *count, struct sighting_group *strand) {
    for (struct sighting_group *group = *groups; group && group < *groups + *count; group++) {
        if (strcmp(group->key, strand->key) == 0 && !are_apart(group, strand)) {
            join(group, strand);
            return;
        }
    }
    APPEND(*groups, *count, *strand);
}

/* Folding tests come last, since they tell least about where a fault strikes. */
static int by_strand(const void *first, const void *second) {
    const struct cell_sighting *a = *(const struct cell_sighting *const *)first,
                               *b = *(const struct cell_sighting *const *)second;
    int order = (*a->record->operation != 0) - (*b->record->operation != 0);
    order = order ? order : strcmp(a->key, b->key);
    order = order ? order : strcmp(a->record->test, b->record->test);
    return order ? order : (a > b) - (a < b);
}

static struct sighting_group *groups_by_key(struct records records, const struct cell_sighting *sightings,
                                            size_t sighting_count, size_t *count) {
    const struct cell_sighting **sorted = allocate(sighting_count, sizeof(const struct cell_sighting *));
    for (size_t i = 0; i < sighting_count; i++)
        sorted[i] = &sightings[i];
    qsort(sorted, sighting_count, sizeof(const struct cell_sighting *), by_strand);
    struct sighting_group *groups = NULL;
    for (size_t first = 0, end = 0; first < sighting_count; first = end) {
        struct sighting_group strand = {0};
        do
            add_to(&strand, sorted[end++]);
        while (end < sighting_count && strcmp(sorted[end]->key, sorted[first]->key) == 0 &&
               strcmp(sorted[end]->record->test, sorted[first]->record->test) == 0);
        find_places(&strand, records);
        strand.key = key_of_strand(&strand);
        place_strand(&groups, count, &strand);
    }
    free(sorted);
    return groups;
}

static const char *symptom_of(const struct sighting_group *group) {
    return symptom_word(group->example->effect, group->example->input_class);
}

static bool fail_alike(const struct sighting_group *a, const struct sighting_group *b) {
    if (!a->count || !b->count || is_users(a->example) || is_users(b->example) || is_of_packing(b->example) ||
        *b->example->record->signature)
        return false;
    const bool comparable = gives_no_result(a->example->effect) ||
                            (a->example->family->of_operands ? b->example->family->of_operands
                                                             : a->example->family == b->example->family);
    return comparable && strcmp(symptom_of(a), symptom_of(b)) == 0 && !are_apart(a, b);
}

/* How many kins ran in these families. */
static size_t kins_that_ran(struct records records, const struct strings *families) {
    struct strings kins = {0};
    const char *last = "";
    for (const struct record *record = records.items; record < records.items + records.count; record++) {
        if (record->verdict == VERDICT_SKIP || strcmp(record->test, last) == 0)
            continue;
        last = record->test;
        if (!strings_contain(families, family_words_of(last)->prefix))
            continue;
        char *subject = subject_of(last), *kin = kin_id(subject);
        strings_add_new(&kins, kin);
        free(kin);
        free(subject);
    }
    const size_t count = kins.count;
    strings_free(&kins);
    return count;
}

/* Each function has code of its own for NaN, infinity and zero, so a few that get them wrong prove nothing.
 */
static bool is_broad(const struct sighting_group *model, size_t alike, const struct strings *families,
                     struct records records) {
    const struct cell_sighting *example = model->example;
    const bool of_edge_case = example->effect <= EFFECT_ZERO_SIGN || example->input_class == CLASS_ZERO ||
                              example->input_class >= CLASS_INFINITE;
    if (example->family->unrelated && example->effect <= EFFECT_WRONG)
        return false;
    const bool telling = model->spares || example->effect > EFFECT_WRONG;
    return alike >= MANY_KINS ||
           (!of_edge_case && alike + telling >= FEW_KINS && 2 * alike >= kins_that_ran(records, families));
}

static void join_broad(struct sighting_group *groups, size_t count, size_t first, struct records records) {
    const struct sighting_group model = groups[first];
    struct strings families = {0}, keys = {0};
    for (size_t i = first; i < count; i++) {
        if (fail_alike(&model, &groups[i])) {
            strings_add_new(&families, groups[i].example->family->prefix);
            strings_add_new(&keys, groups[i].key);
        }
    }
    if (fail_alike(&model, &model) && is_broad(&model, keys.count, &families, records)) {
        for (size_t i = first + 1; i < count; i++)
            if (fail_alike(&model, &groups[i]))
                join(&groups[first], &groups[i]);
        const bool of_family = !model.example->family->of_operands && !gives_no_result(model.example->effect);
        free(groups[first].key);
        groups[first].key =
            id_of(format("many-%s%s", of_family ? model.example->family->prefix : "", symptom_of(&model)));
        groups[first].broad = true;
    }
    strings_free(&families);
    strings_free(&keys);
}

/* Of groups with one key, those that spare some place say so in their ids. */
static char *id_for(const struct sighting_group *groups, size_t count, size_t place, struct strings *taken) {
    const struct sighting_group *group = &groups[place];
    size_t namesakes = 0;
    for (size_t i = 0; i < count; i++)
        namesakes += strcmp(groups[i].key, group->key) == 0;
    const char *suffix = namesakes == 1                  ? ""
                         : group->spares & WITHOUT_FLAGS ? "-flags"
                         : group->spares & IN_SCALARS    ? "-vectors"
                         : group->spares & IN_VECTORS    ? "-scalars"
                                                         : "";
    char *id = format("%s%s", group->key, suffix);
    for (int number = 2; !strings_add_new(taken, id); number++) {
        free(id);
        id = format("%s%s-%d", group->key, suffix, number);
    }
    return id;
}

struct sighting_group *groups_of(struct records records, const struct cell_sighting *sightings,
                                 size_t sighting_count, size_t *count) {
    size_t found = 0;
    struct sighting_group *groups = groups_by_key(records, sightings, sighting_count, &found);
    *count = 0;
    for (size_t i = 0; i < found; i++) {
        join_broad(groups, found, i, records);
        if (groups[i].count)
            groups[(*count)++] = groups[i];
    }
    struct strings taken = {0};
    for (size_t i = 0; i < *count; i++)
        groups[i].id = id_for(groups, *count, i, &taken);
    strings_free(&taken);
    return groups;
}

void groups_free(struct sighting_group *groups, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(groups[i].key);
        free(groups[i].id);
        free(groups[i].sightings);
    }
    free(groups);
}
