/* Decides whether the calls on one object can have happened one after another.
 *
 * A call leads from the value that it found to the one that it left. They have an order if these steps make
 * one path from the first value to the last. By Euler's theorem they do if and only if every value is left as
 * often as it is reached, but for the two ends, and every step can be reached from the first value. */
#include "suite/atomic/atomic.h"

struct history_step {
    uint64_t from, to;
    size_t item;
    bool reached;
};

uint64_t value_after(const struct atomic_history *history, const struct atomic_call *call, uint64_t before) {
    switch (history->step->effect) {
    case EFFECT_COMBINE:
        return combine_bits(history->step->how, history->type, before, call->operand);
    case EFFECT_COUNT:
        return combine_bits(history->step->how, history->type, before, 1);
    case EFFECT_PUBLISH:
        return call->item + 1;
    case EFFECT_TEST_AND_SET:
    case EFFECT_CLEAR_AND_SET:
        return 1;
    default:
        return call->refused ? before : call->operand;
    }
}

static int by_bits(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static struct history_fault fault_at(const struct atomic_history *history, size_t item, uint64_t got,
                                     const char *want) {
    return (struct history_fault){value_text(history->type, value_of(history->type, got)), duplicate(want),
                                  item};
}

/* The first of the sorted steps that leads from `value` or a greater one. */
static size_t first_from(const struct history_step *steps, size_t count, uint64_t value) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (steps[middle].from < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void mark_reached(struct history_step *steps, size_t count, uint64_t start) {
    uint64_t *pending = allocate(count + 1, sizeof *pending);
    size_t waiting = 1;
    pending[0] = start;
    while (waiting) {
        const uint64_t value = pending[--waiting];
        for (size_t i = first_from(steps, count, value);
             i < count && steps[i].from == value && !steps[i].reached; i++) {
            steps[i].reached = true;
            pending[waiting++] = steps[i].to;
        }
    }
    free(pending);
}

/* `steps` has room for one more, which closes the path. `arrivals` are the values that they lead to. */
static struct history_fault judge_path(const struct atomic_history *history, struct history_step *steps,
                                       uint64_t *arrivals) {
    static const char want[] = "a value that the calls before it left";
    const size_t count = history->count + 1;
    steps[count - 1] = (struct history_step){history->end, history->start, .item = SIZE_MAX};
    for (size_t i = 0; i < count; i++)
        arrivals[i] = steps[i].to;
    qsort(steps, count, sizeof *steps, by_bits);
    qsort(arrivals, count, sizeof *arrivals, by_bits);
    for (size_t i = 0, next = 0; i < count; i++, next++) {
        while (next < count && arrivals[next] < steps[i].from)
            next++;
        if (next >= count || arrivals[next] != steps[i].from)
            return fault_at(history, steps[i].item, steps[i].from, want);
    }
    mark_reached(steps, count, history->start);
    for (size_t i = 0; i < count; i++)
        if (!steps[i].reached)
            return fault_at(history, steps[i].item, steps[i].from, want);
    return (struct history_fault){0};
}

static struct history_fault judge_order(const struct atomic_history *history) {
    struct history_step *steps = allocate(history->count + 1, sizeof *steps);
    uint64_t *arrivals = allocate(history->count + 1, sizeof *arrivals);
    for (size_t i = 0; i < history->count; i++) {
        const struct atomic_call *call = &history->calls[i];
        steps[i] =
            (struct history_step){call->found, value_after(history, call, call->found), .item = call->item};
    }
    const struct history_fault fault = judge_path(history, steps, arrivals);
    free(steps);
    free(arrivals);
    return fault;
}

/* A load that follows the work-item's own store sees that, or another's: never the start, nor parts of two.
 */
static struct history_fault judge_stores(const struct atomic_history *history) {
    uint64_t *stored = allocate(history->count, sizeof *stored);
    for (size_t i = 0; i < history->count; i++)
        stored[i] = history->calls[i].operand;
    qsort(stored, history->count, sizeof *stored, by_bits);
    struct history_fault fault = {0};
    for (size_t i = 0; i <= history->count && !fault.got; i++) {
        const bool is_end = i == history->count;
        const uint64_t value = is_end ? history->end : history->calls[i].found;
        if (!bsearch(&value, stored, history->count, sizeof *stored, by_bits))
            fault = fault_at(history, is_end ? SIZE_MAX : history->calls[i].item, value,
                             "a value that was stored");
    }
    free(stored);
    return fault;
}

/* The test after the last clearing finds the flag clear, and the last call of all sets it. */
static struct history_fault judge_clearing(const struct atomic_history *history) {
    for (size_t i = 0; i < history->count; i++)
        if (!history->calls[i].found)
            return history->end ? (struct history_fault){0} : fault_at(history, SIZE_MAX, 0, "set");
    return fault_at(history, history->calls[0].item, 1, "0 in one work-item at least");
}

/* The calls are in the order of their work-items. */
static const struct atomic_call *call_of(const struct atomic_history *history, size_t item) {
    for (size_t i = smaller(item + 1, history->count); i-- > 0;)
        if (history->calls[i].item == item)
            return &history->calls[i];
    return NULL;
}

/* What a call must keep to, whatever the order. */
static struct history_fault judge_call(const struct atomic_history *history, const struct atomic_call *call) {
    const enum atomic_effect effect = history->step->effect;
    const bool compares = effect == EFFECT_COMPARE_STRONG || effect == EFFECT_COMPARE_WEAK;
    if (compares && !call->refused && call->found != call->second)
        return fault_at(history, call->item, call->found, "the expected value, since it succeeded");
    if (effect == EFFECT_COMPARE_STRONG && call->refused && call->found == call->second)
        return (struct history_fault){duplicate("a failure"), duplicate("success on the expected value"),
                                      call->item};
    const struct atomic_call *before =
        effect == EFFECT_PUBLISH && call->found ? call_of(history, call->found - 1) : NULL;
    if (before && call->second != before->operand)
        return fault_at(history, call->item, call->second, "what the work-item before it wrote");
    return (struct history_fault){0};
}

struct history_fault judge_history(const struct atomic_history *history) {
    for (size_t i = 0; i < history->count; i++) {
        const struct history_fault fault = judge_call(history, &history->calls[i]);
        if (fault.got)
            return fault;
    }
    return history->step->effect == EFFECT_STORE_LOAD      ? judge_stores(history)
           : history->step->effect == EFFECT_CLEAR_AND_SET ? judge_clearing(history)
                                                           : judge_order(history);
}
