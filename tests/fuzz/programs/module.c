// Much debug information in few bytes.
#ifndef N
#define N 2
#endif
#define TWICE(x) (2 * (x))

struct node {
	struct node *next;
	union {
		float real;
		unsigned bits : 3;
	};
	enum { RED, BLACK } colour;
};

struct node nodes[N][2];
_Thread_local long own[N];

static inline int twice(int value)
{
	return TWICE(value) + (int)own[value];
}

int sum(const struct node *list, int count, int (*visit)(const int *))
{
	static int calls;
	int values[count];
	for (int at = 0; list && at < count; at++, list = list->next)
		values[at] = twice(list->bits);
	return visit(values) + calls++;
}
