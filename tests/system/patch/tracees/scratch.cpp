// Scratch in the forms of C++. The comments are as in scratch.c.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

const int ROWS = 40, N = 24;
static double out[ROWS];
static double (*block)[3] = (double (*)[3])malloc(sizeof(double) * 3 * N);

static void show()
{
	double sum = 0;
	for (double x : out)
		sum = sum * 1.5 + x;
	std::printf("%a\n", sum);
}

__attribute__((noinline)) static void clear(int n)
{
	for (int i = 0; i < n; i++)
		block[i][0] = block[i][1] = i;
}

__attribute__((noinline)) void set_at_the_start(int rows)
{
	for (int k = 0; k < rows; k++) { //= own block
		clear(N);
		out[k] = block[k * 7 % N][1] + k;
	}
}

__attribute__((noinline)) void in_a_vector(int rows, int n)
{
	std::vector<double> line(n, 1);
	for (int k = 0; k < rows; k++) { //= plain
		for (int i = 1; i < n; i++)
			line[i] = line[i - 1] * 0.5 + k;
		out[k] = line[k % n];
	}
	std::printf("%a\n", line[n - 1]);
}

__attribute__((noinline)) void from_new(int rows, int n)
{
	double *line = new double[n + 1];
	for (int k = 0; k < rows; k++) { //= own line
		for (int i = 0; i <= n; i++)
			line[i] = i * k;
		out[k] = line[k % n];
	}
	delete[] line;
}

// The length has changed by the time of the loop, and new[] keeps no size that could be asked for.
__attribute__((noinline)) void of_lost_size(int rows, int n)
{
	double *line = new double[n];
	n /= 2;
	for (int k = 0; k < rows; k++) { //= dependent
		for (int i = 0; i < 2 * n; i++)
			line[i] = i * k;
		out[k] = line[k % n];
	}
	delete[] line;
}

// No formula gives the elements that it writes, but they are the same in each iteration.
__attribute__((noinline)) static void butterflies(int rows, int levels, double y[][2])
{
	for (int k = 0; k < rows; k++) { //= own y
		for (int i = 0; i < 1 << levels; i++)
			y[i][0] = k + i;
		for (int level = 0; level < levels; level++)
			for (int i = 0; i < 1 << levels; i++)
				y[i ^ (1 << level)][1] = y[i][0] * level;
		out[k] = y[k % 8][1];
	}
}

__attribute__((noinline)) static void gather(std::vector<int> &list, int k)
{
	for (int i = 0; i < k % 9; i++)
		list.push_back(i * k);
}

// Only their room passes from one iteration to the next.
__attribute__((noinline)) void emptied(int rows)
{
	std::vector<int> near(3);
	std::string word;
	for (int k = 0; k < rows; k++) { //= plain
		near.clear();
		word.clear();
		gather(near, k);
		for (int i = 0; i < k; i++)
			word += char('a' + i % 26);
		out[k] = (double)word.size();
		for (int x : near)
			out[k] += x;
	}
	std::printf("%zu %s\n", near.size(), word.c_str());
	for (int k = 0; k < rows; k++) { //= dependent
		if (k % 2)
			near.clear();
		gather(near, k);
		out[k] = (double)near.size();
	}
}

// A lambda changes the length, so early iterations leave what the last does not.
__attribute__((noinline)) void shrinking(int rows)
{
	double *line = (double *)calloc(N, sizeof *line);
	int length = 0;
	auto choose = [&](int k) { length = N - k % N; };
	for (int k = 0; k < rows; k++) { //= dependent
		choose(k);
		for (int i = 0; i < length; i++)
			line[i] = k;
		out[k] = line[k % length];
	}
	std::printf("%a\n", line[N - 1]);
	free(line);
}

// The block was sized by an earlier call.
__attribute__((noinline)) void kept_between_calls(int rows, int n)
{
	static double *line;
	if (!line)
		line = (double *)malloc(n * sizeof *line);
	for (int k = 0; k < rows; k++) { //= own line
		for (int i = 0; i < N; i++)
			line[i] = i * k;
		out[k] = line[k % N];
	}
}

// Its threads would each see another block.
__attribute__((noinline)) void fills_shared(int n)
{
	for (int i = 0; i < n; i++)
		block[i][2] = i;
	std::printf("%a\n", block[N - 1][2]);
}

int main(int argc, char **)
{
	double room[2 * N] = {};
	for (int rows = ROWS * argc; rows >= 0; rows -= ROWS) {
		set_at_the_start(rows), show();
		fills_shared(N * argc);
		in_a_vector(rows, N + argc), show();
		emptied(rows), show();
		shrinking(rows), show();
		kept_between_calls(ROWS, rows ? N : 1), show();
		from_new(rows, N + argc), show();
		of_lost_size(rows, N + argc), show();
		butterflies(rows, 3 + argc, (double(*)[2])room), show();
		std::printf("%a\n", room[5]);
	}
}
