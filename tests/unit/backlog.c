#include "harness/process/backlog.h"

#include "tests/support/support.h"

/* Jobs a to g cost 1 each, and L, the last, costs 2. It needs twice its cost of other work for each other
 * worker: 4 of the 7 with two workers, and more than there is with three. */
static const struct {
    size_t workers;
    bool exclusive;
    const char *order;
} orders[] = {{1, false, "abcdefgL"}, {2, false, "abcdLefg"}, {3, false, "aLbcdefg"}, {3, true, "abcdefgL"}};

TEST_EACH(a_long_job_starts_early_enough_to_end_with_the_rest, COUNT_OF(orders)) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "L"};
    struct plan plan = {0};
    struct batch *backlog = NULL;
    for (size_t i = COUNT_OF(names); i-- > 0;) {
        struct job *job = plan_add_job(&plan, names[i], 0, NULL);
        job_add_cell(job, "test", "", "", 1, NULL);
        job->cost = *names[i] == 'L' ? 2 : 1;
        job->exclusive = *names[i] == 'L' && orders[_i].exclusive;
        struct batch *batch = batch_of_job(job);
        batch->next = backlog;
        backlog = batch;
    }
    char order[COUNT_OF(names) + 1] = "";
    backlog = backlog_advance_long(backlog, orders[_i].workers);
    for (size_t i = 0; backlog; i++) {
        struct batch *batch = backlog;
        order[i] = *batch->job->kind;
        backlog = batch->next;
        batch_free(batch);
    }
    ck_assert_str_eq(order, orders[_i].order);
    plan_free(&plan);
}
END_TEST
