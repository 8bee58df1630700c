# seeds TARGET: prints the committed files that a target starts from.
seeds() {
	local tests
	tests=$(dirname "${BASH_SOURCE[0]}")/..
	case $1 in
	trace | export | whatif | plan) printf '%s\n' "$tests"/system/formats/v*/*.pht "$tests"/fuzz/corpus/traces/* ;;
	graph) printf '%s\n' "$tests"/system/formats/v*/plan.json "$tests"/fuzz/corpus/graph/* ;;
	c) printf '%s\n' "$tests"/system/input/tracees/src/*.c "$tests"/system/source/cases/*.c* ;;
	fortran) printf '%s\n' "$tests"/system/fortran/tracees/*.f{,90} "$tests"/system/source/cases/*.f90 "$tests"/fuzz/corpus/fortran/* ;;
	*) printf '%s\n' "$tests/fuzz/corpus/$1"/* ;;
	esac
}
