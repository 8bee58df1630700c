// Runs its argument as SQL, and prints the rows.
#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names)
{
	(void)unused;
	for (int at = 0; at < count; at++)
		printf("%s=%s%c", names[at], values[at], at + 1 < count ? ' ' : '\n');
	return 0;
}

int main(int argc, char **argv)
{
	sqlite3 *database;
	return argc != 2 || sqlite3_open(":memory:", &database) ||
	       sqlite3_exec(database, argv[1], print_row, NULL, NULL) || sqlite3_close(database);
}
