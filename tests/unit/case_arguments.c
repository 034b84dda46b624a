/* Structs, images, samplers, aliases and printf in a header: read, refused and written. */
#include <stddef.h>
#include <string.h>

#include "harness/casefile/builder.h"
#include "harness/casefile/writer.h"
#include "harness/process/printed.h"
#include "tests/support/support.h"

/* The host's compiler says what the bytes are. */
struct body {
    int8_t tag;
    float mass;
    uint64_t steps;
};

static struct layout body_layout(void) {
    struct layout layout = {.size = sizeof(struct body)};
    layout_add_field(&layout, (struct layout_field){(char[]){"tag"}, I8, 1, 1, offsetof(struct body, tag)});
    layout_add_field(&layout,
                     (struct layout_field){(char[]){"mass"}, F32, 1, 1, offsetof(struct body, mass)});
    layout_add_field(&layout,
                     (struct layout_field){(char[]){"steps"}, U64, 1, 1, offsetof(struct body, steps)});
    layout_add_slots(&layout);
    return layout;
}

static const struct body bodies[] = {{-1, 0.1F, UINT64_MAX - 1}, {2, -3, 4}};

static bool read_case(const char *path, struct case_file *file, struct error *error) {
    struct layout layout = body_layout();
    bool ok = case_read(path, file, error);
    for (size_t t = 0; t < file->test_count; t++)
        for (size_t i = 0; ok && i < file->tests[t].argument_count; i++)
            ok = !argument_lacks_layout(&file->tests[t].arguments[i]) ||
                 case_give_layout(file, t, i, &layout, error);
    layout_free(&layout);
    return ok;
}

static bool read_lines(const char *lines, struct case_file *file, struct error *error) {
    char *text = format("/*!\n[test]\n%s\n!*/\n", lines);
    put_file("a.cl", text);
    free(text);
    return read_case("a.cl", file, error);
}

static void assert_bytes(const struct case_file *file, const struct contents *contents, const void *want,
                         size_t size) {
    struct error error;
    void *values = contents_values(file, contents, 0, 1, &error);
    ck_assert_msg(values != NULL, "%s", error.text);
    void *bytes = shape_pack(contents->shape, values);
    ck_assert_uint_eq(shape_bytes(contents->shape), size);
    ck_assert(memcmp(bytes, want, size) == 0);
    free(bytes);
    free(values);
}

static void put_bytes(const char *path, const char *start, size_t start_size, const void *bytes,
                      size_t size) {
    FILE *stream = fopen(path, "wbe");
    ck_assert(stream && fwrite(start, 1, start_size, stream) == start_size &&
              fwrite(bytes, size, 1, stream) == 1);
    ck_assert_int_eq(fclose(stream), 0);
}

static const char *const two_bodies[] = {"-1 0.1 0xfffffffffffffffe 2 -3 4",
                                         "{-1, 0.1f, 18446744073709551614}, {2, -3, 4}", "file b.bin",
                                         "file b.npy"};

TEST_EACH(structs_have_the_bytes_that_c_gives_them, COUNT_OF(two_bodies)) {
    static const char npy[] =
        "\x93NUMPY\1\0\x69\0{'descr': [('tag', '|i1'), ('', '|V3'), ('m', '<f4'), ('s', '<u8')], "
        "'fortran_order':False,'shape':(2,)}\n";
    put_bytes("b.bin", "", 0, bodies, sizeof bodies);
    put_bytes("b.npy", npy, sizeof npy - 1, bodies, sizeof bodies);
    struct case_file file;
    struct error error;
    char *line = format("arg_in: 0 buffer struct[2] %s", two_bodies[_i]);
    ck_assert_msg(read_lines(line, &file, &error), "%s", error.text);
    assert_bytes(&file, &file.tests[0].arguments[0].in, bodies, sizeof bodies);
    free(line);
    case_free(&file);
}
END_TEST

