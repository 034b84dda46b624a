/* The ways in which work-items of generated kernels work together. Each is free of races as it is made. */
#include "harness/base/memory.h"
#include "harness/fuzz/generator.h"

/* One with an element for each work-item, or else a few words for atomics; -1 if there is none. */
static int pick_shared(struct generator *generator, const struct spot *site, bool per_item) {
    int weights[MOST_VARIABLES] = {0};
    for (int v = 0; v < generator->kernel->variable_count; v++) {
        const struct variable *variable = &generator->kernel->variables[v];
        if (variable->function == site->function && (variable->length == PER_ITEM) == per_item)
            weights[v] = variable->storage == IN_LOCAL ? 5 : variable->storage == IN_OUTPUT;
    }
    return pick_weighted(generator, weights, generator->kernel->variable_count);
}

/* The element of the work-item number `item` of this group. */
static int add_element(struct fuzz_kernel *kernel, int shared, int item) {
    if (kernel->variables[shared].storage == IN_LOCAL)
        return add_place(kernel, shared, item);
    const int group = add_position(kernel, AT_GROUP);
    return add_place(kernel, shared,
                     add_binary(kernel, DO_ADD,
                                add_binary(kernel, DO_MULTIPLY, group, add_position(kernel, AT_SIZE)), item));
}

static int add_own(struct fuzz_kernel *kernel, int shared) {
    return add_place(kernel, shared,
                     add_position(kernel, kernel->variables[shared].storage == IN_LOCAL ? AT_ITEM : AT_ID));
}

static int make_barrier(struct generator *generator, int shared) {
    const int needed = generator->kernel->variables[shared].storage == IN_LOCAL ? FENCE_LOCAL : FENCE_GLOBAL;
    return add_part(
        generator->kernel,
        (struct part){PART_BARRIER, .op = chance(generator, 15) ? FENCE_LOCAL | FENCE_GLOBAL : needed}, 0);
}

static int make_neighbour(struct generator *generator, const struct spot *site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int form = below(generator, 10);
    if (form == 0)
        return add_literal(kernel, UINT_TYPE, 0);
    const int item = form < 7 ? add_with_number(kernel, form < 5 ? DO_ADD : DO_XOR,
                                                add_position(kernel, AT_ITEM), 1 + form % 3)
                              : make_expression(generator, site, (struct wish){UINT_TYPE, 1, false});
    return add_binary(kernel, DO_REMAINDER, item, add_position(kernel, AT_SIZE));
}

static int make_store(struct generator *generator, const struct spot *site, int target) {
    const struct wish wish = {generator->kernel->parts[target].type, 1, false};
    return add_assignment(generator->kernel, target, make_expression(generator, site, wish));
}

static int make_swap(struct generator *generator, struct spot site, int shared) {
    struct fuzz_kernel *kernel = generator->kernel;
    int store = make_store(generator, &site, add_own(kernel, shared));
    if (chance(generator, 25))
        store = add_if(kernel, make_condition(generator, &site, false), store);
    const int block = add_block(kernel, store);
    append_child(kernel, block, make_barrier(generator, shared));
    int load =
        make_assignment(generator, &site, add_element(kernel, shared, make_neighbour(generator, &site)));
    if (chance(generator, 20))
        load = add_if(kernel, make_condition(generator, &site, false), load);
    append_child(kernel, block, load);
    return append_child(kernel, block, make_barrier(generator, shared));
}

/* for (gap = 1; gap < size; gap *= 2) { barrier; if (item % (2 * gap) == 0 && item + gap < size) ... } */
static int make_tree(struct generator *generator, struct spot outside, int shared) {
    struct fuzz_kernel *kernel = generator->kernel;
    struct spot site = outside;
    const int gap = add_counter(generator, &site, U32, true), item = add_position(kernel, AT_ITEM);
    const int twice = add_with_number(kernel, DO_MULTIPLY, add_place(kernel, gap, 0), 2);
    const int partner = add_binary(kernel, DO_ADD, copy_part(kernel, item), add_place(kernel, gap, 0));
    const int leads = add_with_number(kernel, DO_EQUAL,
                                      add_binary(kernel, DO_REMAINDER, item, copy_part(kernel, twice)), 0);
    const int size = add_position(kernel, AT_SIZE),
              has_partner = add_binary(kernel, DO_LESS, copy_part(kernel, partner), size);
    const int own = add_own(kernel, shared), theirs = add_element(kernel, shared, partner);
    const int step = add_assignment(kernel, own, combine(generator, copy_part(kernel, own), theirs));
    const int body = add_block(kernel, add_if(kernel, add_binary(kernel, DO_BOTH, leads, has_partner), step));
    append_child(kernel, body, make_barrier(generator, shared));
    const int start = add_literal(kernel, UINT_TYPE, 1), counter = add_place(kernel, gap, 0);
    const int goes_on = add_binary(kernel, DO_LESS, counter, add_position(kernel, AT_SIZE));
    const int block = add_block(kernel, make_store(generator, &outside, add_own(kernel, shared)));
    append_child(kernel, block, make_barrier(generator, shared));
    append_child(kernel, block, add_loop(kernel, gap, start, goes_on, twice, body));
    append_child(
        kernel, block,
        make_assignment(generator, &outside, add_element(kernel, shared, add_literal(kernel, UINT_TYPE, 0))));
    return append_child(kernel, block, make_barrier(generator, shared));
}

