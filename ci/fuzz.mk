# These test clgauge's own readers of files. They have nothing to do with `clgauge fuzz`, which tests drivers.
#
# make fuzz-readers   run every libFuzzer target ci/fuzz/NAME.c under the sanitizers, for SECONDS each.
#                     FUZZERS='npy csv' narrows them, and -j runs them side by side.
# make fuzzers        only build them, as build/fuzz/NAME
#
# A target starts from ci/fuzz/seeds/NAME/ and ci/fuzz/NAME.dict. It keeps what it learns in
# build/fuzz/NAME-corpus/, and an input that shows a fault as build/fuzz/NAME-crash-*.

SECONDS ?= 600
FUZZERS ?= $(notdir $(basename $(wildcard ci/fuzz/*.c)))
FUZZ_CC ?= clang
FUZZ_FLAGS = -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=pointer-overflow -fno-sanitize-recover=all
FUZZ_LIBRARIES ?= $(shell pkg-config --libs jansson mpfr libxxhash libutf8proc) -lcsv
FUZZ := $(BUILD)/fuzz
# An archive, so that each target takes only what it calls: none of that needs OpenCL.
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/%.o,$(wildcard $(patsubst %,harness/%/*.c,base casefile)))

.PHONY: fuzz-readers fuzzers fuzz-packages $(FUZZERS:%=fuzz-%)
fuzz-readers: $(FUZZERS:%=fuzz-%)
fuzzers: $(FUZZERS:%=$(FUZZ)/%)

fuzz-packages:
	@ci/setup fuzz

$(FUZZERS:%=fuzz-%): fuzz-%: $(FUZZ)/%
	@mkdir -p $<-corpus
	$< -max_total_time=$(SECONDS) -max_len=4096 -timeout=30 -verbosity=0 -print_final_stats=1 -print_funcs=0 \
	    -artifact_prefix=$<- $(addprefix -dict=,$(wildcard ci/fuzz/$*.dict)) $<-corpus $(wildcard ci/fuzz/seeds/$*)

$(FUZZERS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/ci/fuzz/%.o $(FUZZ)/pure.a
	@echo "  LD  $@"
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(FUZZ_LIBRARIES) -lm

$(FUZZ)/pure.a: $(FUZZ_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(FUZZ)/%.o: %.c | fuzz-packages
	@echo "  CC  $< (for fuzzing)"
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(filter-out -fopenmp,$(LANGUAGE)) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

-include $(FUZZ_OBJECTS:.o=.d) $(FUZZERS:%=$(FUZZ)/ci/fuzz/%.d)
