// What generated programs call to get their data and to print their results. Fortran passes by value too.
#ifndef SUPPORT_H
#define SUPPORT_H
#ifdef __cplusplus
extern "C" {
#endif

int argument(char **argv, int index);
/** `kind` is 'i' for integers, which are under 1000, and 'f' for floating-point numbers. */
void fill(void *array, int kind, int element_size, int length, int seed);
/** A permutation of `length` numbers from `first`. */
void fill_permutation(int *array, int length, int first);
void show_integer(const char *name, long value);
void show_real(const char *name, double value);
void show_bytes(const char *name, const void *bytes, long size);

#ifdef __cplusplus
}
#endif
#endif
