/* Which work-items form a sub-group is the device's choice. This reads the choice, and judges it by the API
 * specification (Mapping Work-items Onto an ND-range) and that of OpenCL C (Work-Item Functions). */
#include "suite/collective/collective.h"

static struct place_fault fault_of(const char *function, size_t item, uint32_t got, char *want) {
    return (struct place_fault){format("%u", got), want, item, function};
}

/* `sizes` are the sub-groups' numbers of work-items, and `firsts` the sums of those before. */
static struct place_fault seat(const struct place *places, uint32_t items, const uint32_t *sizes,
                               const uint32_t *firsts, uint32_t *members) {
    memset(members, 0xff, items * sizeof *members);
    for (uint32_t i = 0; i < items; i++) {
        const struct place *place = &places[i];
        const uint32_t size = sizes[place->sub_group], first = firsts[place->sub_group];
        if (place->size != size)
            return fault_of("get_sub_group_size", i, place->size, format("%u", size));
        if (place->lane >= size || members[first + place->lane] != UINT32_MAX)
            return fault_of("get_sub_group_local_id", i, place->lane,
                            format("one of its own below %u", size));
        if (place->most < size)
            return fault_of("get_max_sub_group_size", i, place->most, format("at least %u", size));
        members[first + place->lane] = i;
    }
    return (struct place_fault){0};
}

struct place_fault find_teams(const struct place *places, uint32_t items, uint32_t *members,
                              uint32_t *starts) {
    for (uint32_t i = 0; i < items; i++)
        if (places[i].sub_group >= items)
            return fault_of("get_sub_group_id", i, places[i].sub_group, format("less than %u", items));
    uint32_t *sizes = allocate(2 * (size_t)items, sizeof *sizes), *firsts = sizes + items;
    for (uint32_t i = 0; i < items; i++)
        sizes[places[i].sub_group]++;
    for (uint32_t s = 1; s < items; s++)
        firsts[s] = firsts[s - 1] + sizes[s - 1];
    for (uint32_t i = 0; i < items; i++)
        starts[i] = firsts[places[i].sub_group];
    const struct place_fault fault = seat(places, items, sizes, firsts, members);
    free(sizes);
    return fault;
}

struct place_fault judge_places(const struct place *places, uint32_t items, struct place first,
                                uint32_t required) {
    uint32_t count = 0, full = 0;
    for (uint32_t i = 0; i < items; i++) {
        count += places[i].lane == 0;
        full = places[i].sub_group == 0 ? places[i].size : full;
    }
    full = required ? (uint32_t)smaller(required, items) : full;
    for (uint32_t i = 0; i < items; i++) {
        const struct place *place = &places[i];
        if (place->count != count)
            return fault_of("get_num_sub_groups", i, place->count, format("%u", count));
        if (place->enqueued_count != count)
            return fault_of("get_enqueued_num_sub_groups", i, place->enqueued_count, format("%u", count));
        if (place->sub_group >= count)
            return fault_of("get_sub_group_id", i, place->sub_group, format("less than %u", count));
        if (place->most != first.most)
            return fault_of("get_max_sub_group_size", i, place->most, format("%u, as elsewhere", first.most));
        if (place->size > full || (place->size < full && place->sub_group + 1 < count))
            return fault_of("get_sub_group_size", i, place->size,
                            format("%u, or less in the last sub-group", full));
    }
    return (struct place_fault){0};
}
