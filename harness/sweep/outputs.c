#include "harness/sweep/outputs.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/launch/observer.h"
#include "harness/process/system.h"

enum {
    PAGE = 4096,
    VOTERS = 1024,         /* work-groups of the comparison */
    WORTH_COMPARING = 128, /* blocks: a smaller chunk is read back sooner than compared */
};

static size_t element_size(const struct operation *operation) {
    size_t size = 1;
    for (int k = 0; k < operation->operand_count; k++)
        size = larger(size, (size_t)type_info[operation->operands[k]].size);
    for (int r = 0; r < operation->result_count; r++)
        size = larger(size, (size_t)type_info[operation->results[r]].size);
    return size;
}

static bool is_long(const struct sweep *sweep) {
    return sweep->extent.enumerated > UINT16_MAX + 1;
}

/* CLGAUGE_AS_GPU=1 takes a GPU's path on a CPU device, which is how the tests reach it. */
static bool shares_memory(const struct task *task) {
    return task->device.is_cpu && !getenv("CLGAUGE_AS_GPU");
}

static void open_support(struct device_side *side) {
    struct task *task = side->sweep->task;
    char *source = kernel_source("", "sweep/support.cl"), *log;
    side->support = task_build(task, source, "", &log); /* without it, the host does that work */
    free(source);
    free(log);
    side->count_up = ocl_kernel_new(side->support, "count_up");
    if (side->support && !shares_memory(task) && side->sweep->count > 1 && !side->sweep->distrusted) {
        side->compare = ocl_kernel_new(side->support, "compare");
        side->votes = ocl_buffer_new(task->ocl, VOTERS * sizeof(uint32_t));
    }
}

void device_side_open(struct device_side *side, struct sweep *sweep) {
    const struct operation *operation = sweep->operation;
    const struct device *device = &sweep->task->device;
    const size_t block_bytes = BLOCK * element_size(operation),
                 planes = larger((size_t)operation->operand_count, (size_t)operation->result_count);
    *side =
        (struct device_side){.sweep = sweep, .most_outputs = smaller(sweep->count, is_long(sweep) ? 6 : 24)};
    /* A GPU wants long transfers; a CPU, chunks that stay in its caches. All buffers fit in a quarter of the
     * device. */
    size_t bytes = !is_long(sweep) && (sweep->task->threads < 4 || !sweep->search) ? 2 << 20
                   : shares_memory(sweep->task)                                    ? 16 << 20
                                                                                   : 32 << 20;
    bytes = smaller(
        bytes, smaller(device->max_allocation, device->global_memory / 4 / (2 * side->most_outputs + 1)));
    size_t needed = (larger(sweep->extent.enumerated, sweep->extent.sampled) + BLOCK - 1) / BLOCK;
    side->most_blocks = larger(1, smaller(needed, bytes / (block_bytes * planes)));
    side->plane = (uint32_t)(side->most_blocks * block_bytes);
    side->in = ocl_buffer_new(sweep->task->ocl, (size_t)side->plane * (size_t)operation->operand_count);
    for (size_t b = 0; b < COUNT_OF(side->batches); b++) {
        side->batches[b].output_of = allocate(sweep->count, sizeof(size_t));
        side->batches[b].outputs = allocate(side->most_outputs, sizeof(struct output));
    }
    if ((is_long(sweep) || getenv("CLGAUGE_AS_GPU")) && !launch_observer)
        open_support(side);
}

void device_side_close(struct device_side *side) {
    for (size_t b = 0; b < COUNT_OF(side->batches); b++) {
        for (size_t i = 0; i < side->most_outputs; i++) {
            ocl_buffer_free(side->batches[b].outputs[i].buffer);
            ocl_buffer_free(side->batches[b].outputs[i].pinned);
        }
        free(side->batches[b].outputs);
        free(side->batches[b].output_of);
    }
    ocl_buffer_free(side->in);
    ocl_buffer_free(side->votes);
    ocl_kernel_free(side->count_up);
    ocl_kernel_free(side->compare);
    ocl_program_free(side->support);
}

bool device_side_counts_up(const struct device_side *side) {
    const struct operation *operation = side->sweep->operation;
    return operation->operand_count == 1 && operand_bits(operation) == 32 && !operation->function->tame &&
           !launch_observer;
}

static size_t chunk_bytes(const struct chunk *chunk, enum type type) {
    return chunk->blocks * BLOCK * (size_t)type_info[type].size;
}

static bool has_counted_up(struct device_side *side, const struct chunk *chunk) {
    struct random random = random_at(side->sweep->sampler.seed, chunk->position);
    uint32_t seen[BLOCK] = {0}, offset = BLOCK * random_below(&random, chunk->blocks);
    ocl_read(side->in, offset * sizeof *seen, sizeof seen, seen);
    size_t i = 0;
    while (i < BLOCK && seen[i] == (uint32_t)(chunk->position + offset + i))
        i++;
    return i == BLOCK;
}

