/* Work-item i deals with the pixel at places[i]. */

#if HAS(read_pixels)
kernel void read_pixels(global COLOR *out, read_only IMAGE image, global const int4 *places, uint count) {
    const size_t i = get_global_id(0);
    if (i >= count)
        return;
#if __OPENCL_C_VERSION__ >= 120
    out[i] = READ(image, places[i].PLACE);
#else
    const sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    out[i] = READ(image, plain, places[i].PLACE);
#endif
}
#endif

#if HAS(write_pixels)
kernel void write_pixels(global const COLOR *in, write_only IMAGE image, global const int4 *places, uint count) {
    const size_t i = get_global_id(0);
    if (i < count)
        WRITE(image, places[i].PLACE, in[i]);
}
#endif

#if HAS(sample_at_floats)
kernel void sample_at_floats(global COLOR *out, read_only IMAGE image, global const float4 *places, uint count,
                             sampler_t sampler) {
    const size_t i = get_global_id(0);
    if (i < count)
        out[i] = READ(image, sampler, places[i].PLACE);
}

kernel void sample_at_integers(global COLOR *out, read_only IMAGE image, global const int4 *places, uint count,
                               sampler_t sampler) {
    const size_t i = get_global_id(0);
    if (i < count)
        out[i] = READ(image, sampler, places[i].PLACE);
}
#endif

#if HAS(sample_at_floats) && IS_2D
constant sampler_t none = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

/* The samplers of one image in one kernel must all be normalized, or none (Samplers). */
kernel void sample_by_constant(global COLOR *out, read_only IMAGE image, global const float4 *places, uint count,
                               uint mode) {
    const size_t i = get_global_id(0);
    if (i >= count)
        return;
    /* Without addressing, a place must be inside the image even if its colour is not used. */
    const COLOR colors[] = {READ(image, none, mode == 0 ? places[i].xy : (float2)0.25f),
                            READ(image, edge, places[i].xy), READ(image, border, places[i].xy)};
    out[i] = colors[mode];
}

kernel void repeat_by_constant(global COLOR *out, read_only IMAGE image, global const float4 *places, uint count,
                               uint mode) {
    const size_t i = get_global_id(0);
    if (i >= count)
        return;
    const COLOR colors[] = {READ(image, repeat, places[i].xy), READ(image, mirror, places[i].xy)};
    out[i] = colors[mode - 3];
}
#endif

#if HAS(ask_image)
kernel void ask_image(global int4 *out, read_only IMAGE image, global const int4 *places, uint count) {
    if (get_global_id(0) > 0)
        return;
    const int type = get_image_channel_data_type(image);
    out[0] = (int4)(get_image_width(image), SECOND_SIDE, THIRD_SIDE, 0);
    out[1] = (int4)(get_image_channel_order(image) == CLK_RGBA, type == CLK_SIGNED_INT32, type == CLK_SIGNED_INT8, 0);
}
#endif
