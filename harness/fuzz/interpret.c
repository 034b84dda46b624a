/* The work-items of a group run in step, a statement at a time. That is one of the orders that a device may
 * choose, and without races all orders give the same. */
#include "harness/fuzz/interpret.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/fuzz/operations.h"

enum { MOST_TURNS = 70 /* of a loop */, MOST_STEPS = 2500 /* statements, in a group */ };

#define EACH_ITEM(item, set)                                                                                 \
    for (int(item) = 0; (item) < MOST_GROUP_ITEMS && (set) >> (item); (item)++)                              \
        if ((set) >> (item)&1)

/* An enum atomic below ATOMIC_XCHG, or one of these. */
enum { ACCESS_READ = ATOMIC_COUNT, ACCESS_WRITE };
enum { SEVERAL = -1 };

/* Who has touched an element since they were last in order, and how. */
struct accesses {
    int epoch, who, how;
};

struct shared_element {
    struct accesses by_items, by_groups;
};

struct machine {
    const struct fuzz_kernel *kernel;
    struct census *census;
    struct interpretation *found;
    /* A cell holds one lane, or an address. The shared cells come first, then each work-item's own. */
    uint64_t *cells;
    bool *is_set;
    struct shared_element *elements; /* by the cell that they start at */
    int offsets[MOST_VARIABLES], member_offsets[MOST_MEMBERS + 1], shared_size, own_size;
    int group, steps, local_epoch, global_epoch;
    uint64_t everyone;
    struct fuzz_value results[MOST_FUNCTIONS][MOST_GROUP_ITEMS];
    int watch;
    bool *has_watched;
};

/* The work-items that have left by each kind of jump, and have yet to arrive. */
struct jumpers {
    uint64_t by[JUMP_COUNT];
};

static void offend(struct machine *machine, int part) {
    machine->found->offends[part] = true;
    machine->found->defined = false;
}

static bool is_own(const struct variable *variable) {
    return variable->storage == IN_PRIVATE || variable->role == ROLE_POINTER;
}

static int cells_of(const struct machine *machine, const struct variable *variable) {
    return variable->is_struct ? machine->member_offsets[machine->kernel->member_count]
                               : variable->type.width * elements_of(machine->kernel, variable);
}

static int home_of(const struct machine *machine, int variable, int item) {
    const bool own = is_own(&machine->kernel->variables[variable]);
    return machine->offsets[variable] + (own ? machine->shared_size + item * machine->own_size : 0);
}

static void evaluate(struct machine *machine, int number, int item, struct fuzz_value *value);

static uint64_t scalar_of(struct machine *machine, int number, int item) {
    struct fuzz_value value = {{0}};
    evaluate(machine, number, item, &value);
    return value.lanes[0];
}

static int address_of(struct machine *machine, int place, int item) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[place];
    int address = home_of(machine, part->variable, item);
    if (kernel->variables[part->variable].role == ROLE_POINTER)
        address = (int)machine->cells[address];
    if (part->member != WHOLE_STRUCT)
        address += machine->member_offsets[part->member];
    if (!part->first)
        return address;
    const real index =
        value_of(kernel->parts[part->first].type.scalar, scalar_of(machine, part->first, item));
    if (index >= 0 && index < elements_of(kernel, place_target(kernel, part)))
        return address + (int)index * part->type.width;
    offend(machine, part->first);
    return address;
}

static bool join(struct accesses *past, struct accesses now) {
    if (past->epoch != now.epoch)
        *past = now;
    else if (past->who == now.who)
        past->how = past->how == now.how ? now.how : ACCESS_WRITE;
    else if (past->how == now.how && now.how != ACCESS_WRITE)
        past->who = SEVERAL;
    else
        return false;
    return true;
}

