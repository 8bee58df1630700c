/* C89, in a style of its own: copies for each thread, and state that each thread has for itself. */
/* clang-format off */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define N 200
#define WIDE 300000

static int counts[WIDE];
static long out[N];
static int order[N];

static void large(int n, int used)
{
  static long row[WIDE];
  int i, j;
  for (i = 0; i < n; i++) /*= heap */
  {
    for (j = 0; j < used; j++)
      row[j] = i * j;
    out[i] = 0;
    for (j = 0; j < used; j++)
      out[i] += row[used - 1 - j] * j;
  }
  for (i = 0; i < n; i++) /*= atomic */
    counts[out[i] % 7]++;
  for (i = 0; i < n; i++) /*= heap */
    counts[order[i] % 5]++, counts[5 + out[i] % 7]++;
}

static double sum(int n)
{
  double total = 0;
  int i;
  for (i = 0; i < n; i++) /*= terms */
  {
    double share = 1.0 / (i + 1);
    total += share;
  }
  if (n > 1) for (i = 0; i < n; i++) total *= 1 + 1.0 / (out[i] + 99); else total = -1; /*= terms */
  return total + i;
}

static int parse(const char *const *words, int n)
{
  int i;
  errno = 0;
  for (i = 0; i < n; i++) /*= errno */
    out[i] = strtol(words[i % 2], NULL, 10);
  return errno;
}

int main(int argc, char **argv)
{
  const char *words[2] = { "12", "7" };
  int i, n = N - 1 + argc;
  (void)argv;
  large(n, 20 + argc);
  printf("%ld %d %.17g\n", out[N - 1], counts[0], sum(n));
  for (i = 0; i < n; i++)
    order[i] = i * 7 % N;
  for (i = 0; i < n; i++) /*= plain */
    out[order[i]] = i;
  printf("%ld\n", out[7]);
  printf("%d\n", parse(words, n));
  return 0;
}
