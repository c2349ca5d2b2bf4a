/* Reads a configuration field by field, and stops at the first that makes no sense. */

#include "run/hl-run-setup.h"

#include <glib/gi18n.h>

#include "formats/io/hl-scan.h"
#include "run/check/hl-check-rules.h"

#define MAX_REPEATS 1000
#define MICROSECOND_DIGITS 6

static gboolean
split_words (const char *text, GStrv *words, HlRunResult *result)
{
  *words = hl_words_split (text);
  if (!*words)
    return hl_run_result_fail (result, _ ("Close each quote, and put quotes around “#”."),
                               _ ("Cannot split “%s” into words"), text);
  return TRUE;
}

/* Accepts a number of seconds above 0, with or without an "s" after it. */
static gboolean
parse_seconds (const char *text, gint64 *time_us)
{
  if (!hl_scan_fixed (&text, MICROSECOND_DIGITS, time_us) || *time_us == 0)
    return FALSE;
  return !*text || g_str_equal (hl_skip_blanks (text), "s");
}

static gboolean
read_numbers (HlRunSetup *self, HlRunResult *result)
{
  const HlRunConfig *config = self->config;
  guint64 n_repeats = 0, attached = 0;

  if (*config->repeats
      && !g_ascii_string_to_unsigned (config->repeats, 10, 1, MAX_REPEATS, &n_repeats, NULL))
    /* Translators: the limit, and what was given */
    return hl_run_result_fail (result, NULL, _ ("Repeats are from 1 to %d, not “%s”"), MAX_REPEATS,
                               config->repeats);
  self->n_repeats = n_repeats;
  if (*config->attach
      && !g_ascii_string_to_unsigned (config->attach, 10, 1, G_MAXINT, &attached, NULL))
    return hl_run_result_fail (result, NULL, _ ("“%s” is not the number of a process"),
                               config->attach);
  self->attached = (GPid) attached;
  if (*config->stop_after && !parse_seconds (config->stop_after, &self->stop_after_us))
    return hl_run_result_fail (result, NULL, _ ("“%s” is not a number of seconds above 0"),
                               config->stop_after);
  return TRUE;
}

static gboolean
has_preset (const HlRecorder *recorder, const char *name)
{
  for (const HlPreset *preset = recorder->presets; preset && preset->name; preset++)
    if (g_str_equal (preset->name, name))
      return TRUE;
  return FALSE;
}

static gboolean
read_recorder (HlRunSetup *self, HlRunResult *result)
{
  const HlRunConfig *config = self->config;
  const HlRecorder *recorder = hl_recorder_find (config->recorder);

  if (!recorder)
    return hl_run_result_fail (result, NULL, _ ("There is no recorder “%s”"), config->recorder);
  self->recorder = recorder;
  if (*config->preset && !has_preset (recorder, config->preset))
    /* Translators: a recorder, and what was given */
    return hl_run_result_fail (result, NULL, _ ("%s has no preset “%s”"), _ (recorder->title),
                               config->preset);
  if (*config->attach && !(recorder->traits & HL_RECORDER_CAN_ATTACH))
    return hl_run_result_fail (result, _ ("Record with the sampler, or perf."),
                               _ ("%s cannot attach to a running process"), _ (recorder->title));
  if (*config->start_paused && *config->load)
    return hl_run_result_fail (
        result, NULL, _ ("Recording starts with the load command, so it cannot start paused"));
  if (*config->start_paused && !(recorder->traits & HL_RECORDER_CAN_START_PAUSED))
    return hl_run_result_fail (result, _ ("Record with the sampler."), _ ("%s cannot start paused"),
                               _ (recorder->title));
  return recorder->check_config ? recorder->check_config (config, result) : TRUE;
}

static gboolean
read_fields (HlRunSetup *self, HlRunResult *result)
{
  const HlRunConfig *config = self->config;
  g_auto (HlCheckRules) rules = { 0 };
  g_autoptr (GError) error = NULL;

  if (!split_words (config->arguments, &self->arguments, result)
      || !split_words (config->environment, &self->environment, result)
      || !split_words (config->launcher, &self->launcher, result) || !read_numbers (self, result))
    return FALSE;
  for (GStrv entry = self->environment; *entry; entry++)
    if (**entry == '=' || !strchr (*entry, '='))
      return hl_run_result_fail (result, _ ("Write each variable as NAME=VALUE."),
                                 _ ("“%s” in the environment sets no variable"), *entry);
  if (hl_run_config_lacks_values (config))
    return hl_run_result_fail (result, _ ("Put your own in its place."),
                               /* Translators: the mark that stands for such a value */
                               _ ("A private value was left out of this run, where it says %s"),
                               HL_LEFT_OUT);
  if (!hl_check_rules_init (&rules, config, &error))
    return hl_run_result_fail (result, NULL, "%s", error->message);
  return read_recorder (self, result);
}

static gboolean
read_config (HlRunSetup *self, HlRunResult *result)
{
  const HlRunConfig *config = self->config;

  if (!*config->program && !*config->attach)
    return hl_run_result_fail (result,
                               _ ("Choose a program, a script, or a C, C++ or Fortran file."),
                               _ ("There is nothing to run yet"));
  /* Whatever cannot take itself to the host must not run here instead. */
  if (hl_run_config_is_remote (config))
    return hl_run_result_fail (result, _ ("Log in there, and start hotline-cli yourself."),
                               _ ("Only runs and proofs can be sent to a host, or to Slurm"));
  self->folder = hl_run_config_dup_folder (config);
  if (!g_file_test (self->folder, G_FILE_TEST_IS_DIR))
    return hl_run_result_fail (result, NULL, _ ("There is no folder %s"), self->folder);
  if (*config->input)
    self->input = hl_run_config_resolve (config, config->input);
  result->has_wrong_field = !read_fields (self, result);
  return !result->has_wrong_field;
}

HlRunSetup *
hl_run_setup_new (const HlRunConfig *config, HlRunResult *result)
{
  g_autoptr (HlRunSetup) self = NULL;

  g_return_val_if_fail (config != NULL && result != NULL, NULL);

  self = g_new0 (HlRunSetup, 1);
  self->config = config;
  if (!read_config (self, result))
    return NULL;
  return g_steal_pointer (&self);
}

void
hl_run_setup_free (HlRunSetup *self)
{
  g_free (self->folder);
  g_free (self->input);
  g_strfreev (self->arguments);
  g_strfreev (self->environment);
  g_strfreev (self->launcher);
  g_free (self);
}
