unsigned next_random(void), scaled_there(unsigned x), counted(void);

static _Thread_local unsigned seed = 1;
_Thread_local unsigned factor = 3, exported[4];
static unsigned calls;

unsigned next_random(void)
{
	return seed = seed * 1103515245U + 12345;
}

unsigned scaled_there(unsigned x)
{
	return x * factor;
}

unsigned counted(void)
{
	return calls++;
}