/* A device that cannot even count gets its inputs from the host, or the function would take the blame. */
static void count_up(struct device_side *side, const struct chunk *chunk) {
    const uint32_t first = (uint32_t)chunk->position;
    if (side->count_up) {
        const struct ocl_argument arguments[] = {ARG_BUFFER(side->in), ARG_VALUE(first)};
        ocl_launch(
            side->count_up,
            sweep_range(side->sweep->task, BLOCK, ocl_kernel_group_limit(side->count_up), chunk->blocks),
            arguments, COUNT_OF(arguments));
        if (has_counted_up(side, chunk))
            return;
        ocl_kernel_free(side->count_up);
        side->count_up = NULL;
    }
    uint32_t *bits = allocate(chunk->blocks * BLOCK, sizeof *bits);
    for (size_t i = 0; i < chunk->blocks * BLOCK; i++)
        bits[i] = first + (uint32_t)i;
    ocl_write(side->in, 0, chunk_bytes(chunk, U32), bits);
    free(bits);
}

static void send_operands(struct device_side *side, const struct chunk *chunk) {
    const struct operation *operation = side->sweep->operation;
    for (size_t i = 0; i < side->sweep->count; i++)
        (i == 0 ? task_blame : task_blame_also)(side->sweep->task, side->sweep->scores[i].cell->index);
    if (!chunk->operands)
        count_up(side, chunk);
    for (int k = 0; chunk->operands && k < operation->operand_count; k++)
        ocl_write(side->in, (size_t)k * side->plane, chunk_bytes(chunk, operation->operands[k]),
                  chunk->operands + (size_t)k * side->plane);
}

static void launch(struct device_side *side, struct cell_score *score, const struct chunk *chunk,
                   struct output *output) {
    struct task *task = side->sweep->task;
    const struct operation *operation = side->sweep->operation;
    const size_t size = (size_t)side->plane * (size_t)operation->result_count;
    task_blame(task, score->cell->index);
    if (launch_observer)
        sweep_show_launch(task, score->cell, chunk->operands, side->plane, chunk->blocks);
    if (!output->buffer)
        output->buffer =
            shares_memory(task) ? ocl_buffer_new_on_host(task->ocl, size) : ocl_buffer_new(task->ocl, size);
    ocl_unmap(output->buffer);
    for (int r = 0; r < operation->result_count; r++) {
        const uint64_t poison = poison_word(operation->results[r]);
        ocl_fill(output->buffer, (size_t)r * side->plane, chunk_bytes(chunk, operation->results[r]), &poison,
                 sizeof poison);
    }
    double started = now();
    uint64_t nanoseconds =
        sweep_launch(task, score->cell, side->in, output->buffer, side->plane, chunk->blocks);
    score->kernel_ns += nanoseconds;
    side->slowest = fmax(side->slowest, nanoseconds && !task->device.simulated ? (double)nanoseconds * 1e-9
                                                                               : now() - started);
    side->sweep->profile.device += (double)nanoseconds * 1e-9;
}

static void fetch(struct device_side *side, const struct chunk *chunk, struct output *output) {
    struct task *task = side->sweep->task;
    const struct operation *operation = side->sweep->operation;
    if (!shares_memory(task) && !output->pinned)
        output->pinned =
            ocl_buffer_new_on_host(task->ocl, (size_t)side->plane * (size_t)operation->result_count);
    output->host = ocl_map(output->pinned ? output->pinned : output->buffer);
    for (int r = 0; output->host && output->pinned && r < operation->result_count; r++) {
        size_t offset = (size_t)r * side->plane, bytes = chunk_bytes(chunk, operation->results[r]);
        /* A short read must not leave the last cell's right answers in place: poison is strewn, thickest at
         * the end. */
        for (size_t end = bytes; end > 0; end -= smaller(end, end + 4 * PAGE > bytes ? PAGE / 16 : 16 * PAGE))
            *(uint64_t *)(output->host + offset + end - sizeof(uint64_t)) =
                poison_word(operation->results[r]);
        ocl_read(output->buffer, offset, bytes, output->host + offset);
    }
}

static bool equal_on_host(const struct device_side *side, const struct chunk *chunk, const struct output *a,
                          const struct output *b) {
    const struct operation *operation = side->sweep->operation;
    bool equal = a->host && b->host;
    for (int r = 0; equal && r < operation->result_count; r++)
        equal = memcmp(a->host + (size_t)r * side->plane, b->host + (size_t)r * side->plane,
                       chunk_bytes(chunk, operation->results[r])) == 0;
    return equal;
}