TEST(each_field_of_a_struct_takes_what_it_can_hold) {
    static const struct body ramp[] = {{-128, -127.5F, 0}, {125, 252, 378}},
                             rows[] = {{1, 0.1F, 3}, {4, 5, 6}}, turns[] = {{1, 2, 1}, {2, 1, 2}};
    struct case_file file;
    struct error error;
    put_file("b.csv", "tag,mass,steps\n1,0.1,3\n4,5,6\n");
    ck_assert_msg(
        read_lines("arg_in: 0 buffer struct[2] range -254 126.5\narg_in: 1 buffer struct[2] file b.csv\n"
                   "arg_in: 2 buffer struct[2] repeat 1 2",
                   &file, &error),
        "%s", error.text);
    assert_bytes(&file, &file.tests[0].arguments[0].in, ramp, sizeof ramp);
    assert_bytes(&file, &file.tests[0].arguments[1].in, rows, sizeof rows);
    assert_bytes(&file, &file.tests[0].arguments[2].in, turns, sizeof turns);
    case_free(&file);
}
END_TEST

TEST(a_union_is_its_first_member_and_the_rest_of_its_bytes) {
    struct layout layout = {.size = 4};
    layout_add_field(&layout, (struct layout_field){(char[]){"low"}, U16, 1, 1, 0});
    layout_add_field(&layout, (struct layout_field){(char[]){"all"}, F32, 1, 1, 0});
    layout_add_slots(&layout);
    int64_t *values = layout_unpack(&layout, &(float){0x1.000002p0F}, 1); /* 0x3f800001 */
    ck_assert(layout.has_union && layout.type == I64 && layout.slot_count == 3);
    ck_assert(values[0] == 1 && values[1] == 0x80 && values[2] == 0x3f);
    free(values);
    layout_free(&layout);
}
END_TEST

/* The specification's table of channel data types has the places of the bits. */
TEST(packed_pixels_have_red_on_top) {
    struct case_file file;
    struct error error;
    ck_assert_msg(
        read_lines("arg_in: 0 image ushort3 31 0 1 image_width 1 image_channel_data_type UNORM_SHORT_565\n"
                   "arg_in: 1 image ushort3 31 1 0 image_width 1 image_channel_data_type unorm_short_555\n"
                   "arg_in: 2 image uint3 image_width 1 image_channel_order CL_RGBx "
                   "image_channel_data_type UNORM_INT_101010 1023 0 2",
                   &file, &error),
        "%s", error.text);
    assert_bytes(&file, &file.tests[0].arguments[0].in, &(uint16_t){0xf801}, 2);
    assert_bytes(&file, &file.tests[0].arguments[1].in, &(uint16_t){0x7c20}, 2);
    assert_bytes(&file, &file.tests[0].arguments[2].in, &(uint32_t){0x3ff00002}, 4);
    case_free(&file);
}
END_TEST

static const char *const mistakes[][2] = {
    {"arg_in: 0 struct 1 2", "a.cl:3: argument 0: its type takes 3 values, but the line has 2"},
    {"arg_in: 0 struct 1.5 2 3", "[0].tag: "},
    {"arg_in: 0 buffer struct[0x10000001] random", "4 GiB at most"},
    {"arg_in: 0 buffer struct[2] random\narg_out: 0 buffer int[7] oracle", "32 bytes, but its arg_out 28"},
    {"arg_in: 0 image float4 random", "needs an image_width"},
    {"arg_in: 0 image float4[4] random", "no length after the type"},
    {"arg_in: 0 image double random image_width 1", "a pixel is 1 to 4 of"},
    {"arg_in: 0 image float4 random image_width 1 image_channel_data_type UNORM_INT8",
     "write 'image uchar4'"},
    {"arg_in: 0 image float4 random image_width 1 image_channel_order RBGA", "there are R, A, RG"},
    {"arg_in: 0 image float random image_type 1d image_width 1 image_height 2", "has no image_height"},
    {"arg_in: 0 image float4 random image_width 65536 image_height 65536", "4 GiB at most"},
    {"arg_in: 0 image ushort3 32 0 0 image_width 1 image_channel_data_type UNORM_SHORT_565", "has 5 bits"},
    {"arg_in: 0 image float 1 2 image_width 2\narg_out: 0 image int 1 2 image_width 2",
     "the same kind, size and format"},
    {"arg_in: 0 sampler addressing_mode REPEAT", "needs normalized_coords 1"},
    {"arg_in: 0 sampler LINEAR", "not 'LINEAR'"},
    {"arg_in: 0 alias 0", "no buffer or image"},
    {"arg_in: 0 alias 1 offset 32\narg_in: 1 buffer struct[2] random",
     "starts at byte 32 of argument 1, which has 32"},
    {"arg_in: 0 buffer int[4] random unset 2-4", "from 0 to 3"},
    {"arg_in: 0 buffer int[4] random unset 2 1", "out of order"},
    {"arg_out: 0 buffer int[4] unset", "belongs to an arg_in"},
    {"arg_recorded: 0 1", "must follow the lines of a buffer"},
    {"expect_printf: hello", "between double quotes"},
};

