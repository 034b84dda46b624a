#include "harness/casefile/shape.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

struct shape struct_shape(const struct layout *layout, size_t length) {
    return (struct shape){layout->type, (int)layout->slot_count, length, .layout = layout};
}

struct shape image_shape(struct image image) {
    return (struct shape){image.format.type->type, image.format.order->values, image_pixels(&image),
                          .image = image};
}

size_t shape_bytes(struct shape shape) {
    return shape.length * (shape.layout ? shape.layout->size
                           : shape_is_image(shape)
                               ? pixel_bytes(shape.image.format)
                               : vector_room(shape.width) * (size_t)type_info[shape.type].size);
}

bool shapes_hold_the_same(struct shape a, struct shape b) {
    if (a.layout || b.layout)
        return a.layout && b.layout && a.layout->size == b.layout->size && a.type == b.type &&
               a.width == b.width && a.length == b.length;
    return a.type == b.type && shape_values(a) == shape_values(b);
}

char *shape_text(struct shape shape) {
    const struct image *image = &shape.image;
    if (shape.layout)
        return format("struct[%zu]", shape.length);
    if (!shape_is_image(shape))
        return format("%s%.0d[%zu]", type_info[shape.type].cl_name, shape.width > 1 ? shape.width : 0,
                      shape.length);
    struct text text = {0};
    text_add(&text, "%s", image_kinds[image->kind].cl_name);
    for (int side = 0; side < image_kinds[image->kind].sides; side++)
        text_add(&text, "%s%zu", side ? " x " : "[", image->size[side]);
    text_add(&text, ", %s %s]", image->format.order->name, image->format.type->name);
    return text_take(&text);
}

char *shape_place(struct shape shape, size_t index) {
    if (shape_is_plain(shape))
        return format("index %zu", index);
    struct text text = {0};
    if (shape.layout) {
        char *field = layout_place(shape.layout, index);
        text_add(&text, "field %s", field);
        free(field);
        return text_take(&text);
    }
    size_t pixel = index / (size_t)shape.width;
    text_add(&text, "channel %zu of pixel ", index % (size_t)shape.width);
    for (int side = 0; side < image_kinds[shape.image.kind].sides; pixel /= shape.image.size[side++])
        text_add(&text, "%s%zu", side ? ", " : "(", pixel % shape.image.size[side]);
    text_add(&text, ")");
    return text_take(&text);
}

struct layout shape_element(struct shape shape) {
    if (!shape_is_plain(shape))
        return shape.layout ? layout_copy(shape.layout) : pixel_layout(shape.image.format);
    const struct layout_field vector = {(char[]){""}, shape.type, shape.width, .length = 1};
    struct layout layout = {.size = field_bytes(&vector)};
    layout_add_field(&layout, vector);
    layout_add_slots(&layout);
    return layout;
}

static void *converted(struct shape shape, const void *from,
                       void *(*convert)(const struct layout *layout, const void *from, size_t length)) {
    const size_t size = shape_bytes(shape);
    if (!shape.layout && shape.width != 3 && size == shape_values(shape) * (size_t)type_info[shape.type].size)
        return memcpy(allocate(size, 1), from, size);
    struct layout element = shape_element(shape);
    void *to = convert(&element, from, shape.length);
    layout_free(&element);
    return to;
}

void *shape_pack(struct shape shape, const void *values) {
    return converted(shape, values, layout_pack);
}

void *shape_unpack(struct shape shape, const void *bytes) {
    return converted(shape, bytes, layout_unpack);
}
