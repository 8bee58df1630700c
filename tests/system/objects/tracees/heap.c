// Heap blocks, and the variables that give them their names.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "work.h"

struct matrix {
	int rows;
	int *cells;
};

struct record {
	long id;
	int fields[6];
};

struct message {
	int length;
	int words[];
};

int *everywhere;      // expect everywhere reads=0 writes=21 length=21 storage=heap
struct matrix shared; // expect shared.cells writes=22

OPAQUE static void *must_allocate(size_t size)
{
	void *block = malloc(size);
	if (!block)
		abort();
	return block;
}

OPAQUE static int *make_filled(int n)
{
	int *made = must_allocate(n * sizeof(*made));
	fill(made, n);
	return made;
}

OPAQUE static void matrix_init(struct matrix *matrix, int rows)
{
	matrix->rows = rows;
	matrix->cells = calloc(rows, sizeof(*matrix->cells));
}

OPAQUE static void through_wrappers(void)
{
	int *left = must_allocate(unknown(10) *
	                          sizeof(int)); // expect left reads=0 writes=10 length=10 type=int~*
	int *right = must_allocate(unknown(11) * sizeof(int)); // expect right reads=0 writes=11 length=11
	int *odd = make_filled(unknown(13));                   // expect odd reads=13 writes=13
	int *even = make_filled(unknown(14));                  // expect even reads=14 writes=14
	fill(left, unknown(10));
	fill(right, unknown(11));
	sum(odd, unknown(13));
	sum(even, unknown(14));
	free(left);
	free(right);
	free(odd);
	free(even);
}

OPAQUE static void in_members(void)
{
	struct matrix a; // expect a.cells reads=5 writes=0
	struct matrix b; // expect b.cells reads=6 writes=0
	matrix_init(&a, unknown(5));
	matrix_init(&b, unknown(6));
	matrix_init(&shared, unknown(22));
	sum(a.cells, a.rows);
	sum(b.cells, b.rows);
	fill(shared.cells, shared.rows);
	free(a.cells);
	free(b.cells);
}

OPAQUE static void free_rows(int **rows, int n)
{
	for (int i = 0; i < n; i++)
		free(rows[i]);
	free(rows);
}

OPAQUE static void jagged(int n)
{
	int **rows = malloc(n * sizeof(*rows)); // expect rows length=4 element_size=8
	for (int i = 0; i < n; i++)
		rows[i] = malloc((i + 2) * sizeof(int)); // expect rows[] writes=14 instances=4 length=5
	for (int i = 0; i < n; i++)
		fill(rows[i], i + 2);
	free_rows(rows, n);
}

OPAQUE static void at_one_address(void)
{
	int *earlier, *later;
	earlier = malloc(unknown(50) * sizeof(int)); // expect earlier reads=0 writes=50
	fill(earlier, unknown(50));
	free(earlier);
	later = malloc(unknown(50) * sizeof(int)); // expect later reads=50 writes=50
	fill(later, unknown(50));
	sum(later, unknown(50));
	free(later);
}

OPAQUE static void growing(int rounds)
{
	int *grown = NULL; // expect grown reads=0 writes=600 length=300 instances=1 kind=array
	for (int n = 100; n <= 100 * rounds; n += 100) {
		if (!(grown = realloc(
			      grown,
			      n * sizeof(*grown)))) // NOLINT(bugprone-suspicious-realloc-usage): it ends here
			abort();
		fill(grown, n);
	}
	free(grown);
}

OPAQUE static void single_structs(void)
{
	struct record *record = malloc(sizeof(*record)); // expect record->fields writes=6 length=6
	struct message *message = malloc(sizeof(*message) +
	                                 unknown(7) * sizeof(int)); // expect message->words writes=7 length=7
	struct matrix *plain = malloc(sizeof(*plain));              // expect plain kind=nodes writes=1
	fill(record->fields, unknown(6));
	fill(message->words, unknown(7));
	fill(&plain->rows, 1);
	free(record);
	free(message);
	free(plain);
}

OPAQUE static void rows_of_unknown_length(int columns)
{
	short(*wide)[columns] = malloc(2 * sizeof(*wide)); // expect wide writes=12 length=12 element_size=2
	fill((int *)wide, columns);
	free(wide);
}

OPAQUE static void other_allocators(void)
{
	int *lined_up = aligned_alloc(64, unknown(32) * sizeof(int)); // expect lined_up writes=32 length=32
	int *by_pointer;                                              // expect by_pointer writes=33 length=33
	if (posix_memalign((void **)&by_pointer, 64, unknown(33) * sizeof(int)))
		abort();
	int *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
	                   0); // expect mapped writes=34 length=1024
	int(*square)[3] =
		malloc(unknown(3) * sizeof(*square)); // expect square writes=9 length=9 element_size=4
	fill(lined_up, unknown(32));
	fill(by_pointer, unknown(33));
	fill(mapped, unknown(34));
	fill(square[0], unknown(9));
	free(lined_up);
	free(by_pointer);
	free(square);
	munmap(mapped, 4096);
}

int main(void)
{
	everywhere = malloc(unknown(21) * sizeof(int));
	fill(everywhere, unknown(21));
	through_wrappers();
	in_members();
	jagged(unknown(4));
	at_one_address();
	growing(unknown(3));
	single_structs();
	rows_of_unknown_length(unknown(6));
	other_allocators();
	return 0;
}
