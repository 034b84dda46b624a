/* An image that one kernel both reads and writes. */

#if HAS(read_then_write)
/* The first half of `out` gets the old pixels, and the second half the new ones. */
kernel void read_then_write(global COLOR *out, read_write IMAGE image, global const int4 *places, uint count,
                            global const COLOR *in) {
    const size_t i = get_global_id(0);
    if (i >= count)
        return;
    out[i] = READ(image, places[i].PLACE);
    WRITE(image, places[i].PLACE, in[i]);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    out[count + i] = READ(image, places[i].PLACE);
}
#endif
