#include <glib/gi18n.h>
#include <stdio.h>

#include "run/record/hl-run-plan.h"

#define MAX_FIRST_LINE_BYTES 256
/* Those of Python's options that take no value. */
#define FLAGS "bBdEiIOPqRsStuvx"

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_RAW, 0);
}

static gboolean
is_interpreter (const char *program)
{
  return matches ("(^|/)(python|pypy)[0-9.]*$", program);
}

/* The words after "#!", if they start Python; or NULL. */
static GStrv
read_interpreter (const char *script)
{
  FILE *file = g_file_test (script, G_FILE_TEST_IS_REGULAR) ? fopen (script, "re") : NULL;
  char line[MAX_FIRST_LINE_BYTES];
  gboolean is_python =
      file && fgets (line, sizeof line, file) && matches ("^#!.*[/ ](python|pypy)[0-9.]*\\s", line);

  if (file)
    fclose (file);
  return is_python ? hl_run_split_words (line + strlen ("#!")) : NULL;
}

gboolean
hl_program_is_python (const char *path)
{
  g_auto (GStrv) interpreter = read_interpreter (path);

  return interpreter || is_interpreter (path) || g_str_has_suffix (path, ".py");
}

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *program = hl_run_config_dup_program (config);
  g_auto (GStrv) interpreter = read_interpreter (program);

  if (!hl_program_is_python (program))
    return hl_run_result_fail (result, _ ("Choose a Python script, or record with the sampler."),
                               _ ("cProfile records only Python"));
  return interpreter || is_interpreter (program)
         || hl_recorder_require ("python3", "python3", result);
}

/* Adds Python with its own options, and returns the words that are left. */
static const char *const *
add_interpreter (HlRunPlan *plan)
{
  const char *const *word = plan->command;
  g_auto (GStrv) interpreter = read_interpreter (*word);

  if (interpreter)
    g_strv_builder_addv (plan->argv, (const char **) interpreter);
  else if (!is_interpreter (*word))
    g_strv_builder_add (plan->argv, "python3");
  else
    do
      {
        if (matches ("^-[a-zA-VYZ]*[WX]$", *word) && word[1])
          g_strv_builder_add (plan->argv, *word++);
        g_strv_builder_add (plan->argv, *word++);
      }
    while (*word && matches ("^-(?![" FLAGS "]*[cm]).", *word));
  return word;
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  const char *const *rest = add_interpreter (plan);
  g_autofree char *first = NULL;

  if (!*rest)
    return hl_run_result_fail (result, _ ("Name a script in the arguments, or a module after -m."),
                               _ ("Python has nothing to run"));
  /* In "-um", the "-u" is for Python and the "-m" for us. */
  if (matches ("^-[" FLAGS "]+[cm]", *rest))
    {
      gsize length = strspn (*rest, "-" FLAGS);
      g_autofree char *flags = g_strndup (*rest, length);

      g_strv_builder_add (plan->argv, flags);
      first = g_strconcat ("-", *rest + length, NULL);
    }
  if (!hl_run_plan_add_companion (plan, "hotline-cprofile", result))
    return FALSE;
  g_strv_builder_add_many (plan->argv, plan->output, first ? first : *rest, NULL);
  g_strv_builder_addv (plan->argv, (const char **) rest + 1);
  return TRUE;
}

const HlRecorder hl_cprofile_recorder = {
  .name = "cprofile",
  .title = "cProfile",
  .summary = N_ ("Times every call of a Python script"),
  .compile_flags = "-g",
  .probe = probe,
  .probed_fields = (const char *const[]){ "program", "folder", NULL },
  .plan = make_plan,
};
