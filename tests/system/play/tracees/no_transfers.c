// Preloaded into the player: every parcel loses its content, and keeps only its label and size.
#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 2, WORD_BYTES = 8 };

__attribute__((constructor)) static void spare_the_program(void)
{
	if (strcmp(program_invocation_short_name, "phtrace-play") == 0)
		unsetenv("LD_PRELOAD");
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
	memset((char *)buf + HEADER_WORDS * WORD_BYTES, 0, (count - HEADER_WORDS) * WORD_BYTES);
	return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
