/* The table of work-group kernels, and what each must compute. */
#include <string.h>

#include "harness/base/memory.h"
#include "suite/compiler/group.h"

static uint32_t sum_of(const uint32_t *values, uint32_t count) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void give_all(const struct group *g, uint32_t value) {
    for (uint32_t i = 0; i < g->size; i++)
        g->out[i] = value;
}

static void start_with_inputs(const struct group *g) {
    memcpy(g->out, g->in, g->size * sizeof *g->out);
}

static void maximum_to_first(const struct group *g) {
    g->out[0] = 0;
    for (uint32_t i = 0; i < g->count; i++)
        g->out[0] = g->in[i] > g->out[0] ? g->in[i] : g->out[0];
}

static void sum_to_first(const struct group *g) {
    g->out[0] = sum_of(g->in, g->count);
}

static void sum_to_all(const struct group *g) {
    give_all(g, sum_of(g->in, g->size));
}

static void place_of_least(const struct group *g) {
    uint32_t place = 0;
    for (uint32_t i = 0; i < g->size; i++)
        place = g->in[i] < g->in[place] ? i : place;
    give_all(g, place);
}

static void running_sums(const struct group *g) {
    for (uint32_t i = 0, sum = 0; i < g->size; i++)
        g->out[i] = sum += g->in[i];
}

/* Every work-item mixes in the value of the next, all at once. */
static void pass(const struct group *g) {
    const uint32_t first = g->out[0];
    for (uint32_t i = 0; i < g->size; i++)
        g->out[i] = mix(g->out[i], i + 1 < g->size ? g->out[i + 1] : first);
}

static void add_to_all(const struct group *g, uint32_t value) {
    for (uint32_t i = 0; i < g->size; i++)
        g->out[i] += value;
}

static void passed_around(const struct group *g) {
    start_with_inputs(g);
    for (uint32_t round = 0; round < g->rounds; round++)
        pass(g);
}

static void partly_sorted(const struct group *g) {
    start_with_inputs(g);
    for (uint32_t round = 0; round < g->rounds; round++) {
        for (uint32_t i = round % 2; i + 1 < g->size; i += 2) {
            const uint32_t a = g->out[i], b = g->out[i + 1];
            g->out[i] = a < b ? a : b;
            g->out[i + 1] = a < b ? b : a;
        }
    }
}

static void reversed(const struct group *g) {
    for (uint32_t i = 0; i < g->size; i++)
        g->out[i] = g->in[g->size - 1 - i];
}

static void live_values(const struct group *g) {
    for (uint32_t i = 0; i < g->size; i++) {
        const uint32_t seed = g->in[i];
        uint32_t result = mix(g->in[g->size - 1 - i] >> 8 & 0xff, seed >> 12 & 0xffff);
        result = mix(mix(result, seed >> (seed & 1 ? 1 : 2)), seed >> 20);
        g->out[i] = mix(mix(result, 3 * seed ^ 8 * seed), g->in[seed % g->count]);
    }
}

static void live_array(const struct group *g) {
    enum { KEPT = 5 };
    uint32_t(*kept)[KEPT] = allocate(g->size, sizeof *kept);
    for (uint32_t i = 0; i < g->size * KEPT; i++)
        kept[i / KEPT][i % KEPT] = g->in[i / KEPT] >> i % KEPT;
    for (uint32_t round = 0; round < g->rounds; round++) {
        for (uint32_t i = 0; i < g->size; i++)
            g->out[i] = kept[i][(i + round) % KEPT];
        for (uint32_t i = 0; i < g->size; i++)
            kept[i][round % KEPT] += g->out[g->size - 1 - i];
    }
    give_all(g, 0);
    for (uint32_t i = 0; i < g->size * KEPT; i++)
        g->out[i / KEPT] = mix(g->out[i / KEPT], kept[i / KEPT][i % KEPT]);
    free(kept);
}

static void transposed(const struct group *g) {
    uint32_t from = 0;
    for (uint32_t x = 0; x < g->shape[0]; x++)
        for (uint32_t y = 0; y < g->shape[1]; y++)
            for (uint32_t z = 0; z < g->shape[2]; z++)
                g->out[x + g->shape[0] * (y + g->shape[1] * z)] = g->in[from++];
}

static void tile_product(const struct group *g) {
    const uint32_t width = g->shape[0], height = g->shape[1];
    give_all(g, 0);
    for (uint32_t i = 0; i < g->size; i++) {
        const uint32_t x = i % width, row = i - x, column = i - i % (width * height) + x;
        for (uint32_t round = 0; round < g->rounds; round++)
            for (uint32_t k = 0; k < width && k < height && k < 8; k++)
                g->out[i] += g->in[row + k + round % 3 * g->size] * (g->in[column + k * width + 1] + round);
    }
}

