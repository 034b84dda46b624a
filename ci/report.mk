# make test-browser   install what is missing, and test the HTML report in Chromium

# The assembler reads these files, so the compiler's list of dependencies lacks them.
$(BUILD)/reports/html/write_html.o: $(wildcard $(addprefix reports/html/*.,html css js))

.PHONY: test-browser
test-browser:
	@ci/setup browser
	@$(SUBMAKE) all
	CLGAUGE='$(abspath $(BUILD)/clgauge)' node tests/browser/report.mjs
