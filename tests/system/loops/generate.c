// Prints a program of random loop nests: generate SEED KERNELS.
// It runs each nest in its head, element by element, and marks each loop with what that showed:
// `safe`, `unsafe`, `!parallel` (it folds), or `any` (only scratch space is shared).
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARRAYS = 3, SCALARS = 2, PLACES = ARRAYS + SCALARS, LENGTH = 4096, MARGIN = 64, ROW = 48, MOST = 3 };
enum subscript_form { AFFINE, HALVED, WRAPPED, LOOKED_UP, PERMUTED };
enum statement_form { ASSIGN, FOLD, CONDITIONAL, ZERO };

struct reference {
	int place; // an array, or from ARRAYS on a scalar
	enum subscript_form form;
	int factors[2], offset; // of the outer and the inner counter
};

struct statement {
	enum statement_form form;
	int depth; // 0: in the outer loop, before the inner one
	struct reference target, sources[2];
};

struct kernel {
	int depth, lengths[2], count;
	bool counts_down, has_constant_bounds, through_pointers, is_aliased;
	const char *type;
	struct statement statements[MOST];
};

/** What one loop's current entry did to an element. Iterations count from 1. */
struct element {
	int first_read, last_write;
	bool was_exposed;
};

struct sharing {
	bool needs_order, is_rewritten, is_read, is_not_folded;
};

static uint64_t seed;
static struct element elements[2][PLACES][LENGTH];
static struct sharing sharings[2][PLACES];

static int pick(int count)
{
	seed = seed * 6364136223846793005U + 1442695040888963407U;
	return (int)((seed >> 33) % count);
}

static struct reference random_reference(const struct kernel *kernel, int depth, int place)
{
	static const int offsets[] = { 0, 0, 0, 0, 0, 0, 1, -1, 2, -3, 4, -8, 17 };
	struct reference reference = {
		place, pick(6) ? AFFINE : HALVED + pick(4), { 1, 0 }, offsets[pick(13)]
	};
	if (depth)
		reference.factors[0] = pick(6) ? ROW : 0, reference.factors[1] = pick(8) != 0;
	else if (kernel->depth == 2)
		reference.factors[0] = pick(2) ? ROW : 1;
	else if (!pick(6))
		reference.factors[0] = 2 * pick(2);
	reference.offset += depth && !pick(5) ? ROW * (2 * pick(2) - 1) : 0;
	return reference;
}

static struct statement random_statement(const struct kernel *kernel, int depth)
{
	struct statement statement = { .form = pick(2) ? ASSIGN : FOLD + pick(3), .depth = depth };
	statement.target = random_reference(kernel, depth, pick(4) ? pick(2) : ARRAYS + pick(SCALARS));
	for (int at = 0; at < 2; at++) {
		statement.sources[at] = random_reference(kernel, depth, pick(2) ? 2 : pick(PLACES));
		if (!pick(8))
			statement.sources[at] = statement.target;
	}
	return statement;
}

static struct kernel random_kernel(void)
{
	static const char *const types[] = { "unsigned", "unsigned", "double",   "double",
		                             "float",    "uint8_t",  "uint16_t", "uint64_t" };
	struct kernel kernel = { .depth = 1 + pick(2), .count = 1 + pick(MOST), .type = types[pick(8)] };
	kernel.lengths[0] = kernel.depth == 1 ? 64 + pick(3) * pick(100) : 8 + pick(30);
	kernel.lengths[1] = pick(2) ? 32 : 20 + pick(20);
	kernel.counts_down = !pick(6);
	kernel.has_constant_bounds = !pick(3);
	kernel.through_pointers = !pick(3);
	kernel.is_aliased = kernel.through_pointers && !pick(3);
	for (int at = 0; at < kernel.count; at++)
		kernel.statements[at] =
			random_statement(&kernel, kernel.depth == 2 && (at || kernel.count == 1 || pick(2)));
	return kernel;
}

