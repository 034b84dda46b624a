# clgauge-clang reads OpenCL C for clgauge. It is built if the program and the library of clang 17 or later are
# under LLVM, by default the newest that the system has. All that does not need it works without.
LLVM ?= $(lastword $(patsubst %/include/clang-c/Index.h,%,$(wildcard \
            $(addsuffix /include/clang-c/Index.h,/usr /usr/lib/llvm-1[7-9] /usr/lib/llvm-[2-9]?))))
CLANG_MAIN := harness/source/clang_main.c
OBJECTS := $(filter-out $(CLANG_MAIN:%.c=$(BUILD)/%.o),$(OBJECTS))
CLANG_FLAGS = -idirafter $(LLVM)/include -DCLANG_PROGRAM=\"$(LLVM)/bin/clang\" \
              -DCLANG_HEADERS=\"$(firstword $(wildcard $(LLVM)/lib*/clang/*/include))\"

lint: LANGUAGE += $(CLANG_FLAGS)

ifneq ($(LLVM),)
all: $(BUILD)/clgauge-clang
endif

# Without CFLAGS: under a sanitizer it could not limit its own memory.
$(BUILD)/clgauge-clang: $(CLANG_MAIN) harness/base/memory.c $(wildcard harness/source/*.h)
	@echo "  LD  $@"
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(CLANG_FLAGS) -O2 -o $@ $(filter %.c,$^) \
	    -L$(LLVM)/lib -Wl,-rpath,$(LLVM)/lib -lclang
