/* The work-items of a group run in step, a statement at a time. That is one of the orders that a device may
 * choose, and without races all orders give the same. */
#include "harness/fuzz/interpret.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/fuzz/machine.h"
#include "harness/fuzz/operations.h"

enum { MOST_TURNS = 70 /* of a loop */, MOST_STEPS = 2500 /* statements, in a group */ };

#define EACH_ITEM(item, set)                                                                                 \
    for (int(item) = 0; (item) < MOST_GROUP_ITEMS && (set) >> (item); (item)++)                              \
        if ((set) >> (item)&1)

/* The work-items that have left by each kind of jump, and have yet to arrive. */
struct jumpers {
    uint64_t by[JUMP_COUNT];
};

static uint64_t execute(struct machine *machine, int number, uint64_t items, struct jumpers *jumpers);

static void run_function(struct machine *machine, int number, uint64_t items) {
    const struct fuzz_kernel *kernel = machine->kernel;
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        if (variable->function != number || variable->role >= ROLE_PARAMETER ||
            is_kernel_parameter(variable) || !machine->census->used[v])
            continue;
        EACH_ITEM (item, items) {
            const int home = machine_home(machine, v, item);
            memset(&machine->cells[home], 0, (size_t)machine_cells_of(machine, variable) * sizeof(uint64_t));
            memset(&machine->is_set[home], variable->start != 0, (size_t)machine_cells_of(machine, variable));
            if (variable->start)
                machine_initialize(machine, variable->start, home, item);
        }
    }
    const uint64_t at_end = execute(machine, kernel->functions[number].body, items, &(struct jumpers){{0}});
    EACH_ITEM (item, number ? at_end : 0)
        machine_evaluate(machine, kernel->functions[number].result, item, &machine->results[number][item]);
}

static void call(struct machine *machine, int number, uint64_t items) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const int function = kernel->parts[number].op;
    int parameter = -1;
    EACH_PART (argument, kernel, number) {
        parameter = next_parameter(kernel, function, parameter);
        EACH_ITEM (item, machine->census->used[parameter] ? items : 0) {
            const int home = machine_home(machine, parameter, item);
            if (kernel->parts[argument].kind == PART_ADDRESS)
                machine->cells[home] =
                    (uint64_t)machine_address(machine, kernel->parts[argument].first, item);
            else
                machine_initialize(machine, argument, home, item);
        }
    }
    run_function(machine, function, items);
}

static uint32_t after_atomic(enum atomic op, enum type type, uint32_t old, uint32_t a, uint32_t b) {
    const bool less = value_of(type, a) < value_of(type, old);
    const uint32_t results[] = {[ATOMIC_ADD] = old + a,
                                [ATOMIC_SUB] = old - a,
                                [ATOMIC_INC] = old + 1,
                                [ATOMIC_MIN] = less ? a : old,
                                [ATOMIC_MAX] = less ? old : a,
                                [ATOMIC_AND] = old & a,
                                [ATOMIC_OR] = old | a,
                                [ATOMIC_XOR] = old ^ a,
                                [ATOMIC_XCHG] = a,
                                [ATOMIC_CMPXCHG] = old == a ? b : old};
    return results[op];
}

/* Returns the old value. Where that is used, or the order matters, the work-item must have the word alone. */
static uint64_t atomically(struct machine *machine, int number, int statement, int item) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    const int address = machine_address(machine, part->first, item);
    uint32_t operands[2] = {0}, *operand = operands;
    for (int child = child_of(kernel, number, 1); child; child = kernel->parts[child].next)
        *operand++ = (uint32_t)machine_scalar(machine, child, item);
    const bool alone = number != statement || part->op >= ATOMIC_XCHG;
    if (!machine_touch(machine, part->first, address, item, alone ? ACCESS_READ : part->op) ||
        (alone && !machine_touch(machine, part->first, address, item, ACCESS_WRITE)))
        machine_offend(machine, statement);
    const uint32_t old = (uint32_t)machine->cells[address];
    machine->cells[address] = after_atomic(part->op, part->type.scalar, old, operands[0], operands[1]);
    return old;
}