/* False for a race, or for reading what was never set. */
static bool touch(struct machine *machine, int place, int address, int item, int how) {
    const struct part *part = &machine->kernel->parts[place];
    const enum storage storage = machine->kernel->variables[part->variable].storage;
    const bool is_set =
        how == ACCESS_WRITE || !memchr(&machine->is_set[address], false, (size_t)part->type.width);
    if (storage != IN_LOCAL && storage != IN_OUTPUT)
        return is_set;
    struct shared_element *element = &machine->elements[address];
    if (storage == IN_LOCAL)
        return join(&element->by_items, (struct accesses){machine->local_epoch, item, how}) && is_set;
    return join(&element->by_items, (struct accesses){machine->global_epoch, item, how}) &&
           join(&element->by_groups, (struct accesses){1, machine->group, how});
}

static uint64_t position_of(const struct machine *machine, enum position position, int item) {
    const int size = group_items(machine->kernel), *local = machine->kernel->local;
    const int values[] = {[AT_ITEM] = item,         [AT_GROUP] = machine->group,
                          [AT_SIZE] = size,         [AT_ID] = machine->group * size + item,
                          [AT_X] = item % local[0], [AT_Y] = item / local[0] % local[1]};
    return (uint64_t)values[position];
}

/* Contraction may skip any rounding within an expression, and drivers fuse products across statements too. */
static bool may_skip_rounding(const struct machine *machine, int number) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const int op = kernel->parts[number].op;
    return may_contract(kernel->flags) && op != DO_CONVERT &&
           (op == DO_FMULTIPLY || kernel->parts[machine->census->parent[number]].kind != PART_ASSIGN);
}

static bool is_short_circuited(const struct part *part, int operand, uint64_t first) {
    if (part->type.width > 1 || operand == 0)
        return false;
    return part->op == DO_CHOOSE ? operand == (first ? 2 : 1) : part->op == (first ? DO_EITHER : DO_BOTH);
}

static void evaluate_operation(struct machine *machine, int number, int item, struct fuzz_value *value) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    struct operand_values operands = {0};
    int k = 0;
    EACH_PART (child, kernel, number) {
        operands.types[k] = kernel->parts[child].type;
        if (!is_short_circuited(part, k, operands.values[0].lanes[0]))
            evaluate(machine, child, item, &operands.values[k]);
        k++;
    }
    const enum certainty certainty = operation_apply(part, &operands, kernel->flags, value);
    if (certainty == RESULT_OPEN || (certainty == RESULT_ROUNDED && may_skip_rounding(machine, number)))
        offend(machine, number);
}

static int swizzled_lane(const struct part *swizzle, int lane) {
    return (int)(swizzle->value >> 4 * lane & 15);
}

static void gather(struct machine *machine, int number, int item, struct fuzz_value *value) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    struct fuzz_value piece = {{0}};
    int filled = 0;
    EACH_PART (child, kernel, number) {
        evaluate(machine, child, item, &piece);
        for (int l = 0; part->kind == PART_VECTOR && l < kernel->parts[child].type.width; l++)
            value->lanes[filled++] = piece.lanes[l];
    }
    for (int l = filled; l < part->type.width; l++)
        value->lanes[l] = part->kind == PART_LITERAL ? part->value : piece.lanes[swizzled_lane(part, l)];
}

static void evaluate(struct machine *machine, int number, int item, struct fuzz_value *value) {
    const struct part *part = &machine->kernel->parts[number];
    machine->found->reached[number] = true;
    if (part->kind == PART_OPERATION) {
        evaluate_operation(machine, number, item, value);
    } else if (part->kind == PART_POSITION) {
        value->lanes[0] = position_of(machine, part->op, item);
    } else if (part->kind == PART_PLACE) {
        const int address = address_of(machine, number, item);
        memcpy(value->lanes, &machine->cells[address], (size_t)part->type.width * sizeof(uint64_t));
        if (!touch(machine, number, address, item, ACCESS_READ))
            offend(machine, number);
    } else {
        gather(machine, number, item, value);
    }
    /* The run goes on with a harmless value, so that one offence does not drag others along. */
    for (int l = 0; type_info[part->type.scalar].is_float && l < part->type.width; l++) {
        if (!is_permitted(part->type.scalar, value->lanes[l], machine->kernel->flags)) {
            offend(machine, number);
            value->lanes[l] = bits_of(part->type.scalar, 1);
        }
    }
    const uint64_t id = number == machine->watch ? position_of(machine, AT_ID, item) : 0;
    if (number == machine->watch && !machine->has_watched[id]) {
        machine->has_watched[id] = true;
        machine->found->watched[id] = *value;
    }
}

