# make install        into $(DESTDIR)$(PREFIX); make uninstall takes it out again
# make deb            a Debian package, in build/
# make reference      renew the part of docs/commands.md that comes from --help
# make test-install   use what these make, as an ordinary user; part of `make test`
# make cross-check    compile and link for aarch64
.PHONY: install uninstall deb reference test-install cross-check
TEST_TARGETS += test-install

PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
VERSION := $(shell sed -n 's/.* CLGAUGE_VERSION "\(.*\)"/\1/p' harness/base/version.h)

# Copies the files at or below $(1) into $(2), readable by all whatever the umask.
install_tree = find $(1) -type f -exec sh -ec 'for file; do install -D -m 644 "$$file" "$$0/$$file"; done' "$(2)" {} +

$(BUILD)/clgauge.1: docs/commands.md packaging/manual.awk harness/base/version.h
	@mkdir -p $(@D)
	@awk -v version=$(VERSION) -f packaging/manual.awk docs/commands.md >$@.new && mv $@.new $@

install: all $(BUILD)/clgauge.1
	@rm -rf "$(ROOT)/share/clgauge/kernels"
	@install -D -m 755 $(BUILD)/clgauge "$(ROOT)/bin/clgauge"
	@$(if $(LLVM),install -m 755 $(BUILD)/clgauge-clang "$(ROOT)/bin/clgauge-clang")
	@install -D -m 644 $(BUILD)/libclgauge-record.so "$(ROOT)/lib/clgauge/libclgauge-record.so"
	@install -D -m 644 $(BUILD)/clgauge.1 "$(ROOT)/share/man/man1/clgauge.1"
	@install -D -m 644 packaging/completion.bash "$(ROOT)/share/bash-completion/completions/clgauge"
	@$(call install_tree,kernels,$(ROOT)/share/clgauge)
	@$(call install_tree,$(wildcard *.md examples) LICENSE docs reports/devices,$(ROOT)/share/doc/clgauge)
	@echo "Installed $(ROOT)/bin/clgauge"

uninstall:
	rm -rf "$(ROOT)/lib/clgauge" "$(ROOT)/share/clgauge" "$(ROOT)/share/doc/clgauge"
	rm -f "$(ROOT)/bin/clgauge" "$(ROOT)/bin/clgauge-clang"
	rm -f "$(ROOT)/share/man/man1/clgauge.1" "$(ROOT)/share/bash-completion/completions/clgauge"

deb:
	@ci/setup deb
	@rm -rf $(BUILD)/deb
	@$(SUBMAKE) install DESTDIR=$(BUILD)/deb/debian/clgauge PREFIX=/usr >/dev/null
	@packaging/build-deb $(BUILD)/deb $(VERSION)

reference: all
	@packaging/reference $(BUILD)/clgauge docs/commands.md >$(BUILD)/commands.md
	@cp $(BUILD)/commands.md docs/commands.md

test-install: all $(BUILD)/clgauge-test-host
	@MAKE='$(MAKE) -s' BUILD=$(BUILD) packaging/test

SYSROOT = $(abspath $(BUILD))/aarch64/sysroot
cross-check:
	@ci/setup cross
	@packaging/fetch-sysroot arm64 "$(SYSROOT)"
	@$(SUBMAKE) all BUILD=$(BUILD)/aarch64 WERROR=1 LLVM= CC=aarch64-linux-gnu-gcc CFLAGS=-O1 \
	    CPPFLAGS='-isystem $(SYSROOT)/usr/include -isystem $(SYSROOT)/usr/include/aarch64-linux-gnu' \
	    LDFLAGS='-L$(SYSROOT)/usr/lib/aarch64-linux-gnu -Wl,-rpath-link,$(SYSROOT)/usr/lib/aarch64-linux-gnu'