static void assign(struct machine *machine, int number, int item) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *target = &kernel->parts[kernel->parts[number].first],
                      *source = &kernel->parts[target->next];
    const int place = target->kind == PART_SWIZZLE ? target->first : kernel->parts[number].first;
    const int address = machine_address(machine, place, item);
    const struct variable *variable = place_target(kernel, &kernel->parts[place]);
    struct fuzz_value value = {{0}};
    if (variable->is_struct) {
        machine_store(machine, address, &machine->cells[machine_address(machine, source->first, item)],
                      machine_cells_of(machine, variable));
        return;
    }
    if (source->kind == PART_CALL)
        value = machine->results[source->op][item];
    else if (source->kind == PART_ATOMIC)
        value.lanes[0] = atomically(machine, target->next, number, item);
    else
        machine_evaluate(machine, target->next, item, &value);
    for (int l = 0; l < target->type.width; l++)
        machine_store(machine, address + (target->kind == PART_SWIZZLE ? swizzled_lane(target, l) : l),
                      &value.lanes[l], 1);
    /* A compiler loads the whole vector to set some lanes, so the others should have values. */
    if (!machine_touch(machine, place, address, item,
                       target->kind == PART_SWIZZLE ? ACCESS_READ : ACCESS_WRITE))
        machine_offend(machine, number);
}

static uint64_t those_that_meet(struct machine *machine, int condition, uint64_t items) {
    uint64_t meeting = 0;
    EACH_ITEM (item, items)
        meeting |= (uint64_t)(machine_scalar(machine, condition, item) != 0) << item;
    return meeting;
}

static uint64_t arrivals(struct jumpers *jumpers, enum jump jump, uint64_t earlier) {
    const uint64_t items = jumpers->by[jump] & ~earlier;
    jumpers->by[jump] = earlier;
    return items;
}

static uint64_t run_loop(struct machine *machine, int number, uint64_t items, struct jumpers *jumpers) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *loop = &kernel->parts[number];
    const struct jumpers before = *jumpers;
    uint64_t inside = items, left = 0;
    for (int turn = 0; inside; turn++) {
        EACH_ITEM (item, inside)
            machine_initialize(machine, child_of(kernel, number, turn ? 2 : 0),
                               machine_home(machine, loop->variable, item), item);
        const uint64_t staying = turn == 0 && loop->op == LOOP_DO
                                     ? inside
                                     : those_that_meet(machine, child_of(kernel, number, 1), inside);
        left |= inside & ~staying;
        if (staying && (turn == MOST_TURNS || machine->steps > MOST_STEPS)) {
            machine_offend(machine, number);
            machine->steps = 0;
            left |= staying;
            break;
        }
        inside = execute(machine, child_of(kernel, number, 3), staying, jumpers);
        inside |= arrivals(jumpers, JUMP_CONTINUE, before.by[JUMP_CONTINUE]);
    }
    if (!enclosing(kernel, machine->census, number, PART_LOOP))
        left |= arrivals(jumpers, JUMP_GOTO, 0);
    return left | arrivals(jumpers, JUMP_BREAK, before.by[JUMP_BREAK]);
}

static uint64_t run_switch(struct machine *machine, int number, uint64_t items, struct jumpers *jumpers) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const uint64_t broken_before = jumpers->by[JUMP_BREAK];
    uint64_t selectors[MOST_GROUP_ITEMS] = {0}, falling = 0, done = 0;
    EACH_ITEM (item, items)
        selectors[item] = machine_scalar(machine, kernel->parts[number].first, item);
    EACH_PART (child, kernel, number) {
        const struct part *arm = &kernel->parts[child];
        if (arm->kind != PART_CASE)
            continue;
        EACH_ITEM (item, items)
            falling |= (uint64_t)((arm->op & CASE_DEFAULT) || selectors[item] == arm->value) << item;
        items &= ~falling;
        falling = execute(machine, child, falling, jumpers);
        done |= arm->op & CASE_FALLS_THROUGH ? 0 : falling;
        falling &= ~done;
    }
    return items | falling | done | arrivals(jumpers, JUMP_BREAK, broken_before);
}

static void run_simple(struct machine *machine, int number, uint64_t items) {
    const struct part *part = &machine->kernel->parts[number];
    const int value = child_of(machine->kernel, number, 1);
    if (part->kind == PART_BARRIER) {
        if (items != machine->everyone)
            machine_offend(machine, number);
        machine->local_epoch += !!(part->op & FENCE_LOCAL);
        machine->global_epoch += !!(part->op & FENCE_GLOBAL);
    } else if (part->kind == PART_ATOMIC) {
        EACH_ITEM (item, items)
            atomically(machine, number, number, item);
    } else {
        if (machine->kernel->parts[value].kind == PART_CALL)
            call(machine, value, items);
        EACH_ITEM (item, items)
            assign(machine, number, item);
    }
}

