#include "suite/layout/shape.h"

#include <string.h>

#include "harness/base/memory.h"

static size_t member_count(const struct struct_shape *shape) {
    size_t count = 0;
    while (count < MOST_MEMBERS && (shape->members[count].width || shape->members[count].inner))
        count++;
    return count;
}

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* One element of a member. A vector is aligned to its size. */
static struct placed_shape place_element(const struct shape_member *member) {
    if (member->inner)
        return place_shape(member->inner);
    const size_t size = (size_t)type_info[member->type].size, room = size * vector_room(member->width);
    struct placed_shape placed = {.size = room, .alignment = room};
    for (int lane = 0; lane < member->width; lane++)
        APPEND(placed.scalars, placed.count,
               (struct shape_scalar){member->width > 1 ? format(".s%x", lane) : duplicate(""), member->type,
                                     lane * size, .starts_member = lane == 0});
    return placed;
}

static void add_element(struct placed_shape *placed, const struct placed_shape *element, const char *name,
                        size_t offset, bool overlaps) {
    for (size_t s = 0; s < element->count; s++) {
        struct shape_scalar scalar = element->scalars[s];
        scalar.name = format("%s%s%s", name, element->shape ? "." : "", scalar.name);
        scalar.member_length += (int)strlen(name) + (element->shape != NULL);
        scalar.offset += offset;
        scalar.overlaps |= overlaps;
        APPEND(placed->scalars, placed->count, scalar);
    }
}

struct placed_shape place_shape(const struct struct_shape *shape) {
    struct placed_shape placed = {shape, .alignment = larger(shape->aligned, 1)};
    for (size_t m = 0; m < member_count(shape); m++) {
        const struct shape_member *member = &shape->members[m];
        struct placed_shape element = place_element(member);
        const size_t alignment = larger(shape->packed ? 1 : element.alignment, member->aligned),
                     offset = shape->is_union ? 0 : round_up(placed.size, alignment),
                     length = larger(member->length, 1);
        for (size_t k = 0; k < length; k++) {
            char *name = member->length ? format("%c[%zu]", (int)('a' + m), k) : format("%c", (int)('a' + m));
            add_element(&placed, &element, name, offset + k * element.size, shape->is_union && m > 0);
            free(name);
        }
        placed.size = larger(placed.size, offset + length * element.size);
        placed.alignment = larger(placed.alignment, alignment);
        placed_shape_free(&element);
    }
    placed.size = round_up(placed.size, placed.alignment);
    return placed;
}

void placed_shape_free(struct placed_shape *placed) {
    for (size_t s = 0; s < placed->count; s++)
        free(placed->scalars[s].name);
    free(placed->scalars);
}

void declare_shape(struct text *source, const struct struct_shape *shape, struct strings *declared) {
    if (!strings_add_new(declared, shape->name))
        return;
    for (size_t m = 0; m < member_count(shape); m++)
        if (shape->members[m].inner)
            declare_shape(source, shape->members[m].inner, declared);
    text_add(source, "typedef %s%s", shape->is_union ? "union" : "struct",
             shape->packed ? " __attribute__((packed))" : "");
    if (shape->aligned)
        text_add(source, " __attribute__((aligned(%zu)))", shape->aligned);
    text_add(source, " {");
    for (size_t m = 0; m < member_count(shape); m++) {
        const struct shape_member *member = &shape->members[m];
        text_add(source, " %s%.0d %c", member->inner ? member->inner->name : type_info[member->type].cl_name,
                 member->width > 1 ? member->width : 0, (int)('a' + m));
        if (member->length)
            text_add(source, "[%zu]", member->length);
        if (member->aligned)
            text_add(source, " __attribute__((aligned(%zu)))", member->aligned);
        text_add(source, ";");
    }
    text_add(source, " } %s;\n", shape->name);
}
