# libclgauge-record.so is the OpenCL layer behind `clgauge record`.
# make bench-record   print what a launch costs under it
CAPTURE_LAYER := $(wildcard harness/capture/layer/*.c)
OBJECTS := $(filter-out $(CAPTURE_LAYER:%.c=$(BUILD)/%.o),$(OBJECTS))
CAPTURE_SHARED := $(addprefix harness/,base/directory.c base/files.c base/flags.c base/memory.c base/temporary.c \
                      base/text.c process/tool.c source/clang.c source/include.c source/token.c)
CAPTURE_OBJECTS := $(patsubst %.c,$(BUILD)/layer/%.o,$(CAPTURE_LAYER) $(CAPTURE_SHARED))

all: $(BUILD)/libclgauge-record.so

# Without CFLAGS and OpenMP: it is loaded into programs that have neither a sanitizer nor those libraries.
$(BUILD)/layer/%.o: %.c | libraries
	@echo "  CC  $<"
	@mkdir -p $(@D)
	@$(CC) $(filter-out -fopenmp,$(LANGUAGE)) $(WARNINGS) $(CPPFLAGS) -O2 -fPIC \
	    -fvisibility=hidden -ffunction-sections -MMD -MP -c -o $@ $<

# Unused functions go, and with them all libraries but libc. It stays loaded, since drivers call back into it.
$(BUILD)/libclgauge-record.so: $(CAPTURE_OBJECTS)
	@echo "  LD  $@"
	@$(CC) $(LDFLAGS) -shared -Wl,--gc-sections,--wrap=printable,-z,defs,-z,nodelete -o $@ $^

# The program that the tests record.
$(BUILD)/clgauge-tests: | $(BUILD)/clgauge-test-host
$(BUILD)/clgauge-test-host: $(wildcard ci/capture/*.[ch]) | libraries
	@echo "  LD  $@"
	@mkdir -p $(@D)
	@$(CC) $(filter-out -fopenmp,$(LANGUAGE)) $(WARNINGS) -O1 -pthread -o $@ $(filter %.c,$^) $(shell pkg-config --libs OpenCL)

.PHONY: bench-record
bench-record:
	@ci/setup run
	@$(SUBMAKE) all $(BUILD)/clgauge-test-host
	@ci/capture/bench $(BUILD)

-include $(CAPTURE_OBJECTS:.o=.d)
