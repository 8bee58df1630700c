# Installing and packaging.
PACKAGES += pkg-config
PACKAGES_deb = dpkg-dev binutils
PACKAGES_test += $(PACKAGES_deb) bash-completion zsh
PACKAGES_test-new-libraries = $(PACKAGES_test)
PACKAGES_test-clone = $(PACKAGES_test) git
DEB_FOLDER ?= $(BUILD)
.PHONY: install uninstall deb test-clone test-new-libraries lint-install

# The folder reaches the shell as a variable, so it may hold any character. Not every shell expands PREFIX=~/x.
install uninstall: export INSTALLED = $(DESTDIR)$(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst ~,$(HOME),$(PREFIX)),$(PREFIX))
MANUALS = $(wildcard man/*.1)
DOCUMENTS = LICENSE CHANGELOG.md $(wildcard docs/*.*)
INTERNALS = $(wildcard docs/internals/*)

install: all
	install -D -t "$$INSTALLED/bin" $(BUILD)/phtrace
	$(if $(filter-out %.so,$(COMPANIONS)),install -D -t "$$INSTALLED/lib/phtrace" $(filter-out %.so,$(COMPANIONS)))
	$(if $(filter %.so,$(COMPANIONS)),install -D -m 644 -t "$$INSTALLED/lib/phtrace" $(filter %.so,$(COMPANIONS)))
	install -D -m 644 -t "$$INSTALLED/share/man/man1" $(MANUALS)
	install -D -m 644 -t "$$INSTALLED/share/doc/phtrace" $(DOCUMENTS)
	install -D -m 644 -t "$$INSTALLED/share/doc/phtrace/internals" $(INTERNALS)
	install -D -m 644 cli/completion/phtrace.bash "$$INSTALLED/share/bash-completion/completions/phtrace"
	install -D -m 644 cli/completion/phtrace.zsh "$$INSTALLED/share/zsh/site-functions/_phtrace"

INSTALLED_FILES = bin/phtrace $(addprefix lib/phtrace/,$(notdir $(COMPANIONS)) $(LEFT_OUT)) \
	$(addprefix share/man/man1/,$(notdir $(MANUALS))) $(addprefix share/doc/phtrace/,$(notdir $(DOCUMENTS))) \
	$(INTERNALS:docs/%=share/doc/phtrace/%) \
	share/bash-completion/completions/phtrace share/zsh/site-functions/_phtrace

uninstall:
	for file in $(INSTALLED_FILES); do rm -f "$$INSTALLED/$$file" || exit; done
	for folder in "$$INSTALLED/lib/phtrace" "$$INSTALLED/share/doc/phtrace/internals" "$$INSTALLED/share/doc/phtrace"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder" || exit; done

deb: all
	@stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && chmod 755 "$$stage" && \
		$(MAKE) --silent --no-print-directory --assume-old=all install DESTDIR="$$stage" PREFIX=/usr && \
		scripts/make-deb "$$stage" "$(DEB_FOLDER)" $(LLVM_VERSION) $(LIBCLANG_VERSION)

test-clone: | $(AFTER_DEPS)
	@TEST_FILE_SECONDS=1800 scripts/run-tests tests/system/install/slow/clone.bats

test-new-libraries: | $(AFTER_DEPS)
	@MAKE="$(MAKE)" scripts/check-new-libraries $(BUILD)/new-libraries

lint: lint-install
lint-install: | $(AFTER_DEPS)
	@shellcheck --shell=bash cli/completion/phtrace.bash
	@shellcheck --external-sources --source-path=SCRIPTDIR tests/system/install/slow/*
