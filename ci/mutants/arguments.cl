/*!
[config]
name: every kind of argument, with values worked out by hand

# 51 / 255 is 0.2. Halfway between two pixels, a linear filter gives their mean.
[test]
name: image
kernel_name: blend
global_size: 2 1
arg_out: 0 image uchar4 51 0 102 255  153 0 0 255 tolerance 1 \
    image_width 2 image_height 1 image_channel_data_type UNORM_INT8
arg_in: 1 image float4 0 0 0.8 1  0.4 0 0 1  0.8 0 0 1 image_width 3 image_height 1
arg_in: 2 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode LINEAR

[test]
name: volume
kernel_name: far_corner
arg_out: 0 buffer int2[1] 22 23
arg_in: 1 image short4 range -24 1 image_width 3 image_height 2 image_depth 2
arg_in: 2 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST

[test]
name: struct
kernel_name: move
global_size: 2
arg_in: 0 buffer struct[2] {1, 1 2 3, 0x20000000000001} {-2, 4 5 6, -1}
arg_out: 0 buffer struct[2] {4, 0.5 1 1.5, 0x20000000000002} {1, 2 2.5 3, 0}
arg_in: 1 struct 3 0.5

[test]
name: alias
kernel_name: add_through
arg_in: 0 alias 1 offset 1024
arg_in: 1 buffer int[258] range 0 1 unset 2-255
arg_out: 1 buffer int[258] oracle
arg_out: 2 buffer int[1] 257

[test]
name: printf
kernel_name: count
global_size: 2
expect_printf: "item 1: \"# 1.50\"\n"
expect_printf: "item 0: \"# 0.50\"\n"
!*/

kernel void blend(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
    const int x = get_global_id(0);
    write_imagef(out, (int2)(x, 0), read_imagef(in, sampler, (float2)(x + 1, 0.5f)));
}

kernel void far_corner(global int2 *out, read_only image3d_t in, sampler_t sampler) {
    *out = read_imagei(in, sampler, (int4)(9, 9, 9, 0)).zw;
}

typedef struct {
    char tag;
    float3 place;
    long steps;
} body;

typedef struct {
    short more;
    float scale;
} step_size;

kernel void move(global body *bodies, step_size by) {
    global body *own = &bodies[get_global_id(0)];
    own->tag += by.more;
    own->place *= by.scale;
    own->steps++;
}

kernel void add_through(global const int *tail, global int *all, global int *sum) {
    all[2] = all[1] + 2 * *tail;
    *sum = all[1] + tail[0];
}

kernel void count(void) {
    printf("item %d: \"# %.2f\"\n", (int)get_global_id(0), get_global_id(0) + 0.5f);
}
