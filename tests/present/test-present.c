/* How figures, names and the cells of tables are written. */

#include "support/hl-test.h"

#include <math.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-cells.h"
#include "present/hl-present.h"

static void
check_text (char *text, const char *wanted)
{
  g_assert_cmpstr (text, ==, wanted);
  g_free (text);
}

static void
test_figures (void)
{
  static const struct
  {
    gint64 cost;
    HlUnit unit;
    const char *text;
  } costs[] = {
    { .cost = HL_UNKNOWN, .unit = HL_UNIT_COUNT, .text = "" },
    { .cost = G_MAXINT64, .unit = HL_UNIT_COUNT, .text = "9223372036854775807" },
    { .cost = 0, .unit = HL_UNIT_NANOSECONDS, .text = "0 s" },
    { .cost = 999, .unit = HL_UNIT_NANOSECONDS, .text = "999 ns" },
    { .cost = 999600, .unit = HL_UNIT_NANOSECONDS, .text = "1.00 ms" },
    { .cost = 1240000000, .unit = HL_UNIT_NANOSECONDS, .text = "1.24 s" },
    { .cost = -12500, .unit = HL_UNIT_NANOSECONDS, .text = "-12.5 µs" },
    { .cost = 7200000000000, .unit = HL_UNIT_NANOSECONDS, .text = "7200 s" },
    { .cost = 38 << 20, .unit = HL_UNIT_BYTES, .text = "38.0 MiB" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (costs); i++)
    check_text (hl_present_cost (costs[i].cost, costs[i].unit, FALSE), costs[i].text);
  check_text (hl_present_cost (5, HL_UNIT_COUNT, TRUE), "≈5");
  check_text (hl_present_mean (2.5, HL_UNIT_COUNT, FALSE), "2.50");
  check_text (hl_present_mean (NAN, HL_UNIT_COUNT, TRUE), "");
  check_text (hl_present_share (27, 100, TRUE), "≈27.0%");
  check_text (hl_present_share (1, 100000, FALSE), "<0.1%");
  check_text (hl_present_share (0, 100, FALSE), "0.0%");
  check_text (hl_present_share (0, 0, FALSE), "");
}

static void
test_short_names (void)
{
  static const char *const names[][2] = {
    { "void ns::f<std::pair<int, int> >(int) const", "ns::f" },
    { "std::vector<int>::operator[](unsigned long)", "std::vector::operator[]" },
    { "A::operator()(int) const", "A::operator()" },
    { "operator<<(std::ostream&, A const&)", "operator<<" },
    { "bool std::operator==<char>(std::string const&, char const*)", "std::operator==" },
    { "bool std::operator< <char>(A, A)", "std::operator<" },
    { "int operator><int>(A, A)", "operator>" },
    { "A::operator->() const", "A::operator->" },
    { "A::operator-=(int)", "A::operator-=" },
    { "A::name[abi:cxx11](int)", "A::name" },
    { "operator new(unsigned long)", "operator new" },
    { "(anonymous namespace)::f(int)", "(anonymous namespace)::f" },
    { "f(int) [clone .cold]", "f" },
    { "(below main)", "(below main)" },
    { "<module>", "<module>" },
    { "main.(*T).run", "main.(*T).run" },
    { "step (app.js:3)", "step (app.js:3)" },
    { ":(idle):0", ":(idle):0" },
    { "A::f<int", "A::f<int" },
    { "int f<int>(int) | void A::g() const | …", "f | A::g | …" },
    { "V<int>::grow() | V<long>::grow()", "V::grow" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    check_text (hl_shorten_name (names[i][0]), names[i][1]);
}

static void
test_cells (void)
{
  static const char *const cells[][2] = {
    { "plain", "plain" },
    { "f(a, b)", "\"f(a, b)\"" },
    { "say \"x\"", "\"say \"\"x\"\"\"" },
    { "=1+1", "'=1+1" },
    { "", "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cells); i++)
    {
      GString *out = g_string_new (NULL);

      hl_append_text_cell (out, cells[i][0], ',');
      check_text (g_string_free (out, FALSE), cells[i][1]);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/present/figures", test_figures);
  g_test_add_func ("/present/short-names", test_short_names);
  g_test_add_func ("/present/cells", test_cells);
  return g_test_run ();
}
