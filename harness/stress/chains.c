#include "harness/stress/chains.h"

#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/launch/poison.h"

size_t stress_group_size(const struct task *task, struct ocl_kernel *kernel) {
    size_t limit = smaller(ocl_kernel_group_limit(kernel), task->device.max_item_sizes[0]), size = MOST_GROUP;
    while (size > 1 && size > limit)
        size /= 2;
    return size;
}

struct compute_chain chain_new(struct task *task, struct ocl_program *program, enum stress_test test,
                               size_t items, uint32_t steps) {
    struct compute_chain chain = {.test = test, .items = items, .steps = steps};
    if (stress_refusal(&task->device, test))
        return chain;
    chain.kernel = ocl_kernel_new(program, stress_tests[test].kernel);
    chain.group = stress_group_size(task, chain.kernel);
    chain.period = test == STRESS_LOCAL ? (uint32_t)chain.group : CHAIN_PERIOD;
    struct random random = random_at(task->settings.seed, test);
    for (size_t i = 0; i < chain.period; i++)
        chain.want[i] = (uint32_t)random_bits(&random);
    chain.start = ocl_buffer_new(task->ocl, sizeof chain.want);
    ocl_write(chain.start, 0, sizeof chain.want, chain.want);
    chain_results(test, chain.want, chain.period, steps);
    return chain;
}

void chain_free(struct compute_chain *chain) {
    ocl_buffer_free(chain->start);
    ocl_kernel_free(chain->kernel);
    *chain = (struct compute_chain){0};
}

uint64_t chain_launch(const struct compute_chain *chain, struct ocl_buffer *out) {
    const struct ocl_argument arguments[] = {ARG_BUFFER(out), ARG_BUFFER(chain->start),
                                             ARG_VALUE(chain->period), ARG_VALUE(chain->steps)};
    return ocl_launch(chain->kernel, (struct ocl_range){.global = {chain->items}, .local = {chain->group}},
                      arguments, COUNT_OF(arguments));
}

struct verification chain_verify(const struct compute_chain *chain, struct ocl_buffer *out, uint32_t *copy) {
    const uint32_t poison = (uint32_t)poison_bits(U32, POISON_NAN);
    ocl_fill(out, 0, chain->items * sizeof *copy, &poison, sizeof poison);
    struct verification verification = {
        .test = chain->test, .words = chain->items, .kernel_ns = chain_launch(chain, out)};
    ocl_read(out, 0, chain->items * sizeof *copy, copy);
    for (size_t first = 0; first < chain->items; first += chain->period) {
        size_t count = smaller(chain->period, chain->items - first);
        if (memcmp(copy + first, chain->want, count * sizeof *copy) == 0)
            continue;
        for (size_t i = 0; i < count; i++)
            if (copy[first + i] != chain->want[i])
                verification_add_wrong(&verification, first + i, copy[first + i], chain->want[i]);
    }
    snprintf(verification.what, sizeof verification.what, "%s",
             verification.got == poison ? "the word was never written" : "the end of a chain of operations");
    return verification;
}
