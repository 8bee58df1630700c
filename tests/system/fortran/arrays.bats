#!/usr/bin/env bats
# gfortran's arrays: their names, bounds and order, and how -var spells them.
# shellcheck disable=SC2154 # the helpers set stderr and front
load helpers

@test "each kind of array has its source name, its bounds and its counts" {
	for level in "${LEVELS[@]}"; do
		compile arrays.f90 "$level" -fno-inline -fno-ipa-modref
		trace 0 -- ./program
		object a "real(8)(0:99,50) 8 5000 100"
		object fixed "real(8)(0:99,50) 8 5000 100"
		object field::grid "real(8)(100,7) 8 700 100"
		object field::table "real(8)(0:9,3) 8 30 10"
		object field::shared%p "integer(4)(3,100) 4 300 3"
		object made "real(8)(-2:97) 8 100 null"
		object work "real(8)(100,3) 8 300 100"
		object second "real(8)(5,6) 8 30 5"
		object turned "real(8)(20,10) 8 200 20"
		object buffer "real(8)(:) 8 200 null"
		counts a 1 5001
		counts buffer 300 300
		counts work 300 300
		counts first 10 10
		counts 'cells(:)%v' 300 300
		for name in made p plain x%v poly%v; do
			counts "$name" 100 100
		done
	done
}

@test "an array that the optimiser leaves without a location is named by its ALLOCATE statement" {
	compile unsafe.f90 -O2 -fno-var-tracking
	trace 0 -- ./program
	object a "real(8)(:) 8 1008 null"
	object grid "real(8)(:,:) 8 30000 null"
	writes=$(jq '.objects[] | select(.name == "b").writes' report.json)
	report_has '.objects[] | select(.name == "a").writes == 2008'
	trace 0 -var unsafe::b -- ./program
	report_has "[.objects[] | [.name, .writes]] == [[\"b\", $writes]]"
}

@test "automatic arrays on the stack" {
	compile arrays.f90 -O0 -fstack-arrays
	trace 0 -- ./program
	object work "real(8)(:,3) 8 300 100"
	counts work 300 300
}

@test "vars lists them as Fortran writes them" {
	compile arrays.f90 -O0 -fno-inline -fno-ipa-modref
	run -0 phtrace vars program
	listed=$(awk '{ print $1, $2 }' <<<"$output")
	for line in "field::grid real(8)(:,:)" "field::table real(8)(0:9,3)" "arrays::x%v real(8)(:)" \
		"field::fill::x real(8)(:,:)" "pass::w real(8)(*)" "arrays::cells type(cell)(:)" \
		"arrays::poly class(cell)" "automatic::work real(8)(:,3)"; do
		contains "$listed" "$line"
	done
	same "$(grep -c '::first ' <<<"$listed") $(grep -cE '(^|::)_|argv' <<<"$listed")" "1 0"
}

@test "-var takes whole arrays, components and modules in any case of letters" {
	for level in "${LEVELS[@]}"; do
		compile arrays.f90 "$level" -fno-inline -fno-ipa-modref
		trace 0 -var A -var Field::GRID -var 'Arrays::X % V' -var poly%v -var work -var First -var made -- ./program
		names "a field::grid first made poly%v work x%v"
		object a "real(8)(0:99,50) 8 5000 100"
		object work "real(8)(100,3) 8 300 100"
		counts a 1 5001
		counts x%v 100 100
		counts poly%v 100 100
		counts work 300 300
		counts first 10 10
		counts made 100 100
	done
}

@test "-var takes elements by the array's own bounds" {
	for level in "${LEVELS[@]}"; do
		compile arrays.f90 "$level" -fno-inline -fno-ipa-modref
		trace 0 -var 'a(3,2)' -var 'a(1, 1)' -var 'made(-2)' -var 'table(0,3)@5' -var 'plain(0)' \
			-var 'shared%p(2,5)' -var 'shared%p(2,4)' -var 'work(7,3)' -- ./program
		counts 'a(3,2)' 0 2
		counts 'a(1,1)' 1 1
		counts 'made(-2)' 1 1
		counts 'plain(0)' 1 1
		counts 'work(7,3)' 1 1
		counts 'field::table(0,3)@5' 5 5
		counts 'field::shared%p(2,5)' 0 1
		counts 'field::shared%p(2,4)' 0 0
	done
	compile arrays.f90 -O0 -fno-inline -fno-ipa-modref
	trace 0 -var 'cells(2)%v' -- ./program
	counts 'cells(2)%v' 100 100
}

@test "-var follows a dummy argument to what the caller passes" {
	for level in "${LEVELS[@]}"; do
		compile arrays.f90 "$level" -fno-inline -fno-ipa-modref -fno-ipa-sra -fno-ipa-cp
		trace 0 -var fill::x -- ./program
		report_has '.objects[0] | .name == "x" and .instances == 4 and .writes == 10901'
		trace 0 -var explicit::e -- ./program
		counts e 1 1
		trace 0 -var 'fill::x(2,2)' -- ./program
		counts 'x(2,2)' 0 4
	done
}

@test "a COMMON block's storage goes by any of its names" {
	compile arrays.f90 -O0 -fno-inline -fno-ipa-modref
	trace 0 -var other -var explicit::first -- ./program
	counts other 30 30
	counts first 10 10
	trace 0 -var second -var automatic::first -- ./program
	counts second 30 30
	counts first 10 10
}

@test "a wrong subscript is refused with advice" {
	compile arrays.f90 -O0 -fno-inline -fno-ipa-modref
	while IFS='|' read -r expression message; do
		trace 125 -var "$expression" -- ./program
		contains "$stderr" "$message"
	done <<-'END'
		table(10,1)|field::table (real(8)(0:9,3)) has no such element
		a(3)|give it 2 subscripts
		a[3]|subscripts go in parentheses
		plain(2:5)|a range is written a(2)@5
		cells%v|try: -var 'cells(1)%v'
		arrays::x%z|has no member z
	END
}

@test "attaching finds arrays with their exact bounds" {
	for level in "${LEVELS[@]}"; do
		compile waiting.f90 "$level" -fno-inline -fno-ipa-sra -fno-ipa-modref -fno-ipa-pure-const
		for selection in "" "-var grid -var a -var work"; do
			start ./program
			# shellcheck disable=SC2086 # several words
			attach $selection
			finish
			reap "$front"
			object state::grid "real(8)(-1:9,5) 8 55 11"
			object a "real(8)(0:100,3) 8 303 101"
			counts state::grid 0 1
			counts a 0 1
			counts work 0 101
		done
	done
}

@test "the walk along a row is the one that gets a hint" {
	for level in "${LEVELS[@]}"; do
		compile walks.f90 "$level"
		trace 0 -- ./program
		report_has '[.objects[] | select(any(.hints[]; .kind == "column-walk" and (.advice | contains("first index")))).name] == ["by_row"]'
	done
}
