// Masked and gathered lanes count only where the mask lets them through.
#include <immintrin.h>

#include "work.h"

int loaded[16];    // expect loaded reads=3 writes=0
double stored[16]; // expect stored reads=0 writes=2
int gathered[100]; // expect gathered reads=11 writes=0
double wide[100];  // expect wide reads=4 writes=0 phase=read-backward
int whole[64];     // expect whole reads=0 writes=64 phase=write-forward

int main(void)
{
	int on = unknown(-1);
	__m256i three = _mm256_setr_epi32(on, on, 0, 0, 0, 0, 0, on),
		indices = _mm256_setr_epi32(unknown(5), 90, 7, 7, 0, 99, 41, 3);
	static volatile __m256i result;
	result = _mm256_maskload_epi32(loaded, three);
	_mm256_maskstore_pd(stored, _mm256_setr_epi64x(0, on, 0, on), _mm256_set1_pd(1));
	result = _mm256_i32gather_epi32(gathered, indices, 4);
	result = _mm256_mask_i32gather_epi32(result, gathered, indices, three, 4);
	volatile __m256d doubles =
		_mm256_i32gather_pd(wide + 50, _mm_setr_epi32(unknown(30), 10, -10, -30), 8);
	for (int i = 0; i < unknown(64); i += 8)
		_mm256_storeu_si256((__m256i *)(whole + i), result);
	(void)doubles;
	return 0;
}