static void store_cells(struct machine *machine, int address, const uint64_t *lanes, int count) {
    memmove(&machine->cells[address], lanes, (size_t)count * sizeof *lanes);
    memset(&machine->is_set[address], true, (size_t)count);
}

static void initialize(struct machine *machine, int number, int address, int item) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *part = &kernel->parts[number];
    struct fuzz_value value = {{0}};
    if (part->kind != PART_LIST) {
        evaluate(machine, number, item, &value);
        store_cells(machine, address, value.lanes, part->type.width);
        return;
    }
    int place = 0;
    EACH_PART (child, kernel, number) {
        const int offset = part->member == WHOLE_STRUCT ? machine->member_offsets[place]
                                                        : place * kernel->parts[child].type.width;
        if (machine->census->live[child])
            initialize(machine, child, address + offset, item);
        place++;
    }
}

static uint64_t execute(struct machine *machine, int number, uint64_t items, struct jumpers *jumpers);

static void run_function(struct machine *machine, int number, uint64_t items) {
    const struct fuzz_kernel *kernel = machine->kernel;
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        if (variable->function != number || variable->role >= ROLE_PARAMETER ||
            is_kernel_parameter(variable) || !machine->census->used[v])
            continue;
        EACH_ITEM (item, items) {
            const int home = home_of(machine, v, item);
            memset(&machine->cells[home], 0, (size_t)cells_of(machine, variable) * sizeof(uint64_t));
            memset(&machine->is_set[home], variable->start != 0, (size_t)cells_of(machine, variable));
            if (variable->start)
                initialize(machine, variable->start, home, item);
        }
    }
    const uint64_t at_end = execute(machine, kernel->functions[number].body, items, &(struct jumpers){{0}});
    EACH_ITEM (item, number ? at_end : 0)
        evaluate(machine, kernel->functions[number].result, item, &machine->results[number][item]);
}

