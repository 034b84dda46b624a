#include "harness/stress/blocks.h"

#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/stress/chains.h"

enum {
    WINDOW_WORDS = 16 * COLUMNS, /* that the host reads at each visit */
    COPY_WORDS = 1 << 20,
    MOST_EXAMINED = 8, /* by a process: each reads a block back up to four times */
    REPEATS = 2,
};

/* As check_pattern writes it. */
struct check_report {
    uint32_t sums[COLUMNS], count;
    struct {
        uint32_t index, word;
    } slots[SLOTS];
};

/* The wrong word that the host plants. */
struct planted_word {
    size_t index;
    uint32_t word;
};

struct memory_blocks blocks_new(struct task *task, struct ocl_program *program, size_t count, size_t bytes,
                                uint64_t seed) {
    struct memory_blocks blocks = {
        .task = task,
        .write = ocl_kernel_new(program, "write_pattern"),
        .check = ocl_kernel_new(program, "check_pattern"),
        .first_row = ocl_buffer_new(task->ocl, sizeof(uint32_t[COLUMNS])),
        .report = ocl_buffer_new(task->ocl, sizeof(struct check_report)),
        .items = allocate(count, sizeof(struct memory_block)),
        .count = count,
        .words = bytes / sizeof(uint32_t),
        .seed = seed,
        .copy = allocate(COPY_WORDS, sizeof(uint32_t)),
    };
    blocks.write_group = stress_group_size(task, blocks.write);
    blocks.check_group = stress_group_size(task, blocks.check);
    for (size_t i = 0; i < count; i++) {
        blocks.items[i] = (struct memory_block){ocl_buffer_new(task->ocl, bytes), i};
        ocl_fill(blocks.items[i].buffer, 0, sizeof(uint32_t), &(uint32_t){0}, sizeof(uint32_t));
        ocl_read(blocks.items[i].buffer, 0, sizeof(uint32_t), blocks.copy);
    }
    return blocks;
}

void blocks_free(struct memory_blocks *blocks) {
    for (size_t i = 0; i < blocks->count; i++)
        ocl_buffer_free(blocks->items[i].buffer);
    ocl_buffer_free(blocks->first_row);
    ocl_buffer_free(blocks->report);
    ocl_kernel_free(blocks->write);
    ocl_kernel_free(blocks->check);
    free(blocks->items);
    free(blocks->copy);
    *blocks = (struct memory_blocks){0};
}

/* Either kernel, over a block and the pattern that it should hold. */
static uint64_t launch(struct memory_blocks *blocks, bool checking, const struct memory_block *block,
                       const struct memory_pattern *pattern) {
    ocl_write(blocks->first_row, 0, sizeof pattern->first_row, pattern->first_row);
    const struct ocl_argument arguments[] = {ARG_BUFFER(block->buffer), ARG_BUFFER(blocks->first_row),
                                             ARG_VALUE(pattern->stride), ARG_BUFFER(blocks->report)};
    struct ocl_range range = {.global = {blocks->words / TILE_ROWS},
                              .local = {checking ? blocks->check_group : blocks->write_group}};
    return ocl_launch(checking ? blocks->check : blocks->write, range, arguments, checking ? 4 : 3);
}

static uint64_t write_block(struct memory_blocks *blocks, const struct memory_block *block) {
    struct memory_pattern pattern;
    pattern_make(&pattern, blocks->seed, block->pattern);
    return launch(blocks, false, block, &pattern);
}

void blocks_prime(struct memory_blocks *blocks) {
    for (size_t i = 0; i < blocks->count; i++)
        write_block(blocks, &blocks->items[i]);
}

/* The host's own comparison of `count` words. */
static void scan(struct memory_blocks *blocks, const struct memory_block *block,
                 const struct memory_pattern *pattern, struct planted_word planted, size_t first,
                 size_t count, struct verification *verification) {
    for (size_t end = first + count; first < end && !task_failed(blocks->task); first += COPY_WORDS) {
        size_t piece = smaller(COPY_WORDS, end - first);
        ocl_read(block->buffer, first * sizeof(uint32_t), piece * sizeof(uint32_t), blocks->copy);
        for (size_t i = 0; i < piece; i++) {
            uint32_t want = first + i == planted.index ? planted.word : pattern_word(pattern, first + i);
            if (blocks->copy[i] != want)
                verification_add_wrong(verification, first + i, blocks->copy[i], want);
        }
    }
}

