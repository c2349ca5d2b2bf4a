/* Records Python with cProfile. The helper hotline-cprofile is a Python script, which goes on
 * the command line between the interpreter's own options and what the interpreter was to run. */

#include <glib/gi18n.h>

#include "run/record/hl-recorder-support.h"

/* The options of Python's that take no value. */
#define FLAGS "bBdEiIOPqRsStuvx"

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_RAW, 0);
}

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *program = hl_run_config_dup_program (config);
  g_auto (GStrv) shebang = hl_program_read_shebang (program, HL_LANGUAGE_PYTHON);

  if (shebang || hl_program_find_runtime_language (program) == HL_LANGUAGE_PYTHON)
    return TRUE;
  if (hl_program_find_script_language (program) != HL_LANGUAGE_PYTHON)
    return hl_run_result_fail (result, _ ("Choose a Python script, or record with the sampler."),
                               _ ("cProfile records only Python"));
  return hl_recorder_require ("python3", "python3", result);
}

/* Python's own options end with the script, or with -c or -m, which may follow flags in one word.
 */
static gboolean
is_interpreter_option (const char *word)
{
  return matches ("^-(?![" FLAGS "]*[cm]).", word);
}

/* As in "-W ignore" and "-uX dev", but not "-Wignore". */
static gboolean
takes_next_word (const char *option)
{
  return matches ("^-[a-zA-VYZ]*[WX]$", option);
}

/* Adds Python with its own options, and returns the words that are left. */
static GStrv
add_interpreter (HlRunPlan *plan)
{
  GStrv word = plan->command;
  g_auto (GStrv) shebang = hl_program_read_shebang (*word, HL_LANGUAGE_PYTHON);

  if (shebang)
    {
      g_strv_builder_addv (plan->argv, (const char **) shebang);
      return word;
    }
  if (hl_program_find_runtime_language (*word) != HL_LANGUAGE_PYTHON)
    {
      g_strv_builder_add (plan->argv, "python3");
      return word;
    }
  g_strv_builder_add (plan->argv, *word++);
  while (*word && is_interpreter_option (*word))
    {
      if (takes_next_word (*word) && word[1])
        g_strv_builder_add (plan->argv, *word++);
      g_strv_builder_add (plan->argv, *word++);
    }
  return word;
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  GStrv rest = add_interpreter (plan);
  g_autofree char *first = NULL;

  if (!*rest)
    return hl_run_result_fail (result, _ ("Name a script in the arguments, or a module after -m."),
                               _ ("Python has nothing to run"));
  /* In "-um", the "-u" is for Python and the "-m" for the helper. */
  if (matches ("^-[" FLAGS "]+[cm]", *rest))
    {
      gsize length = strspn (*rest, "-" FLAGS);
      g_autofree char *flags = g_strndup (*rest, length);

      g_strv_builder_add (plan->argv, flags);
      first = g_strconcat ("-", *rest + length, NULL);
    }
  if (!hl_recorder_add_helper (plan, "hotline-cprofile", result))
    return FALSE;
  g_strv_builder_add_many (plan->argv, plan->output, first ? first : *rest, NULL);
  g_strv_builder_addv (plan->argv, (const char **) rest + 1);
  return TRUE;
}

const HlRecorder hl_cprofile_recorder = {
  .name = "cprofile",
  .title = "cProfile",
  .summary = N_ ("Times every call of a Python script"),
  .languages = HL_LANGUAGE_PYTHON,
  .probe = probe,
  .probed_fields = (const char *const[]){ "program", "folder", NULL },
  .plan = make_plan,
};
