enum { NEIGHBOURS = 8 };

struct atoms {
	int count;
	double (*force)[3];
};

struct system {
	struct atoms *atoms;
};

struct atoms *new_atoms(int count);
int neighbours_of(struct atoms *atoms, int atom, int *near);
void drop_last_at(struct atoms *atoms, int atom);