static bool equal_on_device(struct device_side *side, size_t bytes, const struct output *a,
                            const struct output *b) {
    const uint32_t count = (uint32_t)(bytes / 16), token = ++side->token;
    const size_t local = smaller(smaller(256, ocl_kernel_group_limit(side->compare)),
                                 side->sweep->task->device.max_item_sizes[0]);
    const struct ocl_argument arguments[] = {ARG_BUFFER(a->buffer), ARG_BUFFER(b->buffer), ARG_VALUE(count),
                                             ARG_BUFFER(side->votes), ARG_VALUE(token)};
    ocl_launch(side->compare, (struct ocl_range){.global = {VOTERS * local}, .local = {local}}, arguments,
               COUNT_OF(arguments));
    uint32_t votes[VOTERS] = {0};
    ocl_read(side->votes, 0, sizeof votes, votes);
    size_t i = 0;
    while (i < VOTERS && votes[i] == token)
        i++;
    return i == VOTERS;
}

static bool finds_flip(struct device_side *side, size_t bytes, struct output *fresh,
                       const struct output *known, size_t place, struct random *random) {
    unsigned char seen = 0;
    ocl_read(fresh->buffer, place, 1, &seen);
    const unsigned char flipped = seen ^ (unsigned char)(1 << random_below(random, 8));
    ocl_write(fresh->buffer, place, 1, &flipped);
    const bool found = !equal_on_device(side, bytes, fresh, known);
    ocl_write(fresh->buffer, place, 1, &seen);
    return found;
}

/* The device is the suspect, so its word that two outputs are equal is checked: a random piece is compared
 * on the host each time, and once a chunk it has to find one bit that was flipped at a random place. At each
 * new size it has to find one in each lane of its vectors too, and at both ends. */
static bool is_believable(struct device_side *side, size_t bytes, struct output *fresh,
                          const struct output *known) {
    struct random random = random_at(side->sweep->sampler.seed, side->token);
    unsigned char piece[BLOCK] = {0};
    const size_t offset = random_below(&random, bytes / sizeof piece) * sizeof piece,
                 byte = offset + random_below(&random, sizeof piece);
    ocl_read(fresh->buffer, offset, sizeof piece, piece);
    if (!known->host || memcmp(piece, known->host + offset, sizeof piece) != 0)
        return false;
    const size_t places[] = {byte, byte ^ 4, byte ^ 8, byte ^ 12, 0, bytes - 1};
    const size_t count = side->proved_bytes != bytes ? COUNT_OF(places) : !side->compare_proved;
    for (size_t i = 0; i < count; i++)
        if (!finds_flip(side, bytes, fresh, known, places[i], &random))
            return false;
    side->proved_bytes = bytes;
    side->compare_proved = true;
    return true;
}

/* The place of an earlier output of the batch that equals the fresh one; else the fresh one's own. */
static size_t find_twin(struct device_side *side, struct batch_of_outputs *batch) {
    const struct operation *operation = side->sweep->operation;
    const struct chunk *chunk = &batch->chunk;
    struct output *fresh = &batch->outputs[batch->output_count];
    /* The gaps between planes hold stale results, which can only make equal outputs look different. */
    const size_t bytes = (size_t)(operation->result_count - 1) * side->plane +
                         chunk_bytes(chunk, operation->results[operation->result_count - 1]);
    const bool worthwhile = chunk->blocks >= smaller(WORTH_COMPARING, side->most_blocks) &&
                            (operation->result_count == 1 || chunk->blocks == side->most_blocks);
    for (size_t i = batch->output_count; side->compare && worthwhile && i-- > 0;) {
        if (!equal_on_device(side, bytes, fresh, &batch->outputs[i]))
            continue;
        if (is_believable(side, bytes, fresh, &batch->outputs[i]))
            return i;
        side->sweep->distrusted = true;
        ocl_kernel_free(side->compare);
        side->compare = NULL;
    }
    fetch(side, chunk, fresh);
    for (size_t i = batch->output_count; !(side->compare && worthwhile) && i-- > 0;)
        if (equal_on_host(side, chunk, fresh, &batch->outputs[i]))
            return i;
    return batch->output_count;
}

void device_side_fill(struct device_side *side, struct batch_of_outputs *batch) {
    struct sweep *sweep = side->sweep;
    const double started = now(), device_before = sweep->profile.device;
    if (batch->first == 0) {
        side->slowest = 0;
        side->compare_proved = false;
        send_operands(side, &batch->chunk);
    }
    batch->output_count = 0;
    for (batch->end = batch->first;
         batch->end < sweep->count && batch->output_count < side->most_outputs && !task_failed(sweep->task);
         batch->end++) {
        launch(side, &sweep->scores[batch->end], &batch->chunk, &batch->outputs[batch->output_count]);
        batch->output_of[batch->end] = find_twin(side, batch);
        batch->output_count += batch->output_of[batch->end] == batch->output_count;
    }
    sweep->profile.transfer += now() - started - (sweep->profile.device - device_before);
}
