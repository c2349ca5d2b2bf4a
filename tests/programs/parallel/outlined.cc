/* OpenMP's directives in a method, after a lambda, and in a template. */

namespace ns
{
volatile long sink;

struct Grid
{
  void relax (int n);
};

void
Grid::relax (int n)
{
  auto twice = [] (int i) { return 2L * i; };

#pragma omp parallel for /* first */
  for (int i = 0; i < n; i++)
    sink = twice (i);
#pragma omp parallel for /* second */
  for (int i = 0; i < n; i++)
    sink = i;
}

template <typename T>
void
fill (T n)
{
#pragma omp parallel /* in a template */
  sink = n;
}
}

int
main (int argc, char **argv)
{
  ns::Grid ().relax (argc);
  ns::fill<int> (argc);
  ns::fill<long> (argc);
  return 0;
}
