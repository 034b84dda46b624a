/* Which work-items form a sub-group is the device's choice. This reads the choice, and judges it by the API
 * specification (Mapping Work-items Onto an ND-range) and that of OpenCL C (Work-Item Functions). */
#include "suite/collective/collective.h"

const char *function_of_field(const struct place *places, const uint32_t *field) {
    static const char *const functions[] = {"get_sub_group_id",   "get_sub_group_local_id",
                                            "get_sub_group_size", "get_max_sub_group_size",
                                            "get_num_sub_groups", "get_enqueued_num_sub_groups"};
    return functions[(size_t)((const char *)field - (const char *)places) / sizeof *field %
                     COUNT_OF(functions)];
}

/* `sizes` are the sub-groups' numbers of work-items, and `firsts` the sums of those before. */
static struct place_fault seat(const struct place *places, uint32_t items, const uint32_t *sizes,
                               const uint32_t *firsts, uint32_t *members) {
    memset(members, 0xff, items * sizeof *members);
    for (uint32_t i = 0; i < items; i++) {
        const struct place *place = &places[i];
        const uint32_t size = sizes[place->sub_group], first = firsts[place->sub_group];
        if (place->size != size)
            return (struct place_fault){&place->size, size, size};
        if (place->lane >= size || members[first + place->lane] != UINT32_MAX)
            return (struct place_fault){&place->lane, 0, size - 1};
        if (place->most < size)
            return (struct place_fault){&place->most, size, UINT32_MAX};
        members[first + place->lane] = i;
    }
    return (struct place_fault){0};
}

struct place_fault find_teams(const struct place *places, uint32_t items, uint32_t *members,
                              uint32_t *starts) {
    for (uint32_t i = 0; i < items; i++)
        if (places[i].sub_group >= items)
            return (struct place_fault){&places[i].sub_group, 0, items - 1};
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
            return (struct place_fault){&place->count, count, count};
        if (place->enqueued_count != count)
            return (struct place_fault){&place->enqueued_count, count, count};
        if (place->sub_group >= count)
            return (struct place_fault){&place->sub_group, 0, count - 1};
        if (place->most != first.most)
            return (struct place_fault){&place->most, first.most, first.most};
        if (place->size > full || (place->size < full && place->sub_group + 1 < count))
            return (struct place_fault){&place->size, place->sub_group + 1 < count ? full : 1, full};
    }
    return (struct place_fault){0};
}
