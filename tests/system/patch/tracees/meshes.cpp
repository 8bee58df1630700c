// Floating-point folds into elements, whose order a patch must keep. The comments are as in scratch.c.
#include <cmath>
#include <cstdio>
#include <vector>

#define CORNERS 4

const int CELLS = 900, NODES = 37;

struct Mesh {
	std::vector<double> forces = std::vector<double>(NODES, 0.1);
	std::vector<int> nodes = std::vector<int>(CELLS * CORNERS);
	double &force(int node)
	{
		return forces[node];
	}
};

static float light[NODES];

__attribute__((noinline)) static double stress(int cell)
{
	double x = cell;
	for (int r = 0; r < 20; r++)
		x = std::sqrt(x + r) * 1.7;
	return x * (cell % 7 ? 1e-3 : 1e5) / (cell + 1);
}

__attribute__((noinline)) void by_accessor(Mesh &mesh, int n)
{
	for (int cell = 0; cell < n; cell++) { //= terms that are folded in order into
		double load = stress(cell);
		for (int corner = 0; corner < CORNERS; corner++)
			mesh.force(mesh.nodes[cell * CORNERS + corner]) += load / (corner + 3);
		if (cell % 3)
			mesh.force(cell % NODES) -= (load + 1) / 7;
	}
}

__attribute__((noinline)) void with_wider_terms(const int *nodes, int n)
{
	for (int cell = 0; cell < n; cell++) { //= terms that are folded in order into light
		light[nodes[cell]] += stress(cell);
		light[nodes[cell + 1]] -= stress(cell + 1) - 0.25;
	}
}

__attribute__((noinline)) void with_any_number_of_folds(double *forces, const int *nodes, int n)
{
	for (int cell = 0; cell < n; cell++) //= terms that are folded in order into forces
		for (int corner = 0; corner < nodes[cell]; corner++)
			forces[nodes[corner]] += 1.0 / (cell + 1);
}

int main()
{
	Mesh mesh;
	for (int at = 0; at < CELLS * CORNERS; at++)
		mesh.nodes[at] = at * 11 % NODES;
	by_accessor(mesh, CELLS);
	with_wider_terms(mesh.nodes.data(), CELLS);
	with_any_number_of_folds(mesh.forces.data(), mesh.nodes.data(), CELLS);
	for (int node = 0; node < NODES; node++)
		std::printf("%a %a\n", mesh.force(node), light[node]);
}