static int index_of(const struct reference *reference, int i, int j)
{
	int plain = reference->factors[0] * i + reference->factors[1] * j;
	const int forms[] = { plain, plain / 2, plain % 16, plain * plain % 61, plain * 7 % 2039 };
	return MARGIN + reference->offset + forms[reference->form];
}

static void touch(const struct kernel *kernel, const struct statement *statement,
                  const struct reference *reference, const int iterations[2], const int counters[2])
{
	bool is_target = reference == &statement->target,
	     is_alias = kernel->is_aliased && reference->place == 2;
	bool reads = !is_target || statement->form == FOLD;
	int place = is_alias ? 0 : reference->place;
	int index = place >= ARRAYS ? 0 : index_of(reference, counters[0], counters[1]) + is_alias;
	for (int loop = 0; loop <= statement->depth; loop++) {
		struct element *element = &elements[loop][place][index];
		struct sharing *sharing = &sharings[loop][place];
		int now = iterations[loop];
		sharing->is_not_folded |= !is_target || statement->form != FOLD;
		sharing->is_read |= reads;
		if (reads) {
			sharing->needs_order |= element->last_write && element->last_write != now;
			element->was_exposed |= !element->last_write;
			element->first_read = element->first_read ?: now;
		}
		if (is_target) {
			sharing->needs_order |= element->was_exposed && element->first_read != now;
			sharing->is_rewritten |= element->last_write && element->last_write != now;
			element->last_write = now;
		}
	}
}

static void run_statements(const struct kernel *kernel, int depth, const int iterations[2],
                           const int counters[2])
{
	for (const struct statement *statement = kernel->statements;
	     statement < kernel->statements + kernel->count; statement++) {
		if (statement->depth != depth || (statement->form == CONDITIONAL && counters[depth] % 3 == 1))
			continue;
		for (int at = 0; at < 2 && statement->form != ZERO; at++)
			touch(kernel, statement, &statement->sources[at], iterations, counters);
		touch(kernel, statement, &statement->target, iterations, counters);
	}
}

static void run(const struct kernel *kernel)
{
	int iterations[2], counters[2] = { 0 };
	memset(elements, 0, sizeof(elements));
	memset(sharings, 0, sizeof(sharings));
	for (iterations[0] = 1; iterations[0] <= kernel->lengths[0]; iterations[0]++) {
		counters[0] = kernel->counts_down ? kernel->lengths[0] - iterations[0] : iterations[0] - 1;
		run_statements(kernel, 0, iterations, counters);
		memset(elements[1], 0, sizeof(elements[1]));
		for (iterations[1] = 1; kernel->depth == 2 && iterations[1] <= kernel->lengths[1];
		     iterations[1]++) {
			counters[1] = iterations[1] - 1;
			run_statements(kernel, 1, iterations, counters);
		}
	}
}

static const char *label(int loop)
{
	const char *found = "safe";
	for (int place = 0; place < PLACES; place++) {
		const struct sharing *sharing = &sharings[loop][place];
		if (sharing->needs_order ? sharing->is_not_folded
		                         : sharing->is_rewritten && !sharing->is_read && place < ARRAYS)
			return "unsafe";
		if (sharing->needs_order)
			found = "!parallel";
		else if (sharing->is_rewritten && *found != '!')
			found = "any";
	}
	return found;
}

static void print_reference(const struct reference *reference)
{
	static const char *const openers[] = { "", "(", "(", "squares[", "shuffled[" };
	static const char *const closers[] = { "", ") / 2", ") % 16", "]", "]" };
	if (reference->place >= ARRAYS) {
		printf("%c", 's' + reference->place - ARRAYS);
		return;
	}
	printf("%c[%d + %s%d * i", 'a' + reference->place, MARGIN + reference->offset,
	       openers[reference->form], reference->factors[0]);
	printf("%s%s]", reference->factors[1] ? " + j" : "", closers[reference->form]);
}

