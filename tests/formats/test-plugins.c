/* Builds the example of docs/plugins.md by that page's own commands, and has hotline-cli load it.
 */

#include "support/hl-test.h"

#define PLUGINS ".local/share/hotline/plugins"
#define REFUSAL "! \"$HOTLINE_CLI\" report profile 2>&1"

/* Writes the page's block of code in one language to a file. */
static void
copy_block (const char *language, const char *name)
{
  g_free (hl_test_run ("sed -n '/^```%s$/,/^```$/p' \"$PROGRAMS/../../docs/plugins.md\""
                       " | sed '1d;$d' > %s",
                       language, name));
}

/* `edit` is a sed script for the example's source. */
static void
install_example (const char *edit)
{
  copy_block ("c", "ticks.c");
  copy_block ("text", "profile");
  copy_block ("sh", "build");
  /* The real pkg-config file, moved to a prefix that has nothing but the header. */
  g_free (
      hl_test_run ("mkdir -p prefix/include/hotline && sed -i '%s' ticks.c"
                   " && cp \"$PROGRAMS/../../src/formats/hotline-plugin.h\" prefix/include/hotline"
                   " && sed \"s|^prefix=.*|prefix=$PWD/prefix|\""
                   " \"$BUILD/meson-private/hotline-plugin.pc\" > prefix/hotline-plugin.pc"
                   " && PKG_CONFIG_PATH=prefix sh -e build",
                   edit));
}

static void
test_example (void)
{
  install_example ("");
  hl_test_check_output ("gzip < profile | \"$HOTLINE_CLI\" export --to folded --output - -",
                        "main;parse 300\nmain;solve 700\n");
  hl_test_check_output ("\"$HOTLINE_CLI\" report --format json profile", "\"ticks\"");
  hl_test_check_output ("echo nonsense >> profile; \"$HOTLINE_CLI\" report profile 2>&1",
                        "Line 4 is left out: it needs a cost and a function.");
}

static void
test_first_abi (void)
{
  install_example ("s|<hotline-plugin.h>|\"'\"$PROGRAMS\"'/hotline-plugin-1.h\"|");
  hl_test_check_output ("\"$HOTLINE_CLI\" export --to folded --output - profile",
                        "main;parse 300\nmain;solve 700\n");
}

static void
test_stacks_with_calls (void)
{
  install_example ("s/reader->add_cost (reader, stack,/reader->add_total (reader, stack,/");
  hl_test_check_output (REFUSAL, "“ticks” passed a wrong argument to add_stack()");
}

/* Away from its installation, a program has none of the plugins that came with it. */
static void
test_mat_without_plugin (void)
{
  hl_test_check_output ("mkdir bin && cp \"$HOTLINE_CLI\" bin && HOTLINE_CLI=bin/hotline-cli"
                        " && echo 'MATLAB 5.0 MAT-file, Platform: GLNXA64' > profile && " REFUSAL,
                        "the plugin that reads those is not installed");
}

static void
test_other_abi (void)
{
  install_example ("s/{ HOTLINE_PLUGIN_ABI,/{ 999,/");
  hl_test_check_output (REFUSAL, "ticks.so is not used: it was built for ABI 999");
}

static void
test_no_plugin (void)
{
  install_example ("s/^const HotlinePlugin hotline_plugin/const HotlinePlugin other/");
  hl_test_check_output (REFUSAL, "does not define hotline_plugin");
}

static void
test_wrong_argument (void)
{
  install_example ("s/stack, metric, cost/stack + 9, metric, cost/");
  hl_test_check_output (REFUSAL, "“ticks” passed a wrong argument to add_cost()");
}

static void
test_not_beside_profile (void)
{
  install_example ("");
  g_free (hl_test_run ("mkdir hotline && cp " PLUGINS "/ticks.so . && mv " PLUGINS " hotline"));
  hl_test_check_output (REFUSAL, "no profile format");
  hl_test_check_output ("export XDG_DATA_HOME=.; " REFUSAL, "no profile format");
  hl_test_check_output ("XDG_DATA_HOME=$PWD \"$HOTLINE_CLI\" report profile", "solve");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/plugins/example", test_example);
  g_test_add_func ("/plugins/first-abi", test_first_abi);
  g_test_add_func ("/plugins/stacks-with-calls", test_stacks_with_calls);
  g_test_add_func ("/plugins/mat-without-plugin", test_mat_without_plugin);
  g_test_add_func ("/plugins/other-abi", test_other_abi);
  g_test_add_func ("/plugins/no-plugin", test_no_plugin);
  g_test_add_func ("/plugins/wrong-argument", test_wrong_argument);
  g_test_add_func ("/plugins/not-beside-profile", test_not_beside_profile);
  return g_test_run ();
}
