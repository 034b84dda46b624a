#include "harness/process/backlog.h"

#include "tests/support/support.h"

/* Jobs a to z cost 1 each, and L, the last, costs 2. It wants eight times its cost of other work for each
 * other worker: 16 of the 26 with two workers, and more than there is with three. */
static const struct {
    size_t workers;
    bool exclusive;
    const char *order;
} orders[] = {{1, false, "abcdefghijklmnopqrstuvwxyzL"},
              {2, false, "abcdefghijkLlmnopqrstuvwxyz"},
              {3, false, "Labcdefghijklmnopqrstuvwxyz"},
              {3, true, "abcdefghijklmnopqrstuvwxyzL"}};

TEST_EACH(a_long_job_starts_early_enough_to_end_with_the_rest, COUNT_OF(orders)) {
    static const char names[] = "abcdefghijklmnopqrstuvwxyzL";
    struct plan plan = {0};
    struct batch *backlog = NULL;
    for (size_t i = sizeof names - 1; i-- > 0;) {
        struct job *job = plan_add_job(&plan, names + i, 0, NULL);
        job_add_cell(job, "test", "", "", 1, NULL);
        job->cost = names[i] == 'L' ? 2 : 1;
        job->exclusive = names[i] == 'L' && orders[_i].exclusive;
        struct batch *batch = batch_of_job(job);
        batch->next = backlog;
        backlog = batch;
    }
    char order[sizeof names] = "";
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
