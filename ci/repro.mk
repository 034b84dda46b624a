# The assembler reads this file, so the compiler's list of dependencies lacks it.
$(BUILD)/harness/repro/c_text.o: harness/repro/standalone.c.in
