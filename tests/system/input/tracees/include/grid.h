#define SIDE 200

struct grid {
	double cells[SIDE][SIDE];
	double *weights;
};

static inline double grid_total(const struct grid *grid)
{
	double total = 0;
	for (int row = 0; row < SIDE; row++)
		total += grid->cells[row][row];
	return total;
}
