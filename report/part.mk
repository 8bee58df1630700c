# The HTML page's script and style are built into the program.
$(BUILD)/report/html/assets.o: $(wildcard report/html/page/*)
PACKAGES_lint += nodejs node-typescript
PACKAGES_test += chromium libxml2-utils

.PHONY: lint-page
lint: lint-page
lint-page: | $(AFTER_DEPS)
	@clang-format --dry-run --Werror report/html/page/*.js
	@tsc --noEmit --allowJs --checkJs --strict --target es2020 --lib es2020,dom --typeRoots report/html/page report/html/page/*.js

.PHONY: bench-export
bench: bench-export
bench-export: $(BUILD)/phtrace $(COMPANIONS)
	PHTRACE="$(abspath $<)" tests/system/export/run
PACKAGES_bench-export = jq
