// Its only output is a file.
#include <math.h>
#include <stdio.h>

enum { SIZE = 100 };

unsigned char picture[SIZE * SIZE];

int main(void)
{
	for (int pixel = 0; pixel < SIZE * SIZE; pixel++) {
		double shade = pixel;
		for (int step = 0; step < 100; step++)
			shade = sqrt(shade * shade + step);
		picture[pixel] = (long)shade % 255;
	}
	FILE *out = fopen("picture.pgm", "w");
	fprintf(out, "P5 %d %d 255\n", SIZE, SIZE);
	fwrite(picture, 1, sizeof(picture), out);
	return fclose(out);
}