static void barrier_if(const struct group *g) {
    const bool odd = g->index % 2;
    for (uint32_t i = 0; i < g->size; i++)
        g->out[i] = g->in[i] ^ (odd ? i : 0);
    pass(g);
    add_to_all(g, odd ? 7 : 0);
    if (g->index % 3 == 2 || g->rounds <= 1)
        return;
    const uint32_t first = g->out[0];
    for (uint32_t i = 0; i < g->size; i += 2)
        g->out[i] = mix(g->out[i], i + 1 < g->size ? g->out[i + 1] : first);
}

static void barrier_nest(const struct group *g) {
    start_with_inputs(g);
    for (uint32_t outer = 0; outer < g->rounds; outer += outer ? 1 : 2) {
        for (uint32_t inner = 0; inner <= outer && inner <= g->index; inner++)
            pass(g);
        add_to_all(g, outer);
    }
}

static void barrier_call(const struct group *g) {
    const uint32_t choice = (g->index + g->rounds) % 3;
    start_with_inputs(g);
    pass(g);
    if (choice == 0) {
        add_to_all(g, 1);
        pass(g);
    }
    for (uint32_t i = 0; choice == 1 && i < g->size; i++)
        g->out[i] = ~g->out[i];
}

static void most_hex_digits(const struct group *g) {
    uint32_t all = 1;
    for (uint32_t i = 0; i < g->size; i++)
        all |= g->in[i] >> (g->in[i] & 31);
    give_all(g, (uint32_t)(35 - __builtin_clz(all)) / 4);
}

static void ragged_loop(const struct group *g) {
    start_with_inputs(g);
    for (uint32_t round = 0; round < g->rounds; round++) {
        for (uint32_t i = 0; i < g->size; i++)
            for (uint32_t k = 0; k < g->in[i + g->size] % 7 && (g->out[i] & 7) != k; k++)
                g->out[i] = mix(g->out[i], k);
        pass(g);
    }
}

static void guarded_barrier(const struct group *g) {
    for (uint32_t i = 0; i < g->size; i++) {
        const uint32_t next = g->in[(i + 1) % g->size], turns = 2 + i % 8;
        g->out[i] = mix(mix(g->in[i], next) + 1, next) + turns * (turns - 1) / 2 - 1;
    }
}

static void guarded_rounds(const struct group *g) {
    start_with_inputs(g);
    for (uint32_t round = 0; round < g->rounds; round++) {
        pass(g);
        add_to_all(g, round);
    }
    for (uint32_t i = 0; i < g->size; i++)
        for (uint32_t k = 0; k < g->in[i + g->size] % 4; k++)
            g->out[i] += g->rounds + k;
}

static void both_reversed(const struct group *g) {
    for (uint32_t i = 0; i < g->size; i++)
        g->out[i] = mix(g->in[g->size - 1 - i], g->in[2 * g->size - 1 - i]);
}

static void long_loop(const struct group *g) {
    start_with_inputs(g);
    for (uint32_t i = 0; i < g->size; i++) {
        const uint32_t steps = g->index == 0 && i == g->size - 1 ? g->rounds << 15 : g->rounds;
        for (uint32_t k = 0; k < steps; k++)
            g->out[i] = mix(g->out[i] >> 3, g->out[i] ^ k);
    }
}

static void counted_loops(const struct group *g) {
    for (uint32_t i = 0; i < g->size; i++) {
        const uint32_t n = g->in[i] % 40, triangle = n * (n - 1) / 2, terms = (n + 4) / 3 + 1;
        const uint32_t squares = triangle * (2 * n - 1) / 3 + g->in[i + g->size] * triangle;
        const uint32_t wrapped = 240 * n + triangle - (n > 16 ? 256 * (n - 16) : 0);
        const uint32_t down = terms * n - 3 * terms * (terms - 1) / 2;
        uint32_t found = 0;
        while (found < g->count && found < 20 && g->in[found] % 8 != i % 8)
            found++;
        g->out[i] = mix(mix(mix(squares, wrapped), down), found);
    }
}

enum { ATOMIC_WORDS = 11 };

static void apply_atomics(const struct group *g, uint32_t *words) {
    const uint32_t sign = UINT32_C(1) << 31; /* flipping it orders signed values as unsigned ones */
    for (uint32_t i = 0; i < g->size; i++) {
        const uint32_t value = g->in[i];
        words[0] += value;
        words[1] -= value;
        words[2]++;
        words[3]--;
        words[4] = value < words[4] ? value : words[4];
        words[5] = value > words[5] ? value : words[5];
        words[6] = (value ^ sign) < (words[6] ^ sign) ? value : words[6];
        words[7] = (value ^ sign) > (words[7] ^ sign) ? value : words[7];
        words[8] &= ~(UINT32_C(1) << value % 31);
        words[9] |= UINT32_C(1) << value % 29;
        words[10] ^= value;
    }
}

static void atomic_local(const struct group *g) {
    uint32_t words[ATOMIC_WORDS], result = 0;
    for (size_t k = 0; k < ATOMIC_WORDS; k++)
        words[k] = SHARED_START;
    apply_atomics(g, words);
    for (size_t k = 0; k < ATOMIC_WORDS; k++)
        result = mix(result, words[k]);
    give_all(g, result);
}

