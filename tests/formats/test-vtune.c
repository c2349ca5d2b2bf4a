/* The reader of VTune's CSV, as VTune and as spreadsheets write it. */

#include "support/hl-test.h"

#define HEADING "Function Stack,CPU Time:Self,Module\n"

static const HlTestCase cases[] = {
  { .name = "tree",
    .text = "war:Column filter is ON.\n" HEADING "Total,0.0,[Unknown]\n main,0.5,p\n"
            "  \"f<int, \"\"a\"\">\",1.25,p\n   main,0.25,p\n  g,0.125,[Unknown]\n",
    .functions = "f<int, \"a\">=1.25 s/1.50 s/-; g=125 ms/125 ms/-; main=750 ms/2.12 s/-" },
  { .name = "spreadsheet",
    .text =
        "\"Function Stack\";cpu time:self;;\nTotal;0;;\n\" main\";1,250;;\n;;;\n\"  f\";5E-01;;\n"
        "TOTAL;1,75;;\n",
    .functions = "f=500 ms/500 ms/-; main=1.25 s/1.75 s/-" },
  { .name = "cut",
    .text = HEADING "Total,0.0,[Unknown]\n main,0.5,p\n  f,0.",
    .functions = "main=500 ms/500 ms/-",
    .metric = NULL,
    .damage = "Line 4" },
};

static void
test_columns (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (
      "Function Stack\tCPU Time:Total\tCPU Time:Self\tCPI Rate:Self\tClockticks:Self\tModule\t"
      "Function (Full)\tSource File\n"
      "Total\t100.0%\t0s\t\t0\t[Unknown]\t[Unknown]\t[Unknown]\n"
      " f\t100.0%\t0.5s\t1.5\t7000\tp\tf(int)\tp.cc\n",
      "Clockticks");
  const HlProfile *profile = graph->profile;

  g_assert_cmpuint (profile->n_metrics, ==, 2);
  g_assert_cmpstr (profile->metrics[profile->default_metric].name, ==, "CPU Time");
  hl_assert_costs (graph, "f(int)", 7000, 7000, HL_UNKNOWN);
  g_assert_cmpstr (hl_profile_get_module_name (profile, 0), ==, "p");
  g_assert_cmpstr (hl_profile_get_file (profile, profile->functions[0].file), ==, "p.cc");
}

static void
test_refused (void)
{
  hl_test_check_refused ("Function Stack,CPU Time:Total\nTotal,100\n", -1, "CPU Time:Self");
  hl_test_check_refused (HEADING " main,12.5%,p\n", -1, "Line 2");
  hl_test_check_refused (HEADING " main,\"1,234\",p\n", -1, "comma");
  hl_test_check_refused ("Function Stack;Clockticks:Self\n main;12.000\n", -1, "“12.000”");
  hl_test_check_refused ("Name,CPU Time:Self\nmain,1\n", -1, "no profile format");
}

static void
test_percentages (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (HEADING " main,33.3,p\n  f,66.6,p\n", NULL);

  hl_test_check_note (graph->profile, HL_NOTE_INFO, "percentages");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_test_add_cases ("vtune", cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/vtune/columns", test_columns);
  g_test_add_func ("/vtune/refused", test_refused);
  g_test_add_func ("/vtune/percentages", test_percentages);
  return g_test_run ();
}
