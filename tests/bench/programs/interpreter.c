// A stack machine that counts the steps of Collatz sequences.
#include <stdio.h>

enum opcode { PUSH, LOAD, STORE, ADD, TIMES, HALVE, IS_ODD, IS_ONE, JUMP, JUMP_IF, HALT };
enum { NUMBER, STEPS, STARTS = 60000 };

static struct instruction {
	enum opcode opcode;
	int operand;
} program[] = {
	{ LOAD, NUMBER }, { IS_ONE, 0 },    { JUMP_IF, 21 },   { LOAD, STEPS }, { PUSH, 1 },
	{ ADD, 0 },       { STORE, STEPS }, { LOAD, NUMBER },  { IS_ODD, 0 },   { JUMP_IF, 14 },
	{ LOAD, NUMBER }, { HALVE, 0 },     { STORE, NUMBER }, { JUMP, 0 },     { LOAD, NUMBER },
	{ PUSH, 3 },      { TIMES, 0 },     { PUSH, 1 },       { ADD, 0 },      { STORE, NUMBER },
	{ JUMP, 0 },      { HALT, 0 },
};
static long variables[2], stack[16];

__attribute__((noinline)) static void run(const struct instruction *code)
{
	long *top = stack;
	for (const struct instruction *next = code;;) {
		struct instruction now = *next++;
		switch (now.opcode) {
		case PUSH:
			*++top = now.operand;
			break;
		case LOAD:
			*++top = variables[now.operand];
			break;
		case STORE:
			variables[now.operand] = *top--;
			break;
		case ADD:
			top--;
			top[0] += top[1];
			break;
		case TIMES:
			top--;
			top[0] *= top[1];
			break;
		case HALVE:
			*top /= 2;
			break;
		case IS_ODD:
			*top &= 1;
			break;
		case IS_ONE:
			*top = *top == 1;
			break;
		case JUMP:
			next = code + now.operand;
			break;
		case JUMP_IF:
			next = *top-- ? code + now.operand : next;
			break;
		case HALT:
			return;
		}
	}
}

int main(void)
{
	for (long start = 1; start < STARTS; start++) {
		variables[NUMBER] = start;
		run(program);
	}
	printf("%ld\n", variables[STEPS]);
	return 0;
}
