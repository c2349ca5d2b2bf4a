/* Text follows the locale. JSON and CSV do not, nor does anything that is read. */

#include "support/hl-test.h"

#define GERMAN "de_DE.UTF-8"

static const char callgrind_text[] = "events: Ir Dr Dw D1mr D1mw\n"
                                     "fl=a.c\nfn=main\n2 500000 10 10 1 0\n"
                                     "cfn=work\ncalls=12345 5\n3 1500000 3000 1000 100 50\n"
                                     "fn=work\n5 1500000 3000 1000 100 50\n";

static const char perf_text[] = "app 7 1.000000: 250000000 cpu-clock:\n\t1 first (app)\n\n"
                                "app 7 1.250000: 250000000 cpu-clock:\n\t2 second (app)\n\n"
                                "app 7 1.750000: 250000000 cpu-clock:\n\t3 third (app)\n\n";

static const char gprof_text[] = "Flat profile:\n\n"
                                 "Each sample counts as 0.01 seconds.\n"
                                 "  %   cumulative   self              self     total\n"
                                 " time   seconds   seconds    calls  ms/call  ms/call  name\n"
                                 "100.00      1.25     1.25     1000     1.25     1.25  work\n";

static const char speedscope_text[] =
    "{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\","
    " \"shared\": {\"frames\": [{\"name\": \"work\"}]}, \"profiles\": [{\"type\": \"sampled\","
    " \"unit\": \"seconds\", \"samples\": [[0]], \"weights\": [1.25]}]}";

static char *
run_in (const char *locale, const char *arguments)
{
  return hl_test_run ("LC_ALL=%s $HOTLINE_CLI %s 2>errors; echo status $?", locale, arguments);
}

/* The output is the same in both locales, and holds `wanted`. */
static void
check_same (const char *arguments, const char *wanted)
{
  g_autofree char *plain = run_in ("C.UTF-8", arguments);
  g_autofree char *german = run_in (GERMAN, arguments);

  g_assert_cmpstr (german, ==, plain);
  if (!strstr (german, wanted))
    g_error ("%s: no “%s” in:\n%s", arguments, wanted, german);
}

static void
check_german (const char *arguments, const char *wanted)
{
  g_autofree char *command = g_strconcat ("LC_ALL=" GERMAN " $HOTLINE_CLI ", arguments, NULL);

  hl_test_check_output (command, wanted);
}

static void
check_text (void)
{
  check_german ("report callgrind", "1.500.000");
  check_german ("report callgrind", "75,0");
  check_german ("report --counter 'L1 Misses' callgrind", "3,8");
}

static void
check_json_and_csv (void)
{
  static const char *const commands[] = {
    "report --counter 'L1 Misses' callgrind",
    "report callgrind slower",
    "callers work callgrind",
    "annotate work callgrind",
    "explain callgrind",
    "diff callgrind slower",
    "threads perf",
    "info run.hotline",
  };

  g_free (hl_test_run ("$HOTLINE_CLI record --with callgrind --output run.hotline -- true"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *json = g_strconcat (commands[i], " --format json", NULL);
      g_autofree char *csv = g_strconcat (commands[i], " --format csv", NULL);

      check_same (json, "status 0");
      check_same (csv, "status 0");
    }
}

/* Numbers in profiles and in options have a decimal point in any locale. Most of these commands
 * ask for text, because JSON and CSV would switch the locale off. */
static void
check_reading (void)
{
  check_german ("report gprof", "1,25 s");
  check_german ("report speedscope", "1,25 s");
  check_german ("report folded", "1.250.000");
  check_german ("report --range 0.2:0.5 perf", ": 250 ms");
  check_same ("diff --fail-above 2.4 callgrind slower >output", "status 1");
  check_same ("diff --fail-above 2.6 callgrind slower >output", "status 0");
  check_same ("export --to speedscope --output - perf", "status 0");
}

/* All checks are one case, because the locale takes seconds to build. */
static void
test_german (void)
{
  g_free (hl_test_run ("localedef --inputfile de_DE --charmap UTF-8 ./" GERMAN));
  g_setenv ("LOCPATH", hl_test_get_folder (), TRUE);
  g_free (hl_test_write_file ("callgrind", callgrind_text));
  g_free (hl_test_run ("sed 's/^2 500000/2 550000/' callgrind >slower"));
  g_free (hl_test_write_file ("perf", perf_text));
  g_free (hl_test_write_file ("gprof", gprof_text));
  g_free (hl_test_write_file ("speedscope", speedscope_text));
  g_free (hl_test_write_file ("folded", "main;work 1.25\n"));

  check_text ();
  check_json_and_csv ();
  check_reading ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/locale/german", test_german);
  return g_test_run ();
}
