tests=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

# Without the compiler's own macros and libc, each is a few kilobytes.
make_modules() {
	local compiler module
	for compiler in 'gcc -gdwarf-4 -g3' 'gcc -gdwarf-5 -g3 -flto' 'clang -gdwarf-5 -fdebug-macro'; do
		module=$1/module${compiler// /}
		$compiler -O2 -undef -D__x86_64__ -DN=4 -nostdinc -nostdlib -shared -fPIC -Wl,-z,noseparate-code,-z,norelro \
			-o "$module" "$tests/fuzz/programs/module.c"
		echo "$module"
	done
}

# make_traces FOLDER: traces as $PHTRACE writes them now, with the kinds of record that the committed ones lack.
make_traces() {
	gcc -g -O1 -o "$1/varied" "$tests/fuzz/programs/varied.c"
	"$PHTRACE" -o "$1/objects.pht" -- "$1/varied" >/dev/null 2>&1
	"$PHTRACE" -loops -o "$1/loops.pht" -- "$1/varied" >/dev/null 2>&1
	gcc -g -O1 -DLONG -o "$1/varied" "$tests/fuzz/programs/varied.c"
	"$PHTRACE" -o "$1/long.pht" -- "$1/varied" >/dev/null 2>&1
	printf '%s\n' "$1"/{objects,loops,long}.pht
}

# seeds TARGET FOLDER: prints the files that a target starts from. Those that are not committed are made in FOLDER.
seeds() {
	case $1 in
	elf) make_modules "$2" ;;
	trace | export | whatif) make_traces "$2" ;;&
	trace | export | whatif | plan) printf '%s\n' "$tests"/system/formats/v*/*.pht "$tests"/fuzz/corpus/traces/* ;;
	graph) printf '%s\n' "$tests"/system/formats/v*/plan.json "$tests"/fuzz/corpus/graph/* ;;
	c) printf '%s\n' "$tests"/system/input/tracees/src/*.c "$tests"/system/source/cases/*.c* ;;
	fortran) printf '%s\n' "$tests"/system/fortran/tracees/*.f{,90} "$tests"/system/source/cases/*.f90 "$tests"/fuzz/corpus/fortran/* ;;
	*) printf '%s\n' "$tests/fuzz/corpus/$1"/* ;;
	esac
}
