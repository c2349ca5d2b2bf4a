/* What "hotline-cli diff" writes for people, in text and in Markdown. */

#include "support/hl-test.h"

/* Callgrind's counts are exact, so that single profiles give a verdict. */
static void
write_profiles (const char *name)
{
  g_autofree char *before = g_strdup_printf ("events: Ir\nfn=%s\n1 1000\n", name);
  g_autofree char *after = g_strdup_printf ("events: Ir\nfn=%s\n1 500\n", name);

  g_free (hl_test_write_file ("before", before));
  g_free (hl_test_write_file ("after", after));
}

static void
test_markdown (void)
{
  g_autofree char *output = NULL;

  write_profiles ("work");
  output = hl_test_run ("$HOTLINE_CLI diff --format markdown before after");
  g_assert_true (g_str_has_prefix (output, "**50% fewer instructions: from 1000 to 500.**\n\n"));
  g_assert_nonnull (strstr (output, "\n\nCheaper: work (−500).\n\n"));
  g_assert_nonnull (strstr (output, "\n\nCost of each function: Ir\n\n| Function | "));
  g_assert_nonnull (strstr (output, " |\n|---|--:|--:|--:|"));
  g_assert_nonnull (strstr (output, "|\n| `work` | 1000 | 500 | −500 | "));
  hl_test_check_output ("$HOTLINE_CLI diff --format markdown --fail-above 5 after before; echo =$?",
                        "\n=1\n");
  hl_test_check_output ("$HOTLINE_CLI report --format markdown after 2>&1; echo =$?",
                        "text, json or csv, not “markdown”\n=2\n");
}

static void
test_markdown_names (void)
{
  static const struct
  {
    const char *name;
    const char *wanted;
  } cases[] = {
    { "a|b", "| `a\\|b` |" },
    { "*a* <b>", "| `*a* <b>` |" },
    { "`a``", "| ``` `a`` ``` |" },
    { "a\rb", "| `a\ufffdb` |" },
    { "__init__", "Cheaper: `__init__` (" },
    { "@name", "Cheaper: `@name` (" },
    { "see #1", "`#1` (" },
    { "www.example.org", "Cheaper: `www.example.org` (" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      write_profiles (cases[i].name);
      hl_test_check_output ("$HOTLINE_CLI diff --format markdown before after", cases[i].wanted);
    }
}

static void
test_markdown_wrong_result (void)
{
  g_autofree char *output =
      hl_test_run ("mkdir run && cd run && $HOTLINE_CLI record -o ../before -- true"
                   " && $HOTLINE_CLI record -o ../after -- touch '<b>@name'"
                   " && $HOTLINE_CLI diff --format markdown ../before ../after");

  g_assert_true (g_str_has_prefix (output, "**Warning: the files differ. `<b>@name` was written "
                                           "only this time.**\n\n"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/diff/markdown", test_markdown);
  g_test_add_func ("/diff/markdown-names", test_markdown_names);
  g_test_add_func ("/diff/markdown-wrong-result", test_markdown_wrong_result);
  return g_test_run ();
}
