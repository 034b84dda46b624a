# make          build build/clgauge; installs nothing
# make run      install what is missing, build, and run the quick suite (ARGS='...' adds options)
# make test     install what is missing, build, and run clgauge's own tests
# make lint     clang-format and clang-tidy over all code, the order of the includes, and the links in the docs

BUILD ?= build
CFLAGS ?= -O2 -g
LIBRARIES := jansson mpfr libxxhash sleef OpenCL
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings $(if $(WERROR),-Werror)
# clang warns of each `omp simd` loop that it leaves scalar, as it must under a sanitizer.
WARNINGS += $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wno-pass-failed)
# The oracles rely on every operation being rounded as written: no contraction.
LANGUAGE = -std=c11 -fno-strict-aliasing -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -I. -fopenmp -ffp-contract=off \
           -fno-math-errno $(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)
LINK = -fopenmp $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -ldl -lm

SOURCES := $(sort $(shell find harness suite reports -name '*.c'))
TEST_SOURCES := $(sort $(wildcard tests/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)
CODE := $(sort $(shell find harness suite reports tests ci -name '*.[ch]'))
CORES := $(shell getconf _NPROCESSORS_ONLN)
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(CORES))

.PHONY: all run test unit-tests lint format clean libraries
all: $(BUILD)/clgauge

# Further targets. They may add to TEST_TARGETS, which `make test` runs after the Check tests.
-include $(sort $(wildcard ci/*.mk))

libraries:
	@ci/setup --check

$(BUILD)/clgauge: $(OBJECTS)
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/clgauge-tests: $(TEST_OBJECTS) $(filter-out %/cli/main.o,$(OBJECTS))
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK) $(shell pkg-config --libs check)

$(BUILD)/harness/simd/%.o: TUNING = -fno-trapping-math -Wno-psabi
ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),)
AVX2 := -mavx2 -mfma
AVX512 := $(AVX2) -mavx512f -mavx512dq -mavx512vl -mavx512bw -mprefer-vector-width=512
$(BUILD)/harness/simd/avx2.o: TUNING += $(AVX2)
$(BUILD)/harness/simd/avx512.o: TUNING += $(AVX512)
endif
$(TEST_OBJECTS): WARNINGS += -Wno-pedantic -Wno-missing-field-initializers -Wno-conversion -Wno-format-nonliteral
$(BUILD)/%.o: %.c | libraries
	@echo "  CC  $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(TUNING) -MMD -MP -c -o $@ $<

# Exit status 1 means that a device failed a test: the run itself completed.
run:
	@ci/setup run
	@$(SUBMAKE) all
	@$(BUILD)/clgauge run $(ARGS) || [ $$? -eq 1 ]

test:
	@ci/setup test
	@$(SUBMAKE) all $(BUILD)/clgauge-tests
	@$(MAKE) --no-print-directory -j1 unit-tests $(TEST_TARGETS)

# The Check tests of one file are a suite, and mostly keep one core busy. SUITES='ulp diff' picks some.
SUITES ?= $(basename $(notdir $(wildcard tests/cli/*.c tests/unit/*.c)))
# What the failed suites printed comes last, where the end of a long log shows it.
run_suites = : >$(1)/failed.log; printf '%s\n' $(SUITES) | xargs -P $(CORES) -I{} sh -c \
    'said=$$(CK_RUN_SUITE={} $(1)/clgauge-tests 2>&1) && printf "%s\n" "$$said" || \
        { printf "%s\n" "$$said" >>$(1)/failed.log; exit 1; }' || { cat $(1)/failed.log; false; }
unit-tests: all $(BUILD)/clgauge-tests
	@$(call run_suites,$(BUILD))

# FILES='a.c b.h' narrows these two.
FILES ?= $(CODE)
# The analyzer's steps for one function. Its own default, 225000, makes the lint five times as slow.
ANALYZER_STEPS ?= 20000
lint:
	@ci/check-includes
	@ci/check-links
	@clang-format --dry-run -Werror $(FILES)
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -P $(CORES) -I{} sh -c \
	    'found=$$(clang-tidy --quiet {} -- $(LANGUAGE) \
	        -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS) 2>&1) || { echo "$$found"; exit 1; }'

format:
	@clang-format -i $(FILES)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
