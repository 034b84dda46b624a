#include "reports/faults/faults.h"

#include <string.h>

#include "reports/faults/known.h"
#include "reports/faults/wording.h"

const char *rank_words(int rank) {
    static const char *const words[] = {
        [RANK_ORDINARY] = "wrong or no results for ordinary inputs",
        [RANK_EXTREME] = "wrong for huge or tiny values",
        [RANK_SPECIAL] = "wrong for NaN, infinity or zero",
        [RANK_INEXACT] = "a little over the limit",
        [RANK_FORMAL] = "the sign of a zero, or a claim",
    };
    return rank >= RANK_ORDINARY && rank <= RANK_FORMAL ? words[rank] : "";
}

struct ranked_group {
    const struct sighting_group *group;
    enum fault_rank rank;
};

static int by_rank(const void *first, const void *second) {
    const struct ranked_group *a = first, *b = second;
    const int orders[] = {(int)a->rank - (int)b->rank,
                          (int)(b->group->strikes & WITHOUT_FLAGS) - (int)(a->group->strikes & WITHOUT_FLAGS),
                          (int)b->group->example->effect - (int)a->group->example->effect};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(a->group->id, b->group->id);
}

/* Faults come gravest first, so the first id that a cell gets is its `fault`. */
static void claim_cells(struct fault *fault, const struct sighting_group *group) {
    const char *last = "";
    for (size_t i = 0; i < group->count; i++) {
        struct record *cell = group->sightings[i]->cell;
        if (record_shows(cell, fault))
            continue;
        if (*cell->fault)
            strings_add(&cell->other_faults, fault->id);
        else
            cell->fault = duplicate(fault->id);
        if (strcmp(last, cell->test) != 0)
            strings_add_new(&fault->tests, last = cell->test);
        fault->cells++;
    }
    strings_sort(&fault->tests);
}

static void set_example(struct fault_example *example, const struct cell_sighting *sighting) {
    const struct record *cell = sighting->cell;
    example->test = duplicate(cell->test);
    example->variant = duplicate(cell->variant);
    example->flags = duplicate(cell->flags);
    example->width = cell->width;
    example->text = example_of(sighting);
    for (size_t k = 0; k < sighting->example.args.count; k++)
        strings_add(&example->args, sighting->example.args.items[k]);
    example->got = duplicate(sighting->example.got);
    example->want = duplicate(sighting->example.want);
    example->result = sighting->example.result;
}

static void add_fault(struct results *results, struct ranked_group ranked, struct records records) {
    const struct sighting_group *group = ranked.group;
    struct fault *fault = form_append(&fault_form, &results->head.faults);
    fault->id = duplicate(group->id);
    fault->device = group->example->cell->device;
    fault->rank = ranked.rank;
    fault->title = title_of(group);
    fault->rule = rule_of(group);
    fault->scope = scope_of(group);
    replace_text(&fault->cure, cure_of(group, records));
    set_example(&fault->example, group->example);
    for (int place = 0; place < PLACE_COUNT; place++)
        if (group->spares >> place & 1)
            strings_add(&fault->spares, place_names[place]);
    claim_cells(fault, group);
    if (!is_users(group->example))
        fault->known_on = drivers_known_for(group, &fault->tests);
}

static void add_device(struct results *results, struct records records) {
    size_t sighting_count, count;
    struct cell_sighting *sightings = sightings_of(records, &sighting_count);
    struct sighting_group *groups = groups_of(records, sightings, sighting_count, &count);
    struct ranked_group *ranked = allocate(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        ranked[i] = (struct ranked_group){&groups[i], RANK_FORMAL};
        for (size_t s = 0; s < groups[i].count; s++)
            ranked[i].rank =
                (enum fault_rank)smaller(ranked[i].rank, rank_of_sighting(groups[i].sightings[s]));
    }
    qsort(ranked, count, sizeof *ranked, by_rank);
    for (size_t i = 0; i < count; i++)
        add_fault(results, ranked[i], records);
    free(ranked);
    groups_free(groups, count);
    sightings_free(sightings, sighting_count);
}

void faults_derive(struct results *results) {
    struct results_head *head = &results->head;
    form_free(LIST_OF(&fault_form), &head->faults);
    for (size_t i = 0; i < results->count; i++) {
        replace_text(&results->records[i].fault, NULL);
        strings_free(&results->records[i].other_faults);
    }
    for (size_t d = 0; d < head->device_count; d++)
        add_device(results, results_of_device(results, head->devices[d].id));
    /* By rank over all devices; within a rank the order stays. */
    for (size_t i = 1; i < head->fault_count; i++) {
        const struct fault moved = head->faults[i];
        size_t place = i;
        for (; place > 0 && head->faults[place - 1].rank > moved.rank; place--)
            head->faults[place] = head->faults[place - 1];
        head->faults[place] = moved;
    }
}