TEST_EACH(a_mistake_is_named, COUNT_OF(mistakes)) {
    struct case_file file;
    struct error error;
    ck_assert(!read_lines(mistakes[_i][0], &file, &error));
    assert_contains(error.text, mistakes[_i][1]);
    case_free(&file);
}
END_TEST

static const char printed[] = "# \"a\" */ \\ \x01\xc3\xa9\n\tb";

static struct case_file every_kind(const struct layout *layout, const struct image *image) {
    struct error error;
    struct case_file file = {.source = duplicate(""), .recorded_on = duplicate("a device")};
    struct case_test *test = case_append_test(&file, "t", "k");
    case_append_argument(test, ARGUMENT_VALUE)->in = contents_of_bytes(struct_shape(layout, 1), bodies);
    struct argument *buffer = case_append_argument(test, ARGUMENT_BUFFER);
    ck_assert(contents_stored(".", struct_shape(layout, 2), bodies, &buffer->in, &error));
    ck_assert(contents_stored(".", struct_shape(layout, 2), bodies, &buffer->recorded, &error));
    contents_add_unset(&buffer->in, 1, 1);
    ck_assert(contents_stored(".", image_shape(*image), bodies,
                              &case_append_argument(test, ARGUMENT_IMAGE)->out, &error));
    case_append_argument(test, ARGUMENT_SAMPLER)->sampler =
        (struct image_sampler){true, ADDRESS_REPEAT, true};
    struct argument *alias = case_append_argument(test, ARGUMENT_ALIAS);
    alias->alias = 1;
    alias->alias_offset = 16;
    case_append_argument(test, ARGUMENT_VALUE)->in =
        contents_of_bytes((struct shape){U8, 1, .length = sizeof bodies}, bodies);
    test->printed = duplicate(printed);
    return file;
}

TEST(every_kind_is_written_and_read_back) {
    struct layout layout = body_layout();
    const struct image image = {IMAGE_2D_ARRAY, image_format_named("RGB", "UNORM_SHORT_565"),
                                .size = {4, 2, 2}};
    struct case_file file = every_kind(&layout, &image), back;
    struct case_writer writer = {".", .stem = "all"};
    struct error error;
    ck_assert_msg(case_write(&writer, &file, &error) && read_case("all.cl", &back, &error), "%s", error.text);
    ck_assert_str_eq(shell("ls | wc -l").out, "3\n"); /* equal data once */
    const struct argument *got = back.tests[0].arguments;
    assert_bytes(&back, &got[0].in, bodies, sizeof *bodies);
    const struct contents *whole[] = {&got[1].in, &got[1].recorded, &got[2].out, &got[5].in};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        assert_bytes(&back, whole[i], bodies, sizeof bodies);
    ck_assert(got[1].in.unset_count == 1 && got[1].in.unset->first == 1 && got[1].in.unset->last == 1);
    ck_assert(got[2].out.shape.image.kind == IMAGE_2D_ARRAY && got[2].out.shape.image.size[2] == 2);
    ck_assert(got[3].sampler.normalized && got[3].sampler.addressing == ADDRESS_REPEAT &&
              got[3].sampler.linear);
    ck_assert(got[4].kind == ARGUMENT_ALIAS && got[4].alias == 1 && got[4].alias_offset == 16);
    ck_assert_str_eq(back.tests[0].printed, printed);
    ck_assert_str_eq(back.recorded_on, "a device");
    case_free(&back);
    case_free(&file);
    case_writer_clear(&writer);
    layout_free(&layout);
}
END_TEST

TEST(a_printed_text_is_sorted_as_far_as_its_order_is_open) {
    static const char *const sorted[] = {
        [PRINTS_IN_ORDER] = "ba\n\nab\n", [PRINTS_LINES] = "\nab\nba\n", [PRINTS_PIECES] = "\n\n\naabb"};
    for (enum printing printing = PRINTS_IN_ORDER; printing <= PRINTS_PIECES; printing++) {
        char *text = printed_sorted("ba\n\nab\n", printing);
        ck_assert_str_eq(text, sorted[printing]);
        free(text);
    }
}
END_TEST
