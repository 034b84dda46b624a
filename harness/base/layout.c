#include "harness/base/layout.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

void layout_add_field(struct layout *layout, struct layout_field field) {
    field.name = duplicate(field.name);
    APPEND(layout->fields, layout->field_count, field);
}

/* One that holds the values of all slots. */
static enum type common_type(const struct layout *layout) {
    bool mixed = false, has_floats = false;
    for (size_t s = 0; s < layout->slot_count; s++) {
        mixed |= layout->slots[s].type != layout->slots[0].type;
        has_floats |= type_info[layout->slots[s].type].is_float;
    }
    return has_floats && mixed ? F64 : mixed || !layout->slot_count ? I64 : layout->slots[0].type;
}

/* `taken` is by byte. Where an earlier member of a union has a part of the scalar, the rest are bytes. */
static void add_scalar(struct layout *layout, struct layout_slot slot, bool *taken) {
    const size_t start = slot.offset, size = (size_t)type_info[slot.type].size;
    const bool overlaps = memchr(taken + start, true, size) != NULL;
    layout->has_union |= overlaps;
    if (!overlaps)
        APPEND(layout->slots, layout->slot_count, slot);
    for (slot.type = U8; slot.offset < start + size; taken[slot.offset++] = true)
        if (overlaps && !taken[slot.offset])
            APPEND(layout->slots, layout->slot_count, slot);
}

static void halve_long_integers(struct layout *layout) {
    struct layout_slot *whole = layout->slots;
    const size_t count = layout->slot_count;
    layout->slots = NULL;
    layout->slot_count = 0;
    for (size_t s = 0; s < count; s++) {
        struct layout_slot slot = whole[s];
        slot.bits = slot.type == I64 || slot.type == U64 ? 32 : 0;
        for (; slot.shift <= slot.bits; slot.shift += 32)
            APPEND(layout->slots, layout->slot_count, slot);
    }
    free(whole);
}

void layout_add_slots(struct layout *layout) {
    size_t end = 0;
    for (size_t f = 0; f < layout->field_count; f++)
        end = larger(end, layout->fields[f].offset + field_bytes(&layout->fields[f]));
    bool *taken = allocate(end, sizeof *taken);
    for (size_t f = 0; f < layout->field_count; f++) {
        const struct layout_field *field = &layout->fields[f];
        const size_t width = (size_t)field->width, size = (size_t)type_info[field->type].size;
        for (size_t lane = 0; lane < field->length * width; lane++) {
            const size_t offset =
                field->offset + (lane / width * vector_room(field->width) + lane % width) * size;
            add_scalar(layout, (struct layout_slot){field->type, offset, .field = f, .lane = lane}, taken);
        }
    }
    free(taken);
    layout->type = common_type(layout);
    if (layout->type == F64)
        halve_long_integers(layout);
}

struct layout layout_copy(const struct layout *layout) {
    struct layout copy = {.size = layout->size, .type = layout->type, .has_union = layout->has_union};
    for (size_t f = 0; f < layout->field_count; f++)
        layout_add_field(&copy, layout->fields[f]);
    for (size_t s = 0; s < layout->slot_count; s++)
        APPEND(copy.slots, copy.slot_count, layout->slots[s]);
    return copy;
}

bool layouts_equal(const struct layout *a, const struct layout *b) {
    bool equal = a->size == b->size && a->field_count == b->field_count;
    for (size_t f = 0; equal && f < a->field_count; f++) {
        const struct layout_field *x = &a->fields[f], *y = &b->fields[f];
        equal = strcmp(x->name, y->name) == 0 && x->type == y->type && x->width == y->width &&
                x->length == y->length && x->offset == y->offset;
    }
    return equal;
}

void layout_free(struct layout *layout) {
    for (size_t f = 0; f < layout->field_count; f++)
        free(layout->fields[f].name);
    free(layout->fields);
    free(layout->slots);
    *layout = (struct layout){0};
}

size_t layout_scalar_count(const struct layout *layout) {
    size_t count = 0;
    for (size_t s = 0; s < layout->slot_count; s++)
        count += layout->slots[s].shift == 0;
    return count;
}

/* A NaN keeps its bits, since they may be a poison, or another member of a union. */
static uint64_t converted(enum type from, enum type to, uint64_t bits) {
    if (from == to)
        return bits;
    const real value = value_of(from, bits);
    const struct type_info *old = &type_info[from], *new = &type_info[to];
    if (!new->is_float)
        return value < 0 ? (uint64_t)llrintl(value) : old->is_float ? (uint64_t)rintl(value) : bits;
    if (!isnan(value))
        return bits_of(to, round_to(to, value, TO_NEAREST));
    const uint64_t payload = bits << (65 - old->precision) >> (65 - new->precision);
    return bits_of(to, bits >> (8 * old->size - 1) ? -INFINITY : INFINITY) |
           (payload ? payload : bits_of(to, NAN));
}

uint64_t layout_value(const struct layout *layout, const struct layout_slot *slot, uint64_t scalar) {
    if (slot->bits)
        return converted(U32, layout->type, scalar >> slot->shift & ((UINT64_C(1) << slot->bits) - 1));
    return converted(slot->type, layout->type, scalar);
}

uint64_t layout_scalar(const struct layout *layout, const struct layout_slot *slot, uint64_t value) {
    const int bits = slot->bits ? slot->bits : 8 * type_info[slot->type].size;
    return (converted(layout->type, slot->type, value) & UINT64_MAX >> (64 - bits)) << slot->shift;
}

/* In a packed struct a scalar may lie anywhere. */
static uint64_t load_unaligned(enum type type, const char *place) {
    uint64_t scalar = 0;
    return load_bits(type, memcpy(&scalar, place, (size_t)type_info[type].size), 0);
}

void *layout_pack(const struct layout *layout, const void *values, size_t length) {
    char *bytes = allocate(length, layout->size);
    for (size_t i = 0; i < length * layout->slot_count; i++) {
        const struct layout_slot *slot = layout_slot_at(layout, i);
        char *place = bytes + i / layout->slot_count * layout->size + slot->offset;
        uint64_t scalar = 0;
        store_bits(slot->type, &scalar, 0,
                   load_unaligned(slot->type, place) |
                       layout_scalar(layout, slot, load_bits(layout->type, values, i)));
        memcpy(place, &scalar, (size_t)type_info[slot->type].size);
    }
    return bytes;
}

void *layout_unpack(const struct layout *layout, const void *bytes, size_t length) {
    void *values = allocate(length * layout->slot_count, (size_t)type_info[layout->type].size);
    for (size_t i = 0; i < length * layout->slot_count; i++) {
        const struct layout_slot *slot = layout_slot_at(layout, i);
        const char *place = (const char *)bytes + i / layout->slot_count * layout->size + slot->offset;
        store_bits(layout->type, values, i, layout_value(layout, slot, load_unaligned(slot->type, place)));
    }
    return values;
}

char *layout_place(const struct layout *layout, size_t index) {
    const struct layout_slot *slot = layout_slot_at(layout, index);
    const struct layout_field *field = &layout->fields[slot->field];
    struct text place = {0};
    text_add(&place, "[%zu].%s", index / layout->slot_count, field->name);
    if (field->length > 1)
        text_add(&place, "[%zu]", slot->lane / (size_t)field->width);
    if (field->width > 1)
        text_add(&place, ".s%zx", slot->lane % (size_t)field->width);
    if (slot->shift)
        text_add(&place, " (its high half)");
    return text_take(&place);
}
