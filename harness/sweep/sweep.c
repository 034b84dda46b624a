/* The loop of a sweep: while the device fills one batch of outputs, the host's threads judge the last. */
#include "harness/sweep/sweep.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/launch/observer.h"
#include "harness/process/system.h"
#include "harness/sweep/outputs.h"

/* Seconds that a launch should take. Neighbouring inputs can cost several times as much, and a display's
 * watchdog wants every launch under 200 ms. */
#define LAUNCH_TIME 0.025
enum { GROWTH = 8, BLOCKS_A_TURN = 8, PLENTY = 1 << 22 };

/* Cells with the same output and the same rules. */
struct cell_group {
    size_t output;
    const struct rules *rules;
};

/* What one thread has found in the current batch. */
struct judge_thread {
    struct input_block *block;
    struct error_tally *tallies; /* by group */
    uint64_t *digests;           /* by output */
    double oracle_seconds, judge_seconds;
};

struct engine {
    struct sweep *sweep;
    struct device_side side;
    struct judge_thread *threads;
    struct cell_group *groups;
    size_t group_count, *group_of;
    char *operands[2]; /* of this chunk and the last */
    size_t chunks;
    uint64_t end; /* the position after the last sample that can be made yet */
};

static uint64_t first_sample_position(const struct sweep *sweep) {
    return (sweep->extent.enumerated + BLOCK - 1) / BLOCK * BLOCK;
}

void input_at(const struct sweep *sweep, uint64_t position, struct input *input) {
    if (sweep->search)
        search_input(sweep->search, position, input);
    else if (position < first_sample_position(sweep))
        enumerate(sweep->operation, position, input);
    else
        sample(&sweep->sampler, position - first_sample_position(sweep), input);
}

static void make_block(const struct engine *engine, const struct chunk *chunk, size_t block) {
    const struct sweep *sweep = engine->sweep;
    const struct operation *operation = sweep->operation;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK; i += sweep->search ? STRIP : 1) {
        void *places[MAX_OPERANDS];
        for (int k = 0; k < operation->operand_count; k++)
            places[k] = chunk->operands + (size_t)k * engine->side.plane +
                        i * (size_t)type_info[operation->operands[k]].size;
        if (sweep->search) {
            search_fill(sweep->search, chunk->position + i, places);
            continue;
        }
        struct input input;
        input_at(sweep, chunk->position + i, &input);
        for (int k = 0; k < operation->operand_count; k++)
            store_bits(operation->operands[k], places[k], 0, input.bits[k]);
    }
}

static void make_operands(struct engine *engine, struct chunk *chunk) {
    const struct operation *operation = engine->sweep->operation;
    const size_t plane = engine->side.plane;
    const size_t size = plane * (size_t)operation->operand_count;
    char **operands = &engine->operands[engine->chunks++ % 2];
    if (!*operands)
        *operands = allocate_aligned(size);
    if (launch_observer) /* it sees the gaps between planes too */
        memset(*operands, 0, size);
    chunk->operands = *operands;
    double started = now();
#pragma omp parallel for schedule(dynamic) num_threads(engine->sweep->task->threads)
    for (size_t block = 0; block < chunk->blocks; block++) {
        fesetenv(FE_DFL_ENV);
        make_block(engine, chunk, block);
    }
    engine->sweep->profile.inputs += now() - started;
}

/* The chunk after `last`, sized by how long that took. It has no inputs at the end of the sweep. */
static struct chunk next_chunk(struct engine *engine, const struct chunk *last) {
    const struct sweep *sweep = engine->sweep;
    struct chunk chunk = {.position = last->position + last->blocks * BLOCK};
    chunk.sampled = chunk.position >= first_sample_position(sweep);
    const uint64_t end = chunk.sampled ? engine->end : sweep->extent.enumerated;
    if (chunk.position >= end)
        return chunk;
    double factor = fmin(GROWTH, LAUNCH_TIME / engine->side.slowest);
    if (chunk.sampled && !last->sampled) /* other inputs, another cost */
        factor = 0;
    chunk.blocks = smaller(larger(1, (size_t)((double)last->blocks * factor)), engine->side.most_blocks);
    chunk.count = smaller(chunk.blocks * BLOCK, end - chunk.position);
    chunk.blocks = (chunk.count + BLOCK - 1) / BLOCK;
    if (chunk.sampled || !device_side_counts_up(&engine->side))
        make_operands(engine, &chunk);
    return chunk;
}

