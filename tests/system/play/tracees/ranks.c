// An MPI program in which rank r writes and then reads 100 (r + 1) elements.
#include <mpi.h>
#include <stdio.h>

static volatile int parts[200];

int main(int argc, char **argv)
{
	int rank, sum = 0, total = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	int count = rank ? 200 : 100;
	for (int at = 0; at < count; at++)
		parts[at] = at;
	for (int at = 0; at < count; at++)
		sum += parts[at];
	MPI_Reduce(&sum, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("%d\n", total);
	return MPI_Finalize();
}
