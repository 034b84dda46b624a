/* The free memory of AMD cards, from a mock of amdgpu's files. The kernel gives each in bytes. */
#include "harness/process/telemetry.h"
#include "tests/support/support.h"

/* In MiB. */
static const struct {
    uint64_t vram, vram_used, gtt, gtt_used, global, host_free, available;
} cards[] = {
    /* A card with memory of its own, which may also use much of the host's. */
    {.vram = 8192, .vram_used = 192, .gtt = 32768, .global = 8192, .host_free = 60000, .available = 8000},
    /* An APU whose driver allocates from gtt, on an idle host and on a full one. */
    {.vram = 512,
     .vram_used = 400,
     .gtt = 16000,
     .gtt_used = 1000,
     .global = 16000,
     .host_free = 28000,
     .available = 15000},
    {.vram = 512,
     .vram_used = 400,
     .gtt = 16000,
     .gtt_used = 1000,
     .global = 16000,
     .host_free = 3000,
     .available = 3000},
    /* An APU whose driver offers only what the firmware has set aside. */
    {.vram = 512, .vram_used = 400, .gtt = 16000, .global = 512, .host_free = 28000, .available = 112},
};

static void put_size(const char *name, uint64_t mebibytes) {
    shell("echo %llu >mem_info_%s", (unsigned long long)mebibytes << 20, name);
}

TEST_EACH(free_memory_is_that_of_the_pool_that_holds_the_buffers, COUNT_OF(cards)) {
    const uint64_t global = cards[_i].global << 20, host_free = cards[_i].host_free << 20;
    ck_assert(!amdgpu_telemetry(".", global, host_free).knows_free);
    put_size("vram_total", cards[_i].vram);
    put_size("vram_used", cards[_i].vram_used);
    put_size("gtt_total", cards[_i].gtt);
    put_size("gtt_used", cards[_i].gtt_used);
    const struct telemetry telemetry = amdgpu_telemetry(".", global, host_free);
    ck_assert(telemetry.knows_free);
    ck_assert_uint_eq(telemetry.free_memory, cards[_i].available << 20);
}
END_TEST
