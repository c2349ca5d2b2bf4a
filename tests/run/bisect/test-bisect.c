/* "hotline-cli bisect" on real repositories. Callgrind's counts make each verdict exact. */

#include "support/hl-test.h"

#define BISECT "\"$HOTLINE_CLI\" bisect --with callgrind --build make "
#define JSON BISECT "--format json "

static gboolean
can_bisect (void)
{
  return hl_test_needs_program ("git") && hl_test_needs_program ("make") && hl_test_needs_seal ()
         && hl_test_needs_recorder ("callgrind");
}

/* Returns all that the commands print, and the status of the last. */
static char *
run (const char *commands)
{
  return hl_test_run (". \"$PROGRAMS/repository.sh\"; { %s; } 2>&1; echo \"status $?\"", commands);
}

static void
check_holds (const char *output, const char *wanted)
{
  if (!strstr (output, wanted))
    g_error ("“%s” is not in:\n%s", wanted, output);
}

static void
prepare (const char *commands)
{
  g_autofree char *output = run (commands);

  check_holds (output, "status 0");
}

/* The texts go before and after the tag's whole hash. */
static void
check_hash (const char *output, const char *before, const char *tag, const char *after)
{
  g_autofree char *hash = hl_test_run ("git -C project rev-parse %s", tag);
  g_autofree char *wanted = g_strconcat (before, g_strstrip (hash), after, NULL);

  check_holds (output, wanted);
}

static void
check_guilty (const char *output, const char *tag)
{
  check_hash (output, "\n  \"commit\": \"", tag, "\"");
  check_holds (output, "status 0");
}

static void
check_unknown (const char *output, const char *outcome)
{
  g_autofree char *member = g_strdup_printf ("\"outcome\": \"%s\"", outcome);

  check_holds (output, "\"commit\": null");
  check_holds (output, member);
}

static void
test_found (void)
{
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  g_autofree char *output = NULL;

  if (!can_bisect ())
    return;
  prepare ("commit c1; cost a 11; commit c2; cost a 30; commit guilty; commit c4; commit c5; "
           "make; cost b 50; git add b.h; cost a 1; echo note > untracked");
  before = run ("state");
  output = run (JSON "good HEAD -- ./work");
  after = run ("state");
  check_guilty (output, "guilty");
  check_hash (output, "{\"commit\": \"", "c2", "\", \"verdict\": \"good\"");
  check_holds (output, "\"changed_files\": [\"a.h\"]");
  check_holds (output, "\"name\": \"spin\"");
  g_assert_cmpstr (before, ==, after);
}

static void
test_for_people (void)
{
  g_autofree char *text = NULL;
  g_autofree char *markdown = NULL;

  if (!can_bisect ())
    return;
  prepare ("cost a 30; commit guilty 'Tell @all <b>now</b>'");
  text = run ("\"$HOTLINE_CLI\" bisect good HEAD --with callgrind --build make -- ./work --flag");
  check_holds (text, "made it slower: Tell @all <b>now</b>\nBy Ada");
  check_holds (text, "Changed: a.h.");
  check_holds (text, "spin");
  markdown = run (BISECT "--format markdown --fail-above 5 good HEAD -- ./work");
  check_holds (markdown, "`<b>now</b>`");
  g_assert_null (strstr (markdown, " <b>"));
  check_holds (markdown, "status 1");
}

/* One does not build, one crashes, and one is fast because it does not do the work. */
static void
test_skips (void)
{
  g_autofree char *output = NULL;

  if (!can_bisect ())
    return;
  prepare ("cost a 30; commit guilty; "
           "sed -i 's/spin ((a.*00);/return 0;/' work.c; commit idle; git checkout -q good work.c; "
           "sed -i 's/puts (.*);/return 9;/' work.c; commit fails; git checkout -q good work.c; "
           "cost a nonsense; commit broken; cost a 30; commit bad; "
           "git checkout -q --detach good");
  output = run (JSON "good bad -- ./work");
  check_guilty (output, "guilty");
  check_hash (output, "{\"commit\": \"", "idle", "\", \"verdict\": \"skipped\"");
  check_hash (output, "{\"commit\": \"", "fails", "\", \"verdict\": \"skipped\"");
}

static void
test_hidden (void)
{
  g_autofree char *output = NULL;

  if (!can_bisect ())
    return;
  prepare ("commit last; cost a nonsense; commit broken; cost a 30; commit mended; commit bad");
  output = run (JSON "good bad -- ./work");
  check_unknown (output, "hidden");
  check_hash (output, "{\"commit\": \"", "broken", "\", \"verdict\": \"skipped\"");
  check_hash (output, "\"range\": [\"", "last", "\"");
  check_hash (output, "\"", "mended", "\"]");
  check_holds (output, "status 3");
}

