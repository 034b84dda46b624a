# make mutants        run clgauge against every planted fault; MUTANTS='-v exp-*' narrows them and shows its output
# make test-mutants   the fast ones, as `make test` does
# make test-kernels   run the suite's kernels under Oclgrind's race and bounds checks

MUTANT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard ci/mutants/*.c))
LAYER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard ci/mutants/layer/*.c))
MUTANT_TOOLS := $(BUILD)/clgauge $(BUILD)/clgauge-mutants $(BUILD)/libclgauge-mutants.so
TEST_TARGETS += test-mutants

$(BUILD)/clgauge-mutants: $(MUTANT_OBJECTS) $(filter $(BUILD)/harness/base/% %/process/drivers.o %/process/system.o,$(OBJECTS))
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/clgauge-tests: | $(BUILD)/libclgauge-mutants.so
$(LAYER_OBJECTS): TUNING += -fPIC -fvisibility=hidden
$(BUILD)/libclgauge-mutants.so: $(LAYER_OBJECTS)
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ $(shell pkg-config --libs jansson) -lm

.PHONY: mutants test-mutants test-kernels
mutants:
	@ci/setup run
	@$(SUBMAKE) $(MUTANT_TOOLS)
	@set -f; $(BUILD)/clgauge-mutants $(MUTANTS)

test-mutants: $(MUTANT_TOOLS)
	@for call in $$(nm -u $(BUILD)/clgauge | grep -o '\<cl[A-Z][A-Za-z]*'); do grep -qw $$call ci/mutants/faults/*.txt || \
	    { echo "clgauge calls $$call, but no mutant makes it fail." >&2; exit 1; }; done
	$(BUILD)/clgauge-mutants fast
	ci/mutants/check-reproducer $(BUILD)

test-kernels: all
	@ci/setup kernels
	ci/check-kernels $(BUILD)/clgauge

-include $(MUTANT_OBJECTS:.o=.d) $(LAYER_OBJECTS:.o=.d)
