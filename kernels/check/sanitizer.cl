/* Stands before a user's program under the sanitizer. The launch has only some of the user's work-groups, in
 * a row along z: see harness/check/group_sample.c, which defines the clgauge_ macros. */

#ifdef clgauge_chosen
constant ulong clgauge_sample[] = {clgauge_chosen};
#define clgauge_group clgauge_sample[get_group_id(2)]
#else
#define clgauge_group get_group_id(2)
#endif

#define clgauge_group_of(d) (clgauge_group / clgauge_step(d) % clgauge_groups(d))
#define clgauge_place(d) (clgauge_group_of(d) * get_local_size(d) + get_local_id(d))

size_t clgauge_group_id(uint clgauge_d) {
    return clgauge_d == 0   ? clgauge_group_of(0)
           : clgauge_d == 1 ? clgauge_group_of(1)
           : clgauge_d == 2 ? clgauge_group_of(2)
                            : 0;
}

size_t clgauge_global_id(uint clgauge_d) {
    return clgauge_d == 0   ? clgauge_place(0) + clgauge_offset(0)
           : clgauge_d == 1 ? clgauge_place(1) + clgauge_offset(1)
           : clgauge_d == 2 ? clgauge_place(2) + clgauge_offset(2)
                            : 0;
}

size_t clgauge_global_linear_id(void) {
    return clgauge_place(0) + clgauge_global(0) * (clgauge_place(1) + clgauge_global(1) * clgauge_place(2));
}

size_t clgauge_global_size(uint clgauge_d) {
    return clgauge_global(clgauge_d);
}

size_t clgauge_global_offset(uint clgauge_d) {
    return clgauge_offset(clgauge_d);
}

size_t clgauge_num_groups(uint clgauge_d) {
    return clgauge_groups(clgauge_d);
}

#define get_group_id clgauge_group_id
#define get_global_id clgauge_global_id
#define get_global_linear_id clgauge_global_linear_id
#define get_global_size clgauge_global_size
#define get_global_offset clgauge_global_offset
#define get_num_groups clgauge_num_groups
#define get_work_dim() clgauge_dimensions

/* Oclgrind knows no such hint. */
#define __builtin_assume(clgauge_condition) ((void)0)

#ifdef clgauge_all_fences
#define barrier(clgauge_flags) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define work_group_barrier(...) barrier(0)
#endif

/* In a trace, the group's last work-item marks each global fence with a read that cannot succeed. */
#ifdef clgauge_fence_mark
void clgauge_mark_fence(cl_mem_fence_flags clgauge_flags) {
    if ((clgauge_flags & CLK_GLOBAL_MEM_FENCE) && get_local_id(0) + get_local_id(1) + get_local_id(2) + 3 ==
                                                      get_local_size(0) + get_local_size(1) + get_local_size(2))
        (void)*(volatile global char *)clgauge_fence_mark;
}

#define barrier(clgauge_flags) (clgauge_mark_fence(clgauge_flags), barrier(clgauge_flags))
#define work_group_barrier(clgauge_flags, ...) barrier(clgauge_flags)
#endif

/* These give memory that the program leaves unset a known content. A group's first work-item runs first. */
#ifdef clgauge_byte
__attribute__((overloadable)) void clgauge_fill(const volatile private void *clgauge_at, size_t clgauge_n) {
    while (clgauge_n)
        ((private uchar *)clgauge_at)[--clgauge_n] = clgauge_byte;
}

__attribute__((overloadable)) void clgauge_fill(const volatile local void *clgauge_at, size_t clgauge_n) {
    if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0)
        while (clgauge_n)
            ((local uchar *)clgauge_at)[--clgauge_n] = clgauge_byte;
}
#endif

/* Tells the address of the latest buffer, from which those of the next follow. */
kernel void clgauge_address(global ulong *clgauge_out) {
    *clgauge_out = (ulong)clgauge_out;
}

/* A read outside an image is undefined without a sampler, and with CLK_ADDRESS_NONE. Oclgrind gives zeros, so these
 * mark it with a read that cannot succeed. `nodebug` leaves that on the caller's line. */
#if defined(clgauge_image_mark) && __OPENCL_C_VERSION__ >= 120
#define clgauge_in_place __attribute__((overloadable, always_inline, nodebug))
#define clgauge_mark(outside) (outside) ? (void)*(volatile global char *)clgauge_image_mark : (void)0
#define clgauge_beyond(at, size) any((at) < 0 || (at) >= (size))
#define clgauge_read(color, read, image, place, beyond)                                                      \
    clgauge_in_place color clgauge_##read(read_only image clgauge_image, place clgauge_at) {                 \
        clgauge_mark(beyond);                                                                                \
        return read(clgauge_image, clgauge_at);                                                              \
    }
#define clgauge_sampled(color, read, image, place, beyond)                                                    \
    clgauge_in_place color clgauge_##read(read_only image clgauge_image, sampler_t clgauge_sampler,          \
                                          place clgauge_at) {                                                \
        clgauge_mark(clgauge_unclamped && (beyond));                                                         \
        return read(clgauge_image, clgauge_sampler, clgauge_at);                                             \
    }
#define clgauge_reads(color, read, image, lanes, beyond)                                                     \
    clgauge_read(color, read, image, int##lanes, beyond) clgauge_sampled(color, read, image, int##lanes, beyond) \
    clgauge_sampled(color, read, image, float##lanes, 0)
#define clgauge_off_row (clgauge_at < 0 || clgauge_at >= get_image_width(clgauge_image))
#define clgauge_all_reads(color, read)                                                                       \
    clgauge_read(color, read, image1d_buffer_t, int, clgauge_off_row)                                        \
    clgauge_reads(color, read, image1d_t, , clgauge_off_row)                                                 \
    clgauge_reads(color, read, image1d_array_t, 2, clgauge_at.x < 0 || clgauge_at.x >= get_image_width(clgauge_image)) \
    clgauge_reads(color, read, image2d_t, 2, clgauge_beyond(clgauge_at, get_image_dim(clgauge_image)))       \
    clgauge_reads(color, read, image2d_array_t, 4, clgauge_beyond(clgauge_at.xy, get_image_dim(clgauge_image))) \
    clgauge_reads(color, read, image3d_t, 4, clgauge_beyond(clgauge_at.xyz, get_image_dim(clgauge_image).xyz))
clgauge_all_reads(float4, read_imagef)
clgauge_all_reads(int4, read_imagei)
clgauge_all_reads(uint4, read_imageui)
#define read_imagef clgauge_read_imagef
#define read_imagei clgauge_read_imagei
#define read_imageui clgauge_read_imageui
#endif
