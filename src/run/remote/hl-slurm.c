/* Slurm's commands may print warnings, or a site's own notices, so each answer is picked out of all
 * that they say. */

#include "run/remote/hl-slurm.h"

#include <glib/gi18n.h>

#include "base/hl-words.h"

/* sbatch expands "%j" and the like in the name of a file. */
static char *
make_file_option (const char *option, const char *path)
{
  GString *word = g_string_new (path);

  /* A backslash anywhere turns that off, and escapes what follows it. */
  if (strchr (path, '\\'))
    g_string_replace (word, "\\", "\\\\", 0);
  else
    g_string_replace (word, "%", "%%", 0);
  return g_string_free (g_string_prepend (word, option), FALSE);
}

/* The last of two options counts. A job that was started again would run the program twice. */
static GStrv
make_submission (const HlSlurmRequest *request, GStrv options)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *output = make_file_option ("--output=", request->output);
  g_autofree char *errors = make_file_option ("--error=", request->errors);
  g_autofree char *command = hl_words_join (request->argv);
  g_autofree char *script = g_strconcat ("--wrap=exec ", command, NULL);

  g_strv_builder_add_many (words, "sbatch", "--job-name=hotline", NULL);
  g_strv_builder_addv (words, (const char **) options);
  g_strv_builder_add_many (words, "--parsable", "--no-requeue", "--open-mode=append", output,
                           errors, script, NULL);
  return g_strv_builder_end (words);
}

/* Returns NULL if no line matches. */
static char *
find_match (const char *pattern, const char *text, int group)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, group) : NULL;
}

char *
hl_slurm_submit (const HlSlurmRequest *request, HlRunResult *result)
{
  g_autofree char *sbatch = hl_host_find_program ("sbatch");
  g_auto (GStrv) options = hl_words_split (request->options);
  g_auto (GStrv) argv = options ? make_submission (request, options) : NULL;
  g_autofree char *said = NULL;
  gboolean has_succeeded;
  char *job;

  if (!sbatch)
    {
      hl_run_result_fail (result, _ ("Name a login node of the cluster as the host."),
                          _ ("Slurm’s sbatch is not installed on %s"), g_get_host_name ());
      return NULL;
    }
  if (!argv)
    {
      hl_run_result_fail (result, NULL, _ ("Cannot split “%s” into words"), request->options);
      return NULL;
    }
  said = hl_host_ask (request->folder, (const char *const *) argv, &has_succeeded, NULL);
  job = find_match ("^[0-9]+(;\\S+)?$", said, 0);
  if (!job)
    hl_run_result_fail (result, NULL, _ ("Slurm did not take the job: %s"),
                        g_strdelimit (g_strstrip (said), "\n", ' '));
  return job;
}

/* Runs the words, followed by the job's number. The variables by which users set defaults for their
 * own commands could hide the job, or ask a question. */
static char *
ask_about (const char *job, const char *const *words, gboolean *has_succeeded)
{
  static const char *const defaults[] = {
    "SQUEUE_ACCOUNT", "SQUEUE_NAMES",      "SQUEUE_PARTITION", "SQUEUE_QOS",
    "SQUEUE_USERS",   "SQUEUE_LICENSES",   "SCANCEL_ACCOUNT",  "SCANCEL_INTERACTIVE",
    "SCANCEL_NAME",   "SCANCEL_PARTITION", "SCANCEL_QOS",      "SCANCEL_STATE",
    "SCANCEL_BATCH",
  };
  g_auto (GStrv) parts = g_strsplit (job, ";", 2);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add (builder, "env");
  for (guint i = 0; i < G_N_ELEMENTS (defaults); i++)
    g_strv_builder_add_many (builder, "-u", defaults[i], NULL);
  g_strv_builder_add (builder, words[0]);
  if (parts[1])
    g_strv_builder_add_many (builder, "--clusters", parts[1], NULL);
  g_strv_builder_addv (builder, (const char **) words + 1);
  g_strv_builder_add (builder, parts[0]);
  argv = g_strv_builder_end (builder);
  return hl_host_ask ("/", (const char *const *) argv, has_succeeded, NULL);
}

gboolean
hl_slurm_query (const char *job, HlSlurmState *state)
{
  static const char *const words[] = { "squeue",       "--noheader",
                                       "--states=all", "--format=state=%T %r",
                                       "-j",           NULL };
  static const char pattern[] = "^state=(\\S+) (?:None$)?(.*)";
  gboolean has_succeeded;
  g_autofree char *said = ask_about (job, words, &has_succeeded);
  g_autofree char *name = find_match (pattern, said, 1);
  g_autofree char *reason = find_match (pattern, said, 2);

  if (!has_succeeded && !strstr (said, "Invalid job id"))
    return FALSE;
  hl_slurm_state_clear (state);
  state->name = g_utf8_make_valid (name ? name : "", -1);
  state->reason = g_utf8_make_valid (reason ? reason : "", -1);
  return TRUE;
}

gboolean
hl_slurm_state_has_ended (const HlSlurmState *self)
{
  static const char *const endings[] = { "",          "BOOT_FAIL", "CANCELLED", "COMPLETED",
                                         "DEADLINE",  "FAILED",    "NODE_FAIL", "OUT_OF_MEMORY",
                                         "PREEMPTED", "TIMEOUT",   NULL };

  return self->name && g_strv_contains (endings, self->name);
}

void
hl_slurm_state_clear (HlSlurmState *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->reason, g_free);
}

void
hl_slurm_interrupt (const char *job)
{
  gboolean has_succeeded;

  /* The first reaches the ranks of srun, and the second all that the batch script has started. */
  g_free (ask_about (job, (const char *[]){ "scancel", "--signal=INT", NULL }, &has_succeeded));
  g_free (ask_about (job, (const char *[]){ "scancel", "--full", "--signal=INT", NULL },
                     &has_succeeded));
}

void
hl_slurm_cancel (const char *job)
{
  gboolean has_succeeded;

  g_free (ask_about (job, (const char *[]){ "scancel", NULL }, &has_succeeded));
}