/* Returns what is amiss with the device's report, or NULL. Its wrong words go into `verification`. */
static const char *what_is_amiss(const struct check_report *report, const struct memory_pattern *pattern,
                                 struct planted_word planted, struct verification *verification) {
    bool planted_found = false;
    for (size_t i = 0; i < smaller(report->count, SLOTS); i++) {
        uint32_t index = report->slots[i].index, word = report->slots[i].word,
                 want = index == planted.index ? planted.word : pattern_word(pattern, index);
        if (index == planted.index && word == want)
            planted_found = true;
        else if ((index || word) && index < verification->words && word != want) /* a slot may be skipped */
            verification_add_wrong(verification, index, word, want);
    }
    if (report->count > SLOTS) /* which errors got a slot is a matter of timing */
        verification->signature = 0;
    if (verification->wrong)
        return "as the device read it";
    if (report->count != 1 || !planted_found)
        return report->count ? "the device's check misreported a wrong word that the host had planted"
                             : "the device's check missed a wrong word that the host had planted";
    for (size_t column = 0; column < COLUMNS; column++) {
        uint32_t want = pattern_column_sum(pattern, column, verification->words / COLUMNS);
        if (column == planted.index % COLUMNS)
            want += planted.word - pattern_word(pattern, planted.index);
        if (report->sums[column] != want)
            return "the device found no wrong word, but its sums are wrong";
    }
    return NULL;
}

/* With `thorough`, any doubt makes the host read the whole block. */
static struct verification check_block(struct memory_blocks *blocks, const struct memory_block *block,
                                       bool thorough) {
    struct memory_pattern pattern;
    pattern_make(&pattern, blocks->seed, block->pattern);
    struct planted_word planted = {.index = pattern.draw % blocks->words};
    planted.word = pattern_word(&pattern, planted.index) ^ 1U << (pattern.draw >> 59);
    struct check_report report = {0};
    ocl_fill(block->buffer, planted.index * sizeof planted.word, sizeof planted.word, &planted.word,
             sizeof planted.word);
    ocl_fill(blocks->report, 0, sizeof report, &report.count, sizeof report.count);
    uint64_t kernel_ns = launch(blocks, true, block, &pattern);
    ocl_read(blocks->report, 0, sizeof report, &report);

    struct verification by_device = {.test = STRESS_MEMORY, .words = blocks->words}, by_host = by_device;
    const char *doubt = what_is_amiss(&report, &pattern, planted, &by_device);
    size_t window = (pattern.draw >> 32) % (blocks->words / WINDOW_WORDS) * WINDOW_WORDS;
    scan(blocks, block, &pattern, planted, window, WINDOW_WORDS, &by_host);
    if (thorough && (doubt || by_host.wrong)) {
        by_host = (struct verification){.test = STRESS_MEMORY, .words = blocks->words};
        scan(blocks, block, &pattern, planted, 0, blocks->words, &by_host);
    }
    struct verification verification = by_host.wrong ? by_host : by_device;
    if (by_host.wrong)
        doubt =
            by_device.wrong ? "as the host read it back" : "the host found it, the device's check did not";
    else if (thorough && by_device.wrong)
        doubt = "the device read it wrong, but the host finds it right in memory";
    verification.kernel_ns = kernel_ns;
    verification.wrong = larger(verification.wrong, doubt != NULL);
    snprintf(verification.what, sizeof verification.what, "in %s; %s", pattern.name, doubt ? doubt : "right");
    return verification;
}

static bool comes_again(struct memory_blocks *blocks, struct memory_block block,
                        const struct verification *first) {
    write_block(blocks, &block);
    struct verification again = check_block(blocks, &block, true);
    return again.wrong && again.signature == first->signature;
}

/* A miscompiled kernel is wrong in any block; a stuck cell, only in its own. */
static enum replay replay(struct memory_blocks *blocks, const struct verification *first) {
    const struct memory_block *block = &blocks->items[first->block],
                              *other = &blocks->items[(first->block + blocks->count - 1) % blocks->count];
    for (int i = 0; i < REPEATS; i++)
        if (!comes_again(blocks, *block, first))
            return REPLAY_DIFFERS;
    bool elsewhere = comes_again(blocks, (struct memory_block){other->buffer, block->pattern}, first);
    write_block(blocks, other);
    return elsewhere ? REPLAY_SAME : REPLAY_STUCK;
}

struct verification blocks_visit(struct memory_blocks *blocks) {
    size_t place = blocks->visits++ % blocks->count;
    struct memory_block *block = &blocks->items[place];
    bool thorough = blocks->examined < MOST_EXAMINED;
    struct verification verification = check_block(blocks, block, thorough);
    verification.block = place;
    if (verification.wrong && thorough) {
        blocks->examined++;
        verification.replay = replay(blocks, &verification);
    }
    /* A step that PATTERN_KINDS divides would give a block the same kind for ever. */
    block->pattern += blocks->count + (blocks->count % PATTERN_KINDS == 0);
    verification.kernel_ns += write_block(blocks, block);
    return verification;
}