/* Returns the work-items that come out at the statement's end. */
static uint64_t execute(struct machine *machine, int number, uint64_t items, struct jumpers *jumpers) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    if (!items || part->kind == PART_NOTHING)
        return items;
    machine->found->reached[number] = true;
    machine->steps++;
    switch (part->kind) {
    case PART_BLOCK:
    case PART_CASE:
        EACH_PART (child, kernel, number)
            items = execute(machine, child, items, jumpers);
        return items;
    case PART_IF: {
        const uint64_t meeting = those_that_meet(machine, part->first, items);
        const uint64_t through_first = execute(machine, child_of(kernel, number, 1), meeting, jumpers);
        return through_first | execute(machine, child_of(kernel, number, 2), items & ~meeting, jumpers);
    }
    case PART_LOOP:
        return run_loop(machine, number, items, jumpers);
    case PART_SWITCH:
        return run_switch(machine, number, items, jumpers);
    case PART_JUMP:
        EACH_ITEM (item, part->first ? items : 0)
            machine_evaluate(machine, part->first, item,
                             &machine->results[machine->census->function[number]][item]);
        jumpers->by[part->op] |= items;
        return 0;
    default:
        run_simple(machine, number, items);
        return items;
    }
}

struct array starting_values(const struct fuzz_kernel *kernel, const struct variable *variable) {
    const enum type type = variable->type.scalar;
    const size_t count = (size_t)elements_of(kernel, variable) * (size_t)variable->type.width;
    const size_t period = (size_t)variable->rows * (size_t)variable->type.width;
    const struct array array = {type, count, allocate(count, (size_t)type_info[type].size)};
    for (size_t i = 0; period && i < count; i++)
        store_bits(type, array.values, i, kernel->data[(size_t)variable->data + i % period]);
    return array;
}

/* Deleting a loop can leave a jump without a place to go to. */
static void find_stray_jumps(struct machine *machine) {
    for (int i = 0; i < machine->census->count; i++) {
        const int number = machine->census->order[i];
        const struct part *part = &machine->kernel->parts[number];
        if (part->kind == PART_JUMP && part->op != JUMP_RETURN &&
            !enclosing(machine->kernel, machine->census, number, PART_LOOP))
            machine_offend(machine, number);
    }
}

struct interpretation *interpret(const struct fuzz_kernel *kernel, int watch) {
    struct interpretation *found = allocate(1, sizeof *found);
    struct machine *machine = allocate(1, sizeof *machine);
    found->defined = true;
    found->watched = allocate((size_t)launch_items(kernel), sizeof *found->watched);
    machine->kernel = kernel;
    machine->census = census_of(kernel);
    machine->found = found;
    machine->everyone = UINT64_MAX >> (MOST_GROUP_ITEMS - group_items(kernel));
    machine->watch = watch;
    machine->has_watched = allocate((size_t)launch_items(kernel), sizeof(bool));
    machine_lay_out(machine);
    find_stray_jumps(machine);
    for (const bool sound = found->defined;
         sound && machine->group * group_items(kernel) < launch_items(kernel); machine->group++) {
        machine->local_epoch++;
        machine->global_epoch++;
        machine->steps = 0;
        run_function(machine, 0, machine->everyone);
    }
    for (int v = 0; v < kernel->variable_count; v++) {
        if (kernel->variables[v].storage != IN_OUTPUT || !machine->census->used[v])
            continue;
        const struct array output = found->outputs[v] = starting_values(kernel, &kernel->variables[v]);
        for (size_t i = 0; i < output.count; i++)
            store_bits(output.type, output.values, i, machine->cells[(size_t)machine->offsets[v] + i]);
    }
    free(machine->has_watched);
    free(machine->elements);
    free(machine->is_set);
    free(machine->cells);
    free(machine->census);
    free(machine);
    return found;
}

void interpretation_free(struct interpretation *interpretation) {
    for (int v = 0; v < MOST_VARIABLES; v++)
        free(interpretation->outputs[v].values);
    free(interpretation->watched);
    free(interpretation);
}

/* Each step leaves less: a simpler operation, an operand, the literal 1, and last 0, which is always right.
 */
static void mend(struct fuzz_kernel *kernel, int number) {
    struct part *part = &kernel->parts[number];
    int operand = 0;
    EACH_PART (child, kernel, number)
        if (!operand && part->kind == PART_OPERATION && same_type(kernel->parts[child].type, part->type))
            operand = child;
    if (part->kind == PART_OPERATION && fuzz_operations[part->op].instead)
        part->op = fuzz_operations[part->op].instead;
    else if (operand || !is_expression(part))
        replace_part(kernel, number, operand);
    else
        *part = (struct part){PART_LITERAL, .type = part->type,
                              .value = bits_of(part->type.scalar, part->kind != PART_LITERAL),
                              .next = part->next};
}

void make_defined(struct fuzz_kernel *kernel) {
    for (bool defined = false; !defined;) {
        struct interpretation *found = interpret(kernel, 0);
        struct census *census = census_of(kernel);
        for (int i = census->count; i-- > 0;)
            if (found->offends[census->order[i]])
                mend(kernel, census->order[i]);
        free(census);
        defined = found->defined;
        interpretation_free(found);
    }
}
