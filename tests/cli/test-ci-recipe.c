/* The script in docs/ci.md, as it stands there, on a shallow clone of a pull request. Callgrind's
 * counts make each verdict exact. */

#include "support/hl-test.h"

#define EXTRACT                                                                                    \
  "sed -n '/^#!\\/bin\\/sh/,/^```/p' \"$PROGRAMS/../../docs/ci.md\" | sed '$d' > recipe"

static gboolean
has_tools (void)
{
  return hl_test_needs_program ("git") && hl_test_needs_program ("make")
         && hl_test_needs_recorder ("callgrind");
}

/* The target branch gets much faster after the fork, which must not count against the request. */
static void
clone_request (const char *change, const char *clone_options)
{
  g_free (hl_test_run (EXTRACT "; . \"$PROGRAMS/repository.sh\"; "
                               "git checkout -qb request && %s && commit first && commit second && "
                               "git checkout -q main && cost a 1 && commit later && "
                               "git clone -q --branch request %s \"file://$PWD\" ../clone",
                       change, clone_options));
}

static void
check_recipe (const char *options, int wanted_status, const char *wanted_text)
{
  g_autofree char *output = hl_test_run (
      "cd clone; PATH=\"$HOME/bin:$(dirname \"$HOTLINE_CLI\"):$PATH\" sh ../recipe main "
      "--with callgrind --build make %s -- ./work 2>&1; echo \"status $?\"",
      options);
  g_autofree char *status = g_strdup_printf ("status %d\n", wanted_status);
  g_autofree char *summary = hl_test_run ("cat clone/hotline.md");

  if (!g_str_has_suffix (output, status) || !strstr (summary, wanted_text))
    g_error ("Wanted “%s” and %sbut got:\n%s", wanted_text, status, output);
}

static void
test_passes (void)
{
  if (!has_tools () || !hl_test_needs_seal ())
    return;
  clone_request ("echo '/* A remark. */' >> work.c", "--depth 1");
  check_recipe ("", 0, "same output");
}

static void
test_slower (void)
{
  if (!has_tools () || !hl_test_needs_seal ())
    return;
  clone_request ("cost a 20", "");
  check_recipe ("", 1, "more instructions");
}

static void
test_other_result (void)
{
  if (!has_tools () || !hl_test_needs_seal ())
    return;
  clone_request ("sed -i s/done/wrong/ work.c", "--depth 1");
  check_recipe ("", 1, "**Warning: the output differs");
}

static void
test_no_namespaces (void)
{
  if (!has_tools ())
    return;
  clone_request ("cost a 5", "--depth 1");
  g_free (hl_test_run ("mkdir bin; printf '#!/bin/sh\\necho \"bwrap: No permissions to create new "
                       "namespace\" >&2; exit 1\\n' > bin/bwrap; chmod +x bin/bwrap"));
  check_recipe ("", 3, "forbids the user namespaces");
  check_recipe ("--in-place", 0, "fewer instructions");
}

static void
test_form (void)
{
  if (!hl_test_needs_program ("shellcheck"))
    return;
  hl_test_check_output (EXTRACT " && shellcheck recipe && tail -n 1 recipe", "exit \"$status\"");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/ci-recipe/passes", test_passes);
  g_test_add_func ("/ci-recipe/slower", test_slower);
  g_test_add_func ("/ci-recipe/other-result", test_other_result);
  g_test_add_func ("/ci-recipe/no-namespaces", test_no_namespaces);
  g_test_add_func ("/ci-recipe/form", test_form);
  return g_test_run ();
}
