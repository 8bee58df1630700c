#!/usr/bin/env bats
# A long run's summary gives what its accesses would.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

@test "a trace gives the same report with its summary, without it, and with a damaged one" {
	cat >a.cpp <<-'END'
		#include <algorithm>
		#include <vector>
		double grid[300][300];
		int main(int argc, char **) {
			std::vector<int> keys;
			for (int i = 0; i < 3000; i++) keys.insert(keys.begin(), i * 7919 % 1000);
			std::sort(keys.begin(), keys.end());
			for (int turn = 0; turn < 60 * argc; turn++)
				for (int j = 0; j < 300; j++)
					for (int i = 0; i < 300; i++) grid[i][j] += keys[i];
			return grid[0][0] > 0;
		}
	END
	g++ -O1 -g a.cpp -o program
	trace 0 -loops -o whole.pht -- ./program
	same "$(tail -c 4 whole.pht)" SUMS
	head -c -8 whole.pht >without.pht
	(head -c -20 whole.pht && printf 'some damage!' && tail -c 8 whole.pht) >damaged.pht
	for name in whole without damaged; do
		phtrace report -all -json "$name.json" "$name.pht" >"$name.txt"
		diff "$name.json" report.json
		diff "$name.txt" whole.txt
	done
	# The history is saved with the summary. Played again, its accesses may be grouped otherwise.
	for name in whole without; do
		phtrace export "$name.pht" -format svg -o "$name.svg"
		grep -q 'd="M0 0m' "$name.svg"
		grep -o '<text.*' "$name.svg" >"$name.words"
	done
	diff whole.words without.words
	same "$(phtrace report -threshold long-insert-length=9 whole.pht)" "$(phtrace report -threshold long-insert-length=9 without.pht)"
}