static void
test_spread (void)
{
  g_autofree char *output = NULL;

  if (!can_bisect ())
    return;
  prepare ("for n in 12 14 16 18 20; do cost a $n; commit c$n; done");
  output = run (JSON "good HEAD -- ./work");
  check_unknown (output, "spread");
  check_holds (output, "only about 20%");
}

/* The branch lacks a speed-up of the main line, so all of it is slower than the good commit. */
static void
test_branch (void)
{
  g_autofree char *output = NULL;

  if (!can_bisect ())
    return;
  prepare ("cost a 40; commit fork; git checkout -qb side; commit s1; cost b 20; commit guilty; "
           "commit s3; git checkout -q main; cost a 10; commit fast; "
           "git merge -q --no-edit side; git tag merge; commit bad");
  output = run (JSON "fast bad -- ./work");
  check_guilty (output, "guilty");
  check_hash (output, "\"merge\": \"", "merge", "\"");
}

static void
test_guilty_merge (void)
{
  g_autofree char *output = NULL;

  if (!can_bisect ())
    return;
  prepare ("git checkout -qb side; commit s1; git checkout -q main; commit m1; "
           "git merge -q --no-commit side; cost a 30; commit merge");
  output = run (JSON "good HEAD -- ./work");
  check_guilty (output, "merge");
}

static void
test_not_slower (void)
{
  g_autofree char *faster = NULL;
  g_autofree char *diverged = NULL;

  if (!can_bisect ())
    return;
  prepare ("git checkout -qb side; commit s1; git checkout -q main; cost a 5; commit fast");
  faster = run (JSON "good fast -- ./work");
  check_unknown (faster, "not-slower");
  check_holds (faster, "status 0");
  diverged = run (JSON "fast side -- ./work");
  check_unknown (diverged, "diverged");
}

/* Unsealed, the builds can be counted. */
static void
test_builds_once (void)
{
  g_autofree char *output = NULL;
  g_autofree char *builds = NULL;

  if (!can_bisect ())
    return;
  prepare ("printf '\\tcat a.h >> %s/builds\\n' \"$HOME\" >> Makefile; cost a 9; commit start; "
           "cost a 10; commit c1; commit c2; cost a 30; commit guilty; commit c4");
  output = run (JSON "--in-place start HEAD -- ./work");
  check_guilty (output, "guilty");
  builds = hl_test_run ("grep -cx 9 builds");
  g_assert_cmpstr (g_strstrip (builds), ==, "1");
}

/* The program says through a pipe that it has started, and then waits for ever. */
static void
test_stopped (void)
{
  g_autofree char *output = NULL;

  if (!hl_test_needs_program ("git"))
    return;
  prepare ("mkfifo ../started; printf 'echo > %s/started; exec sleep 1000\\n' \"$HOME\" > wait.sh; "
           "commit old; commit new");
  output = run ("\"$HOTLINE_CLI\" bisect --in-place old new -- sh wait.sh & "
                "read -r line < ../started; kill $!; wait $!");
  check_holds (output, "The search was stopped");
  check_holds (output, "status 1");
}

static void
test_bad_input (void)
{
  static const struct
  {
    const char *command;
    const char *message;
  } cases[] = {
    { .command = BISECT "nonesuch HEAD -- ./work", .message = "has no revision “nonesuch”" },
    { .command = BISECT "broken good -- ./work", .message = "Name the older, faster revision" },
    { .command = BISECT "good broken -- ./work", .message = "cannot be built" },
    { .command = BISECT "good -- ./work", .message = "GOOD BAD -- COMMAND" },
    { .command = BISECT "good HEAD ./work", .message = "GOOD BAD -- COMMAND" },
    { .command = "mkdir ../plain; cd ../plain; " BISECT "a b -- ./work",
      .message = "is in no git repository" },
  };

  if (!can_bisect ())
    return;
  prepare ("cost a nonsense; commit broken");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *output = run (cases[i].command);

      check_holds (output, cases[i].message);
      g_assert_null (strstr (output, "status 0"));
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/bisect/found", test_found);
  g_test_add_func ("/bisect/for-people", test_for_people);
  g_test_add_func ("/bisect/skips", test_skips);
  g_test_add_func ("/bisect/hidden", test_hidden);
  g_test_add_func ("/bisect/spread", test_spread);
  g_test_add_func ("/bisect/branch", test_branch);
  g_test_add_func ("/bisect/guilty-merge", test_guilty_merge);
  g_test_add_func ("/bisect/not-slower", test_not_slower);
  g_test_add_func ("/bisect/builds-once", test_builds_once);
  g_test_add_func ("/bisect/stopped", test_stopped);
  g_test_add_func ("/bisect/bad-input", test_bad_input);
  return g_test_run ();
}
