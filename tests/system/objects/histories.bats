#!/usr/bin/env bats
# Seeded random operations on each container: the recovered history is the true one.
load helpers

# recovers SOURCE KIND FLAG...
recovers() {
	local build words seed=0
	for build in "${BUILDS[@]}"; do
		read -ra words <<<"$build"
		compile "$1" program "${words[@]}" "${@:3}"
		SEED=$((++seed)) trace translate
		accesses translate | grep -E '^[0-9]+ [^ ]+ (insert|delete|clear|reverse|sort) ' | cut -d' ' -f3- |
			tail -n "$(wc -l <native.txt)" >recovered.txt
		diff native.txt recovered.txt | head
		cmp -s native.txt recovered.txt
		jq -c '[.objects[] | [.name, .kind, .instances]]' translate.json
		jq -e --arg kind "$2" '[.objects[] | select(.kind != "scalar") | [.name, .kind, .instances]] == [["items", $kind, 1]]' translate.json
	done
}

@test "std::vector of numbers" { recovers random_library.cpp vector -DKIND=0; }
@test "std::vector of structs" { recovers random_library.cpp vector -DKIND=0 -DWIDE; }
@test "std::deque of numbers" { recovers random_library.cpp deque -DKIND=1; }
@test "std::deque of structs" { recovers random_library.cpp deque -DKIND=1 -DWIDE; }
@test "std::list" { recovers random_library.cpp linked-list -DKIND=2; }
@test "std::forward_list" { recovers random_library.cpp linked-list -DKIND=3; }
@test "a hand-written linked list" { recovers random_links.c linked-list; }
@test "a TAILQ" { recovers random_links.c linked-list -DTAILQ; }
@test "a C growable array" { recovers random_growable.c growable-array; }
@test "a C growable array that is shifted by hand" { recovers random_growable.c growable-array -DBY_HAND; }

@test "C++ lists in use" { check list_uses.cpp -Wl,-z,now; }
@test "C lists in use" { check list_uses.c; }

# recognises SOURCE FLAG...: as `check`, without the step engine, for which sorting takes too long.
recognises() {
	local build words
	for build in "${BUILDS[@]}"; do
		read -ra words <<<"$build"
		compile "$1" program "${words[@]}" "${@:2}"
		trace translate
		meets "$1" translate
	done
}

@test "operations that are written by hand, and their look-alikes" { recognises by_hand.c; }
@test "hand-written sorts of a vector of numbers" { recognises by_hand.cpp; }
@test "hand-written sorts of a vector of records" { recognises by_hand.cpp -DRECORDS; }

@test "a large hand-written sort is followed to its end" {
	compile long_shifts.c program gcc -O2
	timeout 120 "$PHTRACE" -var inserted -var merged -- ./program 2>&1 | tee report.txt
	[ "$(grep -cE '^ +>?9[5-9]%  sort ' report.txt)" = 2 ]
}

@test "vars lists the containers, and -var takes each whole" {
	compile list_uses.cpp program gcc -O0
	"$PHTRACE" vars program -json vars.json
	for name in waiting recent keys; do
		jq -e --arg name "$name" 'any(.variables[]; .name | endswith($name))' vars.json
	done
	trace translate -var waiting -var recent -var keys -var 'shop->orders'
	jq -c '[.objects[] | [.name, .operations.insert]] | sort' translate.json | tee found.txt
	[ "$(cat found.txt)" = '[["keys",50],["recent",35],["shop->orders",40],["waiting",300]]' ]
}