static void form_groups(struct engine *engine, const struct batch_of_outputs *batch) {
    engine->group_count = 0;
    for (size_t e = batch->first; e < batch->end; e++) {
        struct cell_group group = {batch->output_of[e], &engine->sweep->scores[e].rules};
        size_t c = 0;
        while (c < engine->group_count && !(engine->groups[c].output == group.output &&
                                            rules_equal(engine->groups[c].rules, group.rules)))
            c++;
        if (c == engine->group_count)
            engine->groups[engine->group_count++] = group;
        engine->group_of[e] = c;
    }
}

/* Planes of unlike types are as far apart as those of the widest, so a block has a place of its own in each.
 */
static void gather(const char *planes, size_t plane, const enum type *types, int count, size_t block,
                   const void **starts) {
    for (int k = 0; k < count; k++)
        starts[k] = planes + (size_t)k * plane + block * BLOCK * (size_t)type_info[types[k]].size;
}

static void judge_block(const struct engine *engine, struct judge_thread *thread,
                        const struct batch_of_outputs *batch, size_t block) {
    const struct operation *operation = engine->sweep->operation;
    const struct chunk *chunk = &batch->chunk;
    const void *operands[MAX_OPERANDS], *results[MAX_RESULTS];
    const double started = now();
    if (chunk->operands)
        gather(chunk->operands, engine->side.plane, operation->operands, operation->operand_count, block,
               operands);
    block_load(thread->block, chunk->operands ? operands : NULL, chunk->position + block * BLOCK,
               smaller(BLOCK, chunk->count - block * BLOCK));
    const double loaded = now();
    for (size_t o = 0; o < batch->output_count; o++) {
        gather(batch->outputs[o].host, engine->side.plane, operation->results, operation->result_count, block,
               results);
        thread->digests[o] += block_digest(thread->block, results);
        for (size_t c = 0; c < engine->group_count; c++)
            if (engine->groups[c].output == o)
                block_judge(thread->block, engine->groups[c].rules, results, &thread->tallies[c]);
    }
    for (size_t i = 0; engine->sweep->search && i < BLOCK; i += STRIP)
        search_note(engine->sweep->search, chunk->position + block * BLOCK + i,
                    block_badness(thread->block, engine->groups->rules) + i);
    thread->oracle_seconds += loaded - started;
    thread->judge_seconds += now() - loaded;
}

static void add_to_scores(struct engine *engine, const struct batch_of_outputs *batch) {
    struct sweep *sweep = engine->sweep;
    struct judge_thread *sum = &engine->threads[0];
    for (int t = 1; t < sweep->task->threads; t++) {
        for (size_t c = 0; c < engine->group_count; c++)
            tally_add(&sum->tallies[c], &engine->threads[t].tallies[c]);
        for (size_t o = 0; o < batch->output_count; o++)
            sum->digests[o] += engine->threads[t].digests[o];
    }
    for (size_t e = batch->first; e < batch->end; e++) {
        struct cell_score *score = &sweep->scores[e];
        score->digest += sum->digests[batch->output_of[e]];
        /* For a scalar, samples after an enumeration are repeats: each input counts once. */
        if (!(batch->chunk.sampled && sweep->extent.enumerated && score->cell->width == 1))
            tally_add(&score->tally, &sum->tallies[engine->group_of[e]]);
    }
}

/* Judges one batch while another is filled. Either may be NULL. */
static void step(struct engine *engine, const struct batch_of_outputs *judged,
                 struct batch_of_outputs *filled) {
    const int threads = engine->sweep->task->threads;
    const size_t blocks = judged ? judged->chunk.blocks : 0;
    if (judged)
        form_groups(engine, judged);
    size_t next = 0;
#pragma omp parallel for schedule(static, 1) num_threads(threads) if (blocks > 1)
    for (int t = 0; t < threads; t++) {
        if (t == 0 && filled)
            device_side_fill(&engine->side, filled);
        fesetenv(FE_DFL_ENV);
        struct judge_thread *thread = &engine->threads[t];
        for (size_t c = 0; c < engine->group_count; c++)
            tally_clear(&thread->tallies[c]);
        for (size_t o = 0; o < engine->side.most_outputs; o++)
            thread->digests[o] = 0;
        const size_t turn = blocks > 16 * BLOCKS_A_TURN ? BLOCKS_A_TURN : 1;
        for (size_t first; (first = __atomic_fetch_add(&next, turn, __ATOMIC_RELAXED)) < blocks;)
            for (size_t block = first; block < smaller(first + turn, blocks); block++)
                judge_block(engine, thread, judged, block);
    }
    if (judged)
        add_to_scores(engine, judged);
}

