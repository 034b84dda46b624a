#include "harness/check/group_sample.h"

#include "harness/base/memory.h"

static void choose(struct group_sample *sample, size_t group, size_t most) {
    size_t place = 0;
    while (place < sample->count && sample->chosen[place] < group)
        place++;
    if (sample->count == most || group >= sample->total ||
        (place < sample->count && sample->chosen[place] == group))
        return;
    for (size_t i = sample->count++; i > place; i--)
        sample->chosen[i] = sample->chosen[i - 1];
    sample->chosen[place] = group;
}

static void choose_groups(struct group_sample *sample, size_t most) {
    const size_t *groups = sample->groups, steps[] = {1, groups[0], groups[0] * groups[1]};
    sample->chosen = allocate(most, sizeof *sample->chosen);
    choose(sample, 0, most);
    choose(sample, sample->total - 1, most);
    for (size_t d = 0; d < 3; d++)
        choose(sample, steps[d], most);
    for (size_t corner = 1; corner < 7; corner++) {
        size_t group = 0;
        for (size_t d = 0; d < 3; d++)
            group += (corner >> d & 1) * (groups[d] - 1) * steps[d];
        choose(sample, group, most);
    }
    for (size_t d = 0; d < 3; d++)
        choose(sample, sample->total - 1 - smaller(steps[d], sample->total - 1), most);
    for (size_t parts = 2; sample->count < most; parts *= 2)
        for (size_t part = 1; part < parts && sample->count < most; part += 2) {
            /* The half row keeps a square grid's sample off its left edge. */
            const size_t group = (size_t)((double)sample->total * (double)part / (double)parts) +
                                 (groups[0] < sample->total ? groups[0] / 2 : 0);
            choose(sample, group % sample->total, most);
            choose(sample, (group + 1) % sample->total, most);
        }
}

struct group_sample group_sample_of(struct ocl_range range, size_t count) {
    struct group_sample sample = {.whole = range, .total = 1, .group_size = 1};
    sample.whole.dimensions = (unsigned)larger(range.dimensions, 1);
    for (size_t d = 0; d < 3; d++) {
        if (d >= sample.whole.dimensions) {
            sample.whole.global[d] = sample.whole.local[d] = 1;
            sample.whole.offset[d] = 0;
        }
        sample.total *= sample.groups[d] = sample.whole.global[d] / sample.whole.local[d];
        sample.group_size *= sample.whole.local[d];
    }
    if (count >= sample.total)
        sample.count = sample.total;
    else
        choose_groups(&sample, smaller(count, MOST_SAMPLED_GROUPS));
    return sample;
}

/* Oclgrind tells a work-item's group by dividing its index in the launch, which is right only in this shape.
 */
struct ocl_range group_sample_range(const struct group_sample *sample) {
    const size_t *local = sample->whole.local;
    return (struct ocl_range){.dimensions = 3,
                              .global = {local[0], local[1], local[2] * sample->count},
                              .local = {local[0], local[1], local[2]}};
}

static void add_sizes(struct text *text, const char *name, const size_t sizes[3], size_t beyond) {
    text_add(text,
             "#define %s(d) ((size_t)((d) == 0 ? %zuul : (d) == 1 ? %zuul : (d) == 2 ? %zuul : %zuul))\n",
             name, sizes[0], sizes[1], sizes[2], beyond);
}

void add_group_sample_code(struct text *text, const struct group_sample *sample) {
    const struct ocl_range *whole = &sample->whole;
    add_sizes(text, "clgauge_global", whole->global, 1);
    add_sizes(text, "clgauge_offset", whole->offset, 0);
    add_sizes(text, "clgauge_groups", sample->groups, 1);
    add_sizes(text, "clgauge_step", (size_t[]){1, sample->groups[0], sample->groups[0] * sample->groups[1]},
              1);
    text_add(text, "#define clgauge_dimensions %uu\n", whole->dimensions);
    for (size_t i = 0; sample->chosen && i < sample->count; i++)
        text_add(text, "%s%zu", i ? "," : "#define clgauge_chosen ", sample->chosen[i]);
    text_add(text, "\n");
}

char *group_sample_item_text(const struct group_sample *sample, const size_t id[3]) {
    const struct ocl_range *whole = &sample->whole;
    const size_t place = smaller(id[2] / whole->local[2], sample->count - 1);
    size_t group = sample->chosen ? sample->chosen[place] : place;
    struct text text = {0};
    for (size_t d = 0; d < whole->dimensions; group /= sample->groups[d++])
        text_add(&text, "%s%zu",
                 d                       ? ", "
                 : whole->dimensions > 1 ? "("
                                         : "",
                 whole->offset[d] + group % sample->groups[d] * whole->local[d] + id[d] % whole->local[d]);
    text_add(&text, "%s", whole->dimensions > 1 ? ")" : "");
    return text_take(&text);
}