static void call(struct machine *machine, int number, uint64_t items) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const int function = kernel->parts[number].op;
    int parameter = -1;
    EACH_PART (argument, kernel, number) {
        parameter = next_parameter(kernel, function, parameter);
        EACH_ITEM (item, machine->census->used[parameter] ? items : 0) {
            const int home = home_of(machine, parameter, item);
            if (kernel->parts[argument].kind == PART_ADDRESS)
                machine->cells[home] = (uint64_t)address_of(machine, kernel->parts[argument].first, item);
            else
                initialize(machine, argument, home, item);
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
    const int address = address_of(machine, part->first, item);
    uint32_t operands[2] = {0}, *operand = operands;
    for (int child = child_of(kernel, number, 1); child; child = kernel->parts[child].next)
        *operand++ = (uint32_t)scalar_of(machine, child, item);
    const bool alone = number != statement || part->op >= ATOMIC_XCHG;
    if (!touch(machine, part->first, address, item, alone ? ACCESS_READ : part->op) ||
        (alone && !touch(machine, part->first, address, item, ACCESS_WRITE)))
        offend(machine, statement);
    const uint32_t old = (uint32_t)machine->cells[address];
    machine->cells[address] = after_atomic(part->op, part->type.scalar, old, operands[0], operands[1]);
    return old;
}

static void assign(struct machine *machine, int number, int item) {
    const struct fuzz_kernel *kernel = machine->kernel;
    const struct part *target = &kernel->parts[kernel->parts[number].first],
                      *source = &kernel->parts[target->next];
    const int place = target->kind == PART_SWIZZLE ? target->first : kernel->parts[number].first;
    const int address = address_of(machine, place, item);
    const struct variable *variable = place_target(kernel, &kernel->parts[place]);
    struct fuzz_value value = {{0}};
    if (variable->is_struct) {
        store_cells(machine, address, &machine->cells[address_of(machine, source->first, item)],
                    cells_of(machine, variable));
        return;
    }
    if (source->kind == PART_CALL)
        value = machine->results[source->op][item];
    else if (source->kind == PART_ATOMIC)
        value.lanes[0] = atomically(machine, target->next, number, item);
    else
        evaluate(machine, target->next, item, &value);
    for (int l = 0; l < target->type.width; l++)
        store_cells(machine, address + (target->kind == PART_SWIZZLE ? swizzled_lane(target, l) : l),
                    &value.lanes[l], 1);
    /* A compiler loads the whole vector to set some lanes, so the others should have values. */
    if (!touch(machine, place, address, item, target->kind == PART_SWIZZLE ? ACCESS_READ : ACCESS_WRITE))
        offend(machine, number);
}

static uint64_t those_that_meet(struct machine *machine, int condition, uint64_t items) {
    uint64_t meeting = 0;
    EACH_ITEM (item, items)
        meeting |= (uint64_t)(scalar_of(machine, condition, item) != 0) << item;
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
    uint64_t inside = items, left = 0, at_first = 0;
    for (int turn = 0; inside; turn++) {
        EACH_ITEM (item, inside)
            initialize(machine, child_of(kernel, number, turn ? 2 : 0),
                       home_of(machine, loop->variable, item), item);
        const uint64_t staying = turn == 0 && loop->op == LOOP_DO
                                     ? inside
                                     : those_that_meet(machine, child_of(kernel, number, 1), inside);
        left |= inside & ~staying;
        at_first = turn ? at_first : inside;
        machine->found->diverges[number] |= staying && staying != at_first;
        if (staying && (turn == MOST_TURNS || machine->steps > MOST_STEPS)) {
            offend(machine, number);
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
        selectors[item] = scalar_of(machine, kernel->parts[number].first, item);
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
            offend(machine, number);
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
            evaluate(machine, part->first, item, &machine->results[machine->census->function[number]][item]);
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

static void lay_out(struct machine *machine) {
    const struct fuzz_kernel *kernel = machine->kernel;
    for (int m = 0; m < kernel->member_count; m++)
        machine->member_offsets[m + 1] = machine->member_offsets[m] + cells_of(machine, &kernel->members[m]);
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        int *size = is_own(variable) ? &machine->own_size : &machine->shared_size;
        machine->offsets[v] = *size;
        *size += !machine->census->used[v]        ? 0
                 : variable->role == ROLE_POINTER ? 1
                                                  : cells_of(machine, variable);
    }
    const size_t count =
        (size_t)machine->shared_size + (size_t)machine->own_size * (size_t)group_items(kernel);
    machine->cells = allocate(count, sizeof(uint64_t));
    machine->is_set = memset(allocate(count, sizeof(bool)), true, count);
    machine->elements = allocate((size_t)machine->shared_size, sizeof *machine->elements);
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        for (int i = 0; variable->rows && machine->census->used[v] && i < cells_of(machine, variable); i++)
            machine->cells[machine->offsets[v] + i] =
                kernel->data[variable->data + i % (variable->rows * variable->type.width)];
    }
}

/* Deleting a loop can leave a jump without a place to go to. */
static void find_stray_jumps(struct machine *machine) {
    for (int i = 0; i < machine->census->count; i++) {
        const int number = machine->census->order[i];
        const struct part *part = &machine->kernel->parts[number];
        if (part->kind == PART_JUMP && part->op != JUMP_RETURN &&
            !enclosing(machine->kernel, machine->census, number, PART_LOOP))
            offend(machine, number);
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
    lay_out(machine);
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