/* From the chunk after `chunk` up to engine->end. Returns the last one. */
static struct chunk run_chunks(struct engine *engine, struct chunk chunk) {
    struct sweep *sweep = engine->sweep;
    const double total = (double)(first_sample_position(sweep) + sweep->extent.sampled);
    /* A CPU device has nothing to gain from overlap, and its kernels' times would suffer. */
    const bool overlap = (!sweep->task->device.is_cpu || getenv("CLGAUGE_AS_GPU")) && !launch_observer,
               distrusted = sweep->distrusted;
    struct batch_of_outputs *last = NULL;
    for (size_t first = 0, turn = 0; !task_failed(sweep->task) && distrusted == sweep->distrusted; turn++) {
        const struct chunk next = first == 0 ? next_chunk(engine, &chunk) : chunk;
        if (next.count == 0)
            break;
        chunk = next;
        struct batch_of_outputs *batch = &engine->side.batches[overlap ? turn % 2 : 0];
        batch->chunk = chunk;
        batch->first = first;
        step(engine, last, batch);
        if (!overlap && !task_failed(sweep->task))
            step(engine, batch, NULL);
        if (launch_observer)
            sweep_show_failure(sweep, chunk.position, engine->side.plane);
        last = overlap ? batch : NULL;
        first = batch->end % sweep->count;
        task_progress(sweep->task, sweep->progress_from + (sweep->progress_to - sweep->progress_from) *
                                                              (double)chunk.position / total);
    }
    if (last && !task_failed(sweep->task))
        step(engine, last, NULL);
    return chunk;
}

/* A search that has found plenty of failures ends early: each costs a call of the scalar oracle. */
static void run_search(struct engine *engine) {
    struct sweep *sweep = engine->sweep;
    struct chunk chunk = {0};
    while (engine->end < sweep->extent.sampled && sweep->scores->tally.failures < PLENTY &&
           !task_failed(sweep->task)) {
        engine->end = search_next_round(sweep->search);
        chunk = run_chunks(engine, chunk);
    }
    sweep->made = engine->end;
}

static void run_once(struct sweep *sweep) {
    const int threads = sweep->task->threads;
    struct engine engine = {
        .sweep = sweep,
        .threads = allocate((size_t)threads, sizeof *engine.threads),
        .groups = allocate(sweep->count, sizeof *engine.groups),
        .group_of = allocate(sweep->count, sizeof *engine.group_of),
    };
    for (size_t e = 0; e < sweep->count; e++) {
        tally_clear(&sweep->scores[e].tally);
        sweep->scores[e].digest = sweep->scores[e].kernel_ns = 0;
        (e == 0 ? task_blame : task_blame_also)(sweep->task, sweep->scores[e].cell->index);
    }
    device_side_open(&engine.side, sweep);
    for (int t = 0; t < threads; t++)
        engine.threads[t] =
            (struct judge_thread){.block = block_new(sweep->operation),
                                  .tallies = allocate(sweep->count, sizeof(struct error_tally)),
                                  .digests = allocate_aligned(sweep->count * sizeof(uint64_t))};
    engine.end = sweep->search ? 0 : first_sample_position(sweep) + sweep->extent.sampled;
    sweep->made = sweep->extent.enumerated ? sweep->extent.enumerated : sweep->extent.sampled;
    if (sweep->search)
        run_search(&engine);
    else
        run_chunks(&engine, (struct chunk){0});
    device_side_close(&engine.side);
    for (int t = 0; t < threads; t++) {
        sweep->profile.oracle += engine.threads[t].oracle_seconds / threads;
        sweep->profile.judge += engine.threads[t].judge_seconds / threads;
        block_free(engine.threads[t].block);
        free(engine.threads[t].tallies);
        free(engine.threads[t].digests);
    }
    free(engine.threads);
    free(engine.groups);
    free(engine.group_of);
    free(engine.operands[0]);
    free(engine.operands[1]);
}

void sweep_run(struct sweep *sweep) {
    run_once(sweep);
    if (sweep->distrusted) /* nothing that the device vouched for so far can stand */
        run_once(sweep);
}
