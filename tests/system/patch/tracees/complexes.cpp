// Folds into std::complex, which no clause takes, into a truth value, and under a choice.
#include <complex>
#include <cstdio>
#include <vector>

int main(int argc, char **)
{
	int n = 3000 * argc;
	std::vector<std::complex<double>> waves(n);
	std::complex<double> sum = 1, turned, bins[4];
	std::complex<float> narrow;
	std::vector<std::complex<double>> more(4);
	for (int i = 0; i < n; i++) { //= plain
		turned = std::polar(1.0, i * 0.1);
		waves[i] = turned * turned;
	}
	for (int i = 0; i < n; i++) //= terms
		sum += std::exp(waves[i]) / (i + 1.0);
	for (int i = 0; i < n; i++) //= terms
		narrow = narrow + 0.5F * std::complex<float>(waves[i]);
	for (int i = 0; i < n; i++)
		bins[i * i % 4] += waves[i];
	for (int i = 0; i < n; i++)
		more[i * i % 4] += waves[i];
	bool odd = argc > 1;
	long count = 0;
	for (int i = 0; i < n; i++) { //= plain
		odd = odd != (waves[i].real() > 0.3);
		count = waves[i].imag() > 0 ? count + i : count;
	}
	for (int i = 0; i < n; i += more.size()) //= a fresh counter
		waves[i] *= 2;
	double part = 0;
	for (int i = 0; i < n; i++) //= would round
		part = i % 3 ? part + waves[i].real() : part;
	std::printf("%d %ld\n", odd, count);
	std::printf("%a %a %a %a %a\n", sum.real(), turned.imag(), narrow.imag(), (bins[1] + more[0]).real(),
	            part);
}