static void atomic_global(const struct group *g) {
    apply_atomics(g, g->shared);
}

static void atomic_ticket(const struct group *g) {
    sum_to_all(g);
    for (uint32_t i = 0; i < g->size; i++)
        g->out[i] += i;
}

static void atomic_retry(const struct group *g) {
    sum_to_all(g);
    g->shared[0] += g->out[0];
}

static void histogram(const struct group *g) {
    for (uint32_t i = 0; i < g->count; i++)
        g->shared[g->in[i] % SHARED_WORDS]++;
}

static const struct exact_test reductions[] = {
    GROUP_TEST("max_tree", F32, group_lines, .answer = maximum_to_first, .float_bits = 24),
    GROUP_TEST("sum_halving", U32, group_lines, .answer = sum_to_first, .scratch = true),
    GROUP_TEST("sum_strided", F32, group_lines, .answer = sum_to_all,
               .float_bits = 10), /* exact for up to 2^14 work-items */
    GROUP_TEST("argmin", U32, group_lines, .answer = place_of_least),
    GROUP_TEST("sum_serial", U32, group_lines, .answer = sum_to_all, .scratch = true),
    GROUP_TEST("scan_in_place", U32, group_lines, .answer = running_sums, .scratch = true),
    GROUP_TEST("scan_swapping", U32, group_lines, .answer = running_sums, .scratch = true),
    GROUP_TEST("scan_tree", U32, group_lines, .answer = running_sums),
};

static const struct exact_test exchanges[] = {
    GROUP_TEST("rotate_loop", U32, group_lines, .answer = passed_around, .scratch = true),
    GROUP_TEST("global_fence", U32, group_lines, .answer = passed_around),
    GROUP_TEST("sort_steps", U32, group_lines, .answer = partly_sorted),
    GROUP_TEST("async_copy", U32, group_lines, .answer = reversed, .scratch = true),
    GROUP_TEST("live_values", U32, group_lines, .answer = live_values, .scratch = true),
    GROUP_TEST("live_array", U32, group_lines, .answer = live_array, .scratch = true),
    GROUP_TEST("transpose", U32, group_shapes, .answer = transposed, .scratch = true),
    GROUP_TEST("tile_product", U32, group_shapes, .answer = tile_product),
};

static const struct exact_test control[] = {
    GROUP_TEST("barrier_if", U32, group_lines, .answer = barrier_if, .scratch = true),
    GROUP_TEST("barrier_nest", U32, group_lines, .answer = barrier_nest, .scratch = true),
    GROUP_TEST("barrier_call", U32, group_lines, .answer = barrier_call, .scratch = true),
    GROUP_TEST("barrier_while", U32, group_lines, .answer = most_hex_digits),
    GROUP_TEST("ragged_loop", U32, group_lines, .answer = ragged_loop, .scratch = true),
    GROUP_TEST("long_loop", U32, group_lines, .answer = long_loop),
    GROUP_TEST("counted_loops", U32, group_lines, .answer = counted_loops),
};

static const struct exact_test atomics[] = {
    GROUP_TEST("atomic_local", U32, group_lines, .answer = atomic_local),
    GROUP_TEST("atomic_global", U32, group_lines, .answer = atomic_global),
    GROUP_TEST("atomic_ticket", U32, group_lines, .answer = atomic_ticket, .scratch = true),
    GROUP_TEST("atomic_retry", U32, group_lines, .answer = atomic_retry),
    GROUP_TEST("histogram", U32, group_lines, .answer = histogram),
};

/* A compiler may copy the code of two work-items where it would loop over more. */
static const struct exact_variant sizes_from_four[] = {{"local=4", .items = {4}},
                                                       {"local=2", .items = {2}},
                                                       {"local=33", .items = {33}},
                                                       {"local=max", .items = {0}}};
static const struct exact_variants from_four = {sizes_from_four, COUNT_OF(sizes_from_four), .quick = 1};

static const struct exact_test barriers[] = {
    {GROUP_ROW("guarded_barrier", U32, group_few_lines, .answer = guarded_barrier, .scratch = true),
     .quick = TYPE_BIT(U32)},
    {GROUP_ROW("guarded_rounds", U32, group_few_lines, .answer = guarded_rounds, .scratch = true)},
    {GROUP_ROW("unentered_loop", U32, from_four, .answer = reversed, .scratch = true), .quick = TYPE_BIT(U32),
     .unoptimised = true},
    {GROUP_ROW("unentered_barrier", U32, group_few_lines, .answer = reversed, .scratch = true)},
    {GROUP_ROW("reused_local", U32, group_few_lines, .answer = both_reversed)},
};

GROUP_FILE(reductions, 1)
GROUP_FILE(exchanges, 2)
GROUP_FILE(control, 3)
GROUP_FILE(atomics, 4)
GROUP_FILE(barriers, 5)
