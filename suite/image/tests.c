/* The rows of the image tests. A test's type is that of the kernel's colours. */
#include "suite/image/cell.h"

#define VARIANT(words, kind, coordinates, ...)                                                               \
    {                                                                                                        \
        .name = (words), .defines = "#define IS_" #kind " 1",                                                \
        .parameter = IMAGE_VARIANT(IMAGE_##kind, coordinates), __VA_ARGS__                                   \
    }
#define PLAIN(words, kind) VARIANT(words, kind, UNNORMALIZED, .needs = NULL)
#define DEPTH(words, kind)                                                                                   \
    { .name = (words), .defines = "#define IS_" #kind " 1\n#define IS_DEPTH 1", .parameter = IMAGE_##kind }
#define ARRAYS(words, coordinates)                                                                           \
    VARIANT("1d_array" words, 1D_ARRAY, coordinates, .needs = NULL),                                         \
        VARIANT("2d_array" words, 2D_ARRAY, coordinates, .needs = NULL)
/* A buffer's image takes no sampler. */
#define SAMPLED(words, coordinates)                                                                          \
    VARIANT("2d" words, 2D, coordinates, .needs = NULL),                                                     \
        VARIANT("1d" words, 1D, coordinates, .needs = NULL),                                                 \
        VARIANT("3d" words, 3D, coordinates, .needs = NULL), ARRAYS(words, coordinates)
#define CONSTANT VARIANT("2d constant", 2D, CONSTANT_SAMPLER, .needs = NULL)

#define VARIANTS(name, ...)                                                                                  \
    static const struct exact_variant name##_items[] = {__VA_ARGS__};                                        \
    static const struct exact_variants name = {name##_items, COUNT_OF(name##_items), .quick = 1}

VARIANTS(readable, SAMPLED("", UNNORMALIZED), PLAIN("1d_buffer", 1D_BUFFER));
VARIANTS(writable, PLAIN("2d", 2D), PLAIN("1d", 1D),
         VARIANT("3d", 3D, UNNORMALIZED, .needs = "cl_khr_3d_image_writes"), ARRAYS("", UNNORMALIZED),
         PLAIN("1d_buffer", 1D_BUFFER));
VARIANTS(depths, DEPTH("2d", 2D), DEPTH("2d_array", 2D_ARRAY));
VARIANTS(layered, ARRAYS(" unnormalized", UNNORMALIZED), ARRAYS(" normalized", NORMALIZED),
         ARRAYS(" integer", INTEGERS));
VARIANTS(clamped, SAMPLED(" unnormalized", UNNORMALIZED), SAMPLED(" normalized", NORMALIZED),
         SAMPLED(" integer", INTEGERS), CONSTANT);
VARIANTS(repeated, SAMPLED(" normalized", NORMALIZED), CONSTANT);
VARIANTS(filtered, SAMPLED(" unnormalized", UNNORMALIZED), SAMPLED(" normalized", NORMALIZED));
VARIANTS(normalized, SAMPLED(" normalized", NORMALIZED));
VARIANTS(sampled, SAMPLED("", UNNORMALIZED));

#define FLOATS (TYPE_BIT(F32) | TYPE_BIT(F16))
#define WORDS (TYPE_BIT(F32) | TYPE_BIT(I32) | TYPE_BIT(U32))
/* The channel types that hold a colour as it is. */
#define UNCONVERTED "@(FLOAT|*INT32)"

#define QUICKLY .quick = TYPE_BIT(F32)
#define IMAGE_ROW(words, of_types, of_variants, kernel_name, ...)                                            \
    .name = (words), .types = (of_types), .variants = &(of_variants), .kernel = (kernel_name),               \
    .run = image_cell_run, .data = &(const struct image_test) {                                              \
        __VA_ARGS__                                                                                          \
    }
#define READ(words, of_types, of_variants, ...)                                                              \
    IMAGE_ROW("read_" words, of_types, of_variants, "read_pixels", image_read, .access = ACCESS_READ,        \
              .channel_types = __VA_ARGS__)
#define WRITE(words, of_types, of_variants, ...)                                                             \
    IMAGE_ROW("write_" words, of_types, of_variants, "write_pixels", image_write, .access = ACCESS_WRITE,    \
              .channel_types = __VA_ARGS__)
#define NEAREST(words, of_variants, mode, of_orders)                                                         \
    IMAGE_ROW("address_" words, WORDS, of_variants, "sample_at_floats", image_address, UNCONVERTED,          \
              of_orders, .addressing = (mode))
#define LINEAR(words, of_variants, mode)                                                                     \
    IMAGE_ROW("linear_" words, TYPE_BIT(F32), of_variants, "sample_at_floats", image_filter, "FLOAT",        \
              ONLY_RGBA, .addressing = (mode))

static const struct exact_test tests[] = {
    {READ("unorm", FLOATS, readable, "UNORM_*"), QUICKLY},
    {READ("snorm", FLOATS, readable, "SNORM_*"), QUICKLY},
    {READ("srgb", TYPE_BIT(F32), readable, "UNORM_INT8", .orders = SRGB_ORDERS), QUICKLY},
    {READ("half", FLOATS, readable, "HALF_FLOAT"), QUICKLY},
    {READ("float", TYPE_BIT(F32), readable, "FLOAT"), QUICKLY},
    {READ("integer", TYPE_BIT(I32) | TYPE_BIT(U32), readable, "*SIGNED_*")},
    {WRITE("unorm", FLOATS, writable, "UNORM_*"), QUICKLY},
    {WRITE("snorm", FLOATS, writable, "SNORM_*"), QUICKLY},
    {WRITE("srgb", TYPE_BIT(F32), writable, "UNORM_INT8", .orders = SRGB_ORDERS), QUICKLY,
     .needs = "cl_khr_srgb_image_writes"},
    {WRITE("nan", FLOATS, writable, "*NORM_*", .writes_nan = true), QUICKLY},
    {WRITE("half", FLOATS, writable, "HALF_FLOAT"), QUICKLY},
    {WRITE("float", TYPE_BIT(F32), writable, "FLOAT"), QUICKLY},
    {WRITE("integer", TYPE_BIT(I32) | TYPE_BIT(U32), writable, "*SIGNED_*")},
    {NEAREST("none", clamped, ADDRESS_NONE, ONLY_RGBA), QUICKLY},
    {NEAREST("clamp_to_edge", clamped, ADDRESS_CLAMP_TO_EDGE, ONLY_RGBA), QUICKLY},
    {NEAREST("clamp", clamped, ADDRESS_CLAMP, ONLY_RGBA), QUICKLY},
    {IMAGE_ROW("border", WORDS, sampled, "sample_at_floats", image_address, UNCONVERTED,
               .addressing = ADDRESS_CLAMP),
     QUICKLY},
    {NEAREST("repeat", repeated, ADDRESS_REPEAT, ONLY_RGBA), QUICKLY},
    {NEAREST("mirrored_repeat", repeated, ADDRESS_MIRRORED_REPEAT, ONLY_RGBA), QUICKLY},
    {IMAGE_ROW("linear_weights", TYPE_BIT(F32), sampled, "sample_at_floats", image_weigh, "FLOAT", ONLY_RGBA,
               .addressing = ADDRESS_CLAMP_TO_EDGE),
     QUICKLY},
    {LINEAR("none", filtered, ADDRESS_NONE), QUICKLY},
    {LINEAR("clamp_to_edge", filtered, ADDRESS_CLAMP_TO_EDGE), QUICKLY},
    {LINEAR("clamp", filtered, ADDRESS_CLAMP), QUICKLY},
    {LINEAR("repeat", normalized, ADDRESS_REPEAT), QUICKLY},
    {LINEAR("mirrored_repeat", normalized, ADDRESS_MIRRORED_REPEAT), QUICKLY},
    {READ("depth", TYPE_BIT(F32), depths, "*", .orders = DEPTH_ORDER), .needs = "cl_khr_depth_images"},
    {WRITE("depth", TYPE_BIT(F32), depths, "*", .orders = DEPTH_ORDER), .needs = "cl_khr_depth_images"},
    {IMAGE_ROW("layer", WORDS, layered, "sample_at_floats", image_choose_layer, UNCONVERTED, ONLY_RGBA,
               .addressing = ADDRESS_CLAMP)},
    {IMAGE_ROW("query", TYPE_BIT(I32), readable, "ask_image", image_ask, "@(SIGNED_INT8|SIGNED_INT32)",
               .orders = ONLY_RGBA)},
};

static const struct exact_test exchanges[] = {
    {IMAGE_ROW("read_write", WORDS, writable, "read_then_write", image_exchange, UNCONVERTED, ONLY_RGBA,
               .access = ACCESS_READ_WRITE)},
};

static const char *lacks_kind(const struct exact_cell *first) {
    return !ocl_has_images(first->task->ocl)                             ? "the device has no images"
           : image_kind_exists(first->task, first->variant, ACCESS_READ) ? NULL
                                                                         : "the device has no such images";
}

static const char *lacks_exchange(const struct exact_cell *first) {
    return image_kind_exists(first->task, first->variant, ACCESS_READ_WRITE)
               ? NULL
               : "the device has no such read_write images";
}

static const struct exact_file images = {.family = "image",
                                         .rank = 40,
                                         .path = "image/image.cl",
                                         .common = "image/kinds.cl",
                                         .tests = tests,
                                         .count = COUNT_OF(tests),
                                         .typed = true,
                                         .refusal = lacks_kind};
REGISTER_EXACT_FILE(images)

static const struct exact_file exchanged_images = {.family = "image",
                                                   .rank = 41,
                                                   .path = "image/exchange.cl",
                                                   .common = "image/kinds.cl",
                                                   .tests = exchanges,
                                                   .count = COUNT_OF(exchanges),
                                                   .typed = true,
                                                   .c_version = 200,
                                                   .refusal = lacks_exchange};
REGISTER_EXACT_FILE(exchanged_images)