/* Work-items take different numbers of turns, and meet only in those that all take. */
static int make_ragged_loop(struct generator *generator, struct spot site, int shared) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int common = 1 + below(generator, 2),
              more = make_expression(generator, &site, (struct wish){UINT_TYPE, 0, false});
    const int bound = add_with_number(kernel, DO_ADD, add_with_number(kernel, DO_AND, more, 3), common);
    const int turn = add_counter(generator, &site, U32, false);
    site.uniform = false;
    const int body = add_block(kernel, make_assignment(generator, &site, add_place(kernel, turn, 0)));
    const int early = add_with_number(kernel, DO_LESS, add_place(kernel, turn, 0), common);
    append_child(kernel, body, add_if(kernel, early, make_swap(generator, site, shared)));
    const int start = add_literal(kernel, UINT_TYPE, 0),
              goes_on = add_binary(kernel, DO_LESS, add_place(kernel, turn, 0), bound);
    const int loop = add_loop(kernel, turn, start, goes_on,
                              add_with_number(kernel, DO_ADD, add_place(kernel, turn, 0), 1), body);
    forget_expressions(generator);
    return loop;
}

int make_exchange(struct generator *generator, struct spot site) {
    const int shared = pick_shared(generator, &site, true), form = below(generator, 100);
    if (shared < 0 || !site.uniform || !generator->kernel->functions[site.function].synchronizes)
        return 0;
    if (form < 30)
        return make_barrier(generator, shared);
    generator->statements_left -= 2;
    return (form < 88 ? make_swap : form < 96 ? make_tree : make_ragged_loop)(generator, site, shared);
}

static int make_atomic(struct generator *generator, const struct spot *site, enum atomic op, int place) {
    struct fuzz_kernel *kernel = generator->kernel;
    const struct wish wish = {kernel->parts[place].type, 1, false};
    const int atomic = add_part(kernel, (struct part){PART_ATOMIC, op, .type = wish.type}, place);
    for (int k = op == ATOMIC_INC ? 0 : op == ATOMIC_CMPXCHG ? 2 : 1; k > 0; k--)
        append_child(kernel, atomic, make_expression(generator, site, wish));
    return atomic;
}

/* Any kind of atomic, on a word that the work-item has to itself. */
static int make_lone_atomic(struct generator *generator, struct spot site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int shared = pick_shared(generator, &site, true);
    if (shared < 0 || !(same_type(kernel->variables[shared].type, INT_TYPE) ||
                        same_type(kernel->variables[shared].type, UINT_TYPE)))
        return 0;
    const struct fuzz_type type = kernel->variables[shared].type;
    const enum atomic op = below(generator, ATOMIC_COUNT);
    const int atomic = make_atomic(generator, &site, op, add_own(kernel, shared));
    const int old = add_variable(kernel, (struct variable){.type = type, .function = site.function});
    const int block = add_block(kernel, add_assignment(kernel, add_place(kernel, old, 0), atomic));
    return append_child(kernel, block, make_assignment(generator, &site, add_place(kernel, old, 0)));
}

/* Each array of words has one kind of atomic, so the order never matters. */
int make_atomics(struct generator *generator, struct spot site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int words = pick_shared(generator, &site, false);
    if (words < 0 || chance(generator, 20))
        return make_lone_atomic(generator, site);
    const enum atomic op =
        (enum atomic)((generator->random.key % ATOMIC_XCHG + (unsigned)words) % ATOMIC_XCHG);
    const int block =
        add_block(kernel, make_atomic(generator, &site, op, make_place(generator, &site, words, false)));
    if (site.uniform && kernel->variables[words].storage == IN_LOCAL && chance(generator, 50)) {
        append_child(kernel, block, make_barrier(generator, words));
        append_child(kernel, block,
                     make_assignment(generator, &site, make_place(generator, &site, words, false)));
        append_child(kernel, block, make_barrier(generator, words));
    }
    return block;
}

int make_first_stores(struct generator *generator, const struct spot *site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int block = add_block(kernel, 0);
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *shared = &kernel->variables[v];
        if (shared->storage != IN_LOCAL || shared->function != 0)
            continue;
        if (shared->length == PER_ITEM) {
            append_child(kernel, block, make_store(generator, site, add_own(kernel, v)));
            continue;
        }
        const int stores = add_block(kernel, 0);
        for (int i = 0; i < shared->length; i++)
            append_child(kernel, stores,
                         make_store(generator, site, add_place(kernel, v, add_literal(kernel, INT_TYPE, i))));
        append_child(
            kernel, block,
            add_if(kernel, add_with_number(kernel, DO_EQUAL, add_position(kernel, AT_ITEM), 0), stores));
        append_child(kernel, block, make_barrier(generator, v));
    }
    return block;
}

int make_last_loads(struct generator *generator, const struct spot *site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int block = add_block(kernel, 0);
    for (int v = 0; v < kernel->variable_count; v++) {
        if (kernel->variables[v].storage == IN_LOCAL && kernel->variables[v].length != PER_ITEM) {
            append_child(kernel, block, make_barrier(generator, v));
            append_child(kernel, block, add_observation(kernel, make_place(generator, site, v, false)));
        }
    }
    return block;
}
