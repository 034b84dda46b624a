"""The mean of 4096 squares, with PyOpenCL. One of its kernels has a fault: see docs/tutorial.md."""
import numpy as np
import pyopencl as cl

SOURCE = """
kernel void square(global float *out, global const float *in) {
    size_t i = get_global_id(0);
    out[i] = in[i] * in[i];
}

kernel void add_up(global float *sums, global const float *in, local float *part) {
    size_t me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
        if (me < gap)
            part[me] += part[me + gap];
    }
    if (me == 0)
        sums[get_group_id(0)] = part[0];
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()

values = np.random.default_rng(1).random(4096, dtype=np.float32)
sums = np.empty(64, np.float32)
values_buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
squares_buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
sums_buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, sums.nbytes)

program.square(queue, values.shape, None, squares_buffer, values_buffer)
program.add_up(queue, values.shape, (64,), sums_buffer, squares_buffer, cl.LocalMemory(64 * 4))
cl.enqueue_copy(queue, sums, sums_buffer)
print(f"{sums.sum() / values.size:.4f}, and NumPy says {np.mean(values**2):.4f}")
