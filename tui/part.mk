# The terminal view. It is linked after cli, which starts it, and before all that it uses.
FOLDERS := $(patsubst cli,cli tui,$(FOLDERS))
USES_tui = tui $(USES_analysis)
LIBS_tui = -lncursesw -ltinfo -pthread
MODULES += ncursesw
PACKAGES += libncurses-dev
PACKAGES_test += ncurses-base

.PHONY: bench-tui
bench: bench-tui
bench-tui: $(BUILD)/phtrace
	PHTRACE="$(abspath $<)" tests/system/tui/run
PACKAGES_bench += tmux
PACKAGES_bench-tui = tmux
