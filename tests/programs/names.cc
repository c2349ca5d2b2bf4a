// Has names that hold spaces and brackets once they are demangled.

namespace shapes
{
template <typename T, int N> struct Grid
{
  T
  operator() (int row, const char *) const
  {
    return row * N;
  }
};
}

int
main ()
{
  shapes::Grid<unsigned long, 3> grid;

  return grid (1, "") + grid (2, "") != 9;
}
