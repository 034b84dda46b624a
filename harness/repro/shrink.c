#include "harness/repro/shrink.h"

#include "harness/base/memory.h"
#include "harness/process/system.h"

struct shrinker {
    const struct shrinking *job;
    uint64_t *tried; /* a trial costs a build, so none is made twice */
    size_t tried_count;
    double spent, looked_at;
};

static bool may_go_on(struct shrinker *shrinker) {
    const double time = now();
    shrinker->spent += (time - shrinker->looked_at) * host_share();
    shrinker->looked_at = time;
    return shrinker->spent < shrinker->job->seconds && !interrupted();
}

static bool try_places(struct shrinker *shrinker, const struct shrink_pass *pass, size_t first,
                       size_t count) {
    const uint64_t hash = pass->make(shrinker->job->context, pass, first, count);
    for (size_t i = 0; i < shrinker->tried_count; i++)
        if (shrinker->tried[i] == hash)
            return false;
    APPEND(shrinker->tried, shrinker->tried_count, hash);
    return hash && shrinker->job->keep_if_failing(shrinker->job->context);
}

/* After a success the places that follow have moved up, so the same number is tried again. */
static bool run_pass(struct shrinker *shrinker, const struct shrink_pass *pass) {
    size_t places = pass->places(shrinker->job->context, pass);
    bool helped = false;
    for (size_t chunk = pass->in_chunks ? places : 1; chunk > 0;
         chunk = chunk > 1 ? (smaller(chunk, places) + 1) / 2 : 0) {
        for (size_t first = 0; first < places && may_go_on(shrinker);) {
            if (try_places(shrinker, pass, first, smaller(chunk, places - first))) {
                helped = true;
                places = pass->places(shrinker->job->context, pass);
            } else {
                first += chunk;
            }
        }
    }
    return helped;
}

bool shrink(const struct shrinking *shrinking) {
    struct shrinker shrinker = {shrinking, .looked_at = now()};
    for (size_t p = 0, in_vain = 0; in_vain < shrinking->pass_count && may_go_on(&shrinker); p++)
        in_vain = run_pass(&shrinker, &shrinking->passes[p % shrinking->pass_count]) ? 0 : in_vain + 1;
    free(shrinker.tried);
    return may_go_on(&shrinker);
}
