// Lambdas in each kind of scope, all inlined, and code from the standard library around them.

#include <algorithm>
#include <thread>
#include <vector>

static volatile long sink;

// Each lambda stays on the line of its mark.
// clang-format off
namespace space
{
template <class T>
static void
apply (T n)
{
  [=] (auto step) { for (T i = 0; i < n; i++) sink = sink + step; }(3); // GENERIC
}
}

int
main (int argc, char **)
{
  std::thread first ([] { for (long i = 0; i < 900; i++) sink = sink * 3; }); // FIRST
  std::thread second ([] { // SECOND
    auto inner = [] { for (long i = 0; i < 200; i++) sink = sink * 5; }; // INNER
    inner ();
  });
  std::vector<long> numbers (argc, +sink);

  first.join ();
  second.join ();
  space::apply (argc);
  std::sort (numbers.begin (), numbers.end ());
  return numbers[0] == 1;
}