const struct fault *fault_find(const struct results *results, int device, const char *id) {
    for (size_t i = 0; i < results->head.fault_count; i++)
        if (results->head.faults[i].device == device && strcmp(results->head.faults[i].id, id) == 0)
            return &results->head.faults[i];
    return NULL;
}

bool member_next_fault(const struct member *member, const struct fault **fault) {
    const struct results_head *head = &member->source->results.head;
    size_t place = *fault ? (size_t)(*fault - head->faults) + 1 : 0;
    while (place < head->fault_count && head->faults[place].device != member->device->id)
        place++;
    *fault = place < head->fault_count ? &head->faults[place] : NULL;
    return *fault;
}

bool record_shows(const struct record *record, const struct fault *fault) {
    return record->device == fault->device &&
           (strcmp(record->fault, fault->id) == 0 || strings_contain(&record->other_faults, fault->id));
}

const struct record *fault_example(const struct results *results, const struct fault *fault) {
    const struct fault_example *example = &fault->example;
    struct record key = record_blank();
    record_set_key(&key, example->test, example->variant, fault->device, example->flags, example->width);
    const struct record *record = records_find(results_of_device(results, fault->device), &key);
    record_free(&key);
    return record;
}

struct record fault_evidence(const struct results *results, const struct fault *fault) {
    const struct fault_example *example = &fault->example;
    struct record record = record_copy(fault_example(results, fault));
    if (!record.other_faults.count || !record.symptom_count || !record.worst)
        return record;
    char *own = strings_join(&record.worst->args, " "), *sought = strings_join(&example->args, " ");
    if (strcmp(own, sought) != 0) {
        struct worst *worst = record_set_worst_words(&record, example->got, example->want, NULL);
        worst->result = example->result;
        for (size_t k = 0; k < example->args.count; k++)
            strings_add(&worst->args, example->args.items[k]);
    }
    free(own);
    free(sought);
    return record;
}

struct results faults_of_test(struct records test) {
    struct results own = results_blank();
    for (size_t i = 0; i < test.count; i++) {
        struct record record = record_copy(&test.items[i]);
        replace_text(&record.fault, NULL);
        strings_free(&record.other_faults);
        results_append(&own, record);
    }
    results_sort(&own);
    add_device(&own, (struct records){own.records, own.count});
    return own;
}

enum mark fault_mark(const struct results *results, const struct fault *fault) {
    bool has[MARK_COUNT] = {false};
    for (size_t i = 0; i < results->count; i++)
        has[results->records[i].mark] |= record_shows(&results->records[i], fault);
    if (has[MARK_NEW] || has[MARK_WORSE])
        return has[MARK_WORSE] || has[MARK_KNOWN] ? MARK_WORSE : MARK_NEW;
    return has[MARK_NONE] ? MARK_NONE : has[MARK_KNOWN] ? MARK_KNOWN : MARK_FLAKY;
}

bool is_of_case(const struct fault *fault) {
    return starts_with(fault->example.test, "case/");
}

bool is_the_kernels(const struct results *results, const struct fault *fault) {
    const struct record *record = is_of_case(fault) ? fault_example(results, fault) : NULL;
    return record && ((record->causes & (KERNEL_FAULTS | CAUSE_BIT(CAUSE_RELAXED_MATH))) ||
                      record->conclusion == CONCLUSION_KERNEL);
}

/* Of the suite's faults it counts the grave ones. Those of a user's kernel need not be the device's at all,
 * so of them it counts those that are known not to be. */
char *member_verdict(const struct member *member) {
    const size_t ran = member->count - member->verdicts[VERDICT_SKIP];
    size_t faults = 0, marked = 0;
    bool of_cases = false;
    for (const struct fault *fault = NULL; member_next_fault(member, &fault); faults++) {
        of_cases |= is_of_case(fault);
        marked += is_of_case(fault) ? is_the_kernels(&member->source->results, fault)
                                    : fault->rank == RANK_ORDINARY;
    }
    if (ran == 0)
        return duplicate("no cell ran");
    struct text verdict = {0};
    if (faults == 0)
        text_add(&verdict, "no fault in");
    else if (faults == 1)
        text_add(&verdict, "1 %s,",
                 !marked    ? "fault"
                 : of_cases ? "fault of the kernel itself"
                            : "grave fault");
    else if (marked)
        text_add(&verdict, "%zu faults, %zu of them %s,", faults, marked,
                 of_cases ? "in the kernel itself" : "grave");
    else
        text_add(&verdict, "%zu faults,%s", faults, of_cases ? "" : " none of them grave,");
    if (faults)
        text_add(&verdict, " in %zu of", member->failures);
    text_add(&verdict, " %zu cell%s", ran, ran == 1 ? "" : "s");
    return text_take(&verdict);
}
