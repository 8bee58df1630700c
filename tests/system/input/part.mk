# The sample project keeps its header in a folder of its own.
lint-tidy/tests/system/input/%: INCLUDES += -Itests/input/tracees/include
