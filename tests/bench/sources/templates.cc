// Instantiates many templates, so that Clang's time trace of compiling it is large.

#include <bits/stdc++.h>
template <int N> struct Key
{
  int v;
  auto operator<=> (const Key &) const = default;
};
template <int N>
std::size_t
use (const std::string &text)
{
  std::map<Key<N>, std::vector<std::string>> map;
  std::deque<Key<N>> queue (text.size ());
  std::stable_sort (queue.begin (), queue.end ());
  for (auto key : queue)
    map[key].push_back (text);
  return map.size ();
}
template <int... N>
std::size_t
all (const std::string &text, std::integer_sequence<int, N...>)
{
  return (use<N> (text) + ...);
}
int
main (int, char **argv)
{
  return std::regex_search (argv[0], std::regex (argv[1]))
         + all (argv[0], std::make_integer_sequence<int, 22> ());
}