static void print_statements(const struct kernel *kernel, int depth)
{
	for (const struct statement *statement = kernel->statements;
	     statement < kernel->statements + kernel->count; statement++) {
		if (statement->depth != depth)
			continue;
		printf("\t\t%s", depth ? "\t" : "");
		if (statement->form == CONDITIONAL)
			printf("if (%c %% 3 != 1) ", depth ? 'j' : 'i');
		print_reference(&statement->target);
		printf(statement->form == FOLD ? " += " : statement->form == ZERO ? " = 0;\n" : " = ");
		if (statement->form == ZERO)
			continue;
		print_reference(&statement->sources[0]);
		printf(" / 3 + ");
		print_reference(&statement->sources[1]);
		printf(" / 5 + 1;\n");
	}
}

static void print_bound(const struct kernel *kernel, int loop)
{
	printf("%d%s", kernel->lengths[loop], kernel->has_constant_bounds ? "" : " + zero");
}

static void print_nest(const struct kernel *kernel)
{
	printf(kernel->counts_down ? "\tfor (int i = " : "\tfor (int i = 0; i < ");
	print_bound(kernel, 0);
	printf("%s) { // expect %s\n", kernel->counts_down ? " - 1; i >= 0; i--" : "; i++", label(0));
	print_statements(kernel, 0);
	if (kernel->depth == 2) {
		printf("\t\tfor (int j = 0; j < ");
		print_bound(kernel, 1);
		printf("; j++) { // expect %s\n", label(1));
		print_statements(kernel, 1);
		printf("\t\t}\n");
	}
	printf("\t}\n");
}

static void print_kernel(const struct kernel *kernel, int number)
{
	const char *type = kernel->type;
	printf("\n%s a%d[%d], b%d[%d], c%d[%d];\n", type, number, LENGTH, number, LENGTH, number, LENGTH);
	printf("__attribute__((noinline)) double nest%d(int zero", number);
	if (kernel->through_pointers)
		printf(", %s *a, %s *b, %s *c)\n", type, type, type);
	else
		printf(")\n#define a a%d\n#define b b%d\n#define c c%d\n", number, number, number);
	printf("{\n\t%s s = zero + 1, t = zero + 2;\n", type);
	print_nest(kernel);
	printf("\treturn s + t;\n}\n#undef a\n#undef b\n#undef c\n\nstatic void run%d(int zero)\n{\n",
	       number);
	printf("\tfor (int i = 0; i < %d; i++)\n\t\ta%d[i] = i %% 13, b%d[i] = i %% 7, c%d[i] = i %% 11;\n",
	       LENGTH, number, number, number);
	printf("\tdouble sum = nest%d(zero", number);
	if (kernel->through_pointers)
		printf(", a%d + zero, b%d + zero, %c%d + zero + %d", number, number,
		       kernel->is_aliased ? 'a' : 'c', number, kernel->is_aliased);
	printf(");\n\tfor (int i = 0; i < %d; i++)\n\t\tsum += (i %% 9 + 1) * ((double)a%d[i] + b%d[i]);\n",
	       LENGTH, number, number);
	printf("\tprintf(\"%d %%.*g\\n\", %d, sum);\n}\n", number, type[0] == 'u' ? 17 : 4);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	seed = strtoul(argv[1], NULL, 10);
	long count = strtol(argv[2], NULL, 10);
	printf("#include <stdint.h>\n#include <stdio.h>\n\nint squares[%d], shuffled[%d];\n", LENGTH, LENGTH);
	for (int number = 0; number < count; number++) {
		struct kernel kernel = random_kernel();
		run(&kernel);
		print_kernel(&kernel, number);
	}
	printf("\nint main(int argc, char **argv)\n{\n\tfor (int i = 0; i < %d; i++)\n", LENGTH);
	printf("\t\tsquares[i] = i * i %% 61, shuffled[i] = i * 7 %% 2039;\n");
	for (int number = 0; number < count; number++)
		printf("\trun%d(argc - 1);\n", number);
	printf("}\n");
	return 0;
}
