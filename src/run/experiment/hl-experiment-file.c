/* Writes a key file, and trusts nothing in one that it reads: the views index by what it says. */

#include "run/experiment/hl-experiment-file.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/hl-error.h"
#include "run/experiment/hl-speedup-table.h"
#include "run/host/hl-host.h"
#include "run/store/hl-mask.h"
#include "run/targets/hl-project-files.h"

/* The second is for threads and ranks alone, so that earlier releases still open the others. */
#define FIRST_VERSION 1
#define VERSION 2
#define HEAD "Hotline Experiment"
#define MIXTURE "Mixture"
/* The last group, so that a file which was cut short shows. */
#define END "End"
#define N_COLOR_PARTS 3
#define N_CHANGE_PARTS 4
#define N_USAGE_PARTS 4
/* A figure beyond this would overflow where it is rounded for display. */
#define MAX_FIGURE 9e18

typedef struct
{
  GKeyFile *file;
  char *group;
  HlMask *mask;        /* for writing */
  gboolean is_damaged; /* for reading */
} Codec;

static void
codec_clear (Codec *self)
{
  g_key_file_unref (self->file);
  g_clear_pointer (&self->mask, hl_mask_free);
  g_free (self->group);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Codec, codec_clear)

/* `number` counts from 1, and is 0 for a group that has none. */
static void
enter (Codec *self, const char *name, guint number)
{
  g_free (self->group);
  self->group = number > 0 ? g_strdup_printf ("%s %u", name, number) : g_strdup (name);
}

/* Writing */

static void
put_text (Codec *self, const char *key, const char *text)
{
  g_autofree char *masked = text ? hl_mask_text (self->mask, text) : NULL;
  g_autofree char *valid = masked ? g_utf8_make_valid (masked, -1) : NULL;

  if (valid)
    g_key_file_set_string (self->file, self->group, key, valid);
}

static void
put_number (Codec *self, const char *key, gint64 number)
{
  g_key_file_set_int64 (self->file, self->group, key, number);
}

static void
put_reals (Codec *self, const char *key, const double *reals, guint n)
{
  g_key_file_set_double_list (self->file, self->group, key, (double *) reals, n);
}

static void
put_trial (Codec *self, const HlTrial *trial)
{
  put_text (self, "label", trial->label);
  put_reals (self, "size", &trial->size, 1);
  put_number (self, "has-figures", trial->has_figures);
  put_text (self, "failure", trial->failure);
  put_number (self, "result", trial->result);
  put_text (self, "difference", trial->difference);
  put_reals (self, "elapsed", &trial->elapsed_ns, 1);
  put_number (self, "code-bytes", trial->code_bytes);
  put_text (self, "checksum", trial->checksum);
}

static void
put_usage (Codec *self, const HlTrial *trial)
{
  const HlUsage *usage = &trial->usage;

  put_number (self, "executions", usage->n_executions);
  put_reals (self, "usage",
             (double[]){ usage->squares, usage->own_cores, usage->other_cores, usage->n_allowed },
             N_USAGE_PARTS);
  put_number (self, "threads", trial->n_threads);
}

static void
put_row (Codec *self, const HlExperimentRow *row, guint n_trials)
{
  double calls[HL_MAX_TRIALS];

  for (guint i = 0; i < n_trials; i++)
    calls[i] = row->calls[i] == HL_UNKNOWN ? NAN : (double) row->calls[i];
  put_text (self, "name", row->name);
  put_text (self, "short-name", row->short_name);
  put_reals (self, "color", (double[]){ row->color.red, row->color.green, row->color.blue },
             N_COLOR_PARTS);
  put_reals (self, "costs", row->costs, n_trials);
  put_reals (self, "calls", calls, n_trials);
  put_number (self, "best", row->best == HL_NONE ? 0 : row->best + 1);
  put_number (self, "clear", row->is_clear);
  put_number (self, "growth", row->cost_growth.growth);
  put_reals (self, "exponent", &row->cost_growth.exponent, 1);
  put_number (self, "calls-growth", row->call_growth.growth);
  put_reals (self, "calls-exponent", &row->call_growth.exponent, 1);
  put_number (self, "growth-doubt", row->cost_growth.doubt);
  put_number (self, "calls-doubt", row->call_growth.doubt);
  put_text (self, "caller", row->caller);
  if (row->errors)
    put_reals (self, "errors", row->errors, n_trials);
}

static void
put_mixture (Codec *self, const HlMixture *mixture)
{
  const HlChange *change = &mixture->change;
  guint n_files = mixture->files ? g_strv_length (mixture->files) : 0;

  enter (self, MIXTURE, 0);
  put_number (self, "state", mixture->state);
  if (mixture->state < HL_MIXTURE_FAILED)
    return;
  put_trial (self, &mixture->trial);
  put_number (self, "verdict", change->verdict);
  put_text (self, "doubt", hl_doubt_to_string (change->doubt));
  put_reals (self, "change", (double[]){ change->before, change->after, change->low, change->high },
             N_CHANGE_PARTS);
  put_text (self, "system", mixture->system);
  put_text (self, "snippet", mixture->snippet);
  put_number (self, "files", n_files);
  for (guint i = 0; i < n_files; i++)
    {
      enter (self, "File", i + 1);
      put_text (self, "name", mixture->files[i]);
      put_text (self, "options", mixture->options[i]);
    }
}

/* A set of options may hold a secret just as the configuration's own flags may. */
static HlMask *
make_mask (const HlExperiment *self)
{
  g_autoptr (HlRunConfig) config = hl_run_config_copy (self->config);
  g_autoptr (GString) flags = g_string_new (config->flags);

  for (guint i = 0; i < self->n_trials; i++)
    g_string_append_printf (flags, " %s", self->trials[i].label);
  hl_run_config_set (config, "flags", flags->str);
  return hl_mask_new (config, NULL);
}

gboolean
hl_experiment_save (const HlExperiment *self, const char *path, GError **error)
{
  g_auto (Codec) codec = { .file = g_key_file_new () };
  g_autofree char *text = NULL;

  g_return_val_if_fail (self != NULL && self->config != NULL && self->n_rows > 0, FALSE);

  codec.mask = make_mask (self);
  enter (&codec, HEAD, 0);
  put_number (&codec, "version", hl_experiment_is_parallel (self) ? VERSION : FIRST_VERSION);
  put_number (&codec, "kind", self->kind);
  put_number (&codec, "ended", self->ended_us);
  put_number (&codec, "in-place", self->is_in_place);
  put_number (&codec, "stopped", self->was_stopped);
  put_number (&codec, "counted", self->is_counted);
  put_number (&codec, "rounds", self->n_rounds);
  put_number (&codec, "unit", self->unit);
  put_text (&codec, "metric", self->metric);
  put_number (&codec, "trials", self->n_trials);
  put_number (&codec, "rows", self->n_rows);
  put_number (&codec, "processors", self->cores.n_processors);
  put_number (&codec, "cores", self->cores.n_whole);
  for (guint i = 0; i < self->n_trials; i++)
    {
      enter (&codec, "Trial", i + 1);
      put_trial (&codec, &self->trials[i]);
      if (hl_experiment_is_parallel (self))
        put_usage (&codec, &self->trials[i]);
    }
  for (guint i = 0; i < self->n_rows; i++)
    {
      enter (&codec, "Row", i + 1);
      put_row (&codec, &self->rows[i], self->n_trials);
    }
  put_mixture (&codec, &self->mixture);
  enter (&codec, END, 0);
  put_number (&codec, "whole", TRUE);
  text = g_key_file_to_data (codec.file, NULL, NULL);
  return hl_host_write_file (path, text, 0600, error);
}

/* Reading. What is wrong marks the file as damaged, and reads as a value that does no harm. */

/* Returns NULL if the key is missing. */
static char *
get_optional_text (Codec *self, const char *key)
{
  return g_key_file_get_string (self->file, self->group, key, NULL);
}

static char *
get_text (Codec *self, const char *key)
{
  char *text = get_optional_text (self, key);

  self->is_damaged |= text == NULL;
  return text ? text : g_strdup ("");
}

static gint64
get_number (Codec *self, const char *key, gint64 least, gint64 most)
{
  g_autofree char *text = get_text (self, key);
  gint64 number = least;

  self->is_damaged |= !g_ascii_string_to_signed (text, 10, least, most, &number, NULL);
  return self->is_damaged ? least : number;
}

static gboolean
get_switch (Codec *self, const char *key)
{
  return get_number (self, key, FALSE, TRUE) == TRUE;
}

/* NAN is always allowed. */
static void
get_reals (Codec *self, const char *key, double least, double *reals, guint n)
{
  gsize length = 0;
  g_autofree double *list =
      g_key_file_get_double_list (self->file, self->group, key, &length, NULL);

  for (guint i = 0; i < n; i++)
    {
      self->is_damaged |= length != n || list[i] < least || list[i] > MAX_FIGURE;
      reals[i] = self->is_damaged ? NAN : list[i];
    }
}

static void
get_trial (Codec *self, HlTrial *trial)
{
  get_reals (self, "size", 0, &trial->size, 1);
  trial->has_figures = get_switch (self, "has-figures");
  trial->failure = get_optional_text (self, "failure");
  trial->result = get_number (self, "result", 0, HL_RESULT_DIFFERENT);
  trial->difference = get_optional_text (self, "difference");
  get_reals (self, "elapsed", 0, &trial->elapsed_ns, 1);
  trial->code_bytes = get_number (self, "code-bytes", HL_UNKNOWN, G_MAXINT64);
  trial->checksum = get_optional_text (self, "checksum");
}

static void
get_usage (Codec *self, HlTrial *trial)
{
  double parts[N_USAGE_PARTS];

  get_reals (self, "usage", 0, parts, N_USAGE_PARTS);
  trial->usage = (HlUsage){ .n_executions = get_number (self, "executions", 0, G_MAXUINT16),
                            .squares = parts[0],
                            .own_cores = parts[1],
                            .other_cores = parts[2],
                            .n_allowed = parts[3] };
  trial->n_threads = get_number (self, "threads", 0, G_MAXINT);
  self->is_damaged |= trial->size > HL_MAX_COUNT;
}

/* Files of earlier releases have none. */
static HlGrowthDoubt
get_doubt (Codec *self, const char *key)
{
  if (!g_key_file_has_key (self->file, self->group, key, NULL))
    return HL_GROWTH_DOUBT_NONE;
  return get_number (self, key, 0, HL_GROWTH_DOUBT_NONE_FITS);
}

static void
get_row (Codec *self, HlExperiment *experiment, HlExperimentRow *row)
{
  guint n_trials = experiment->n_trials;
  double color[N_COLOR_PARTS];
  double calls[HL_MAX_TRIALS];
  guint best;

  if (row != experiment->rows)
    {
      row->name = get_text (self, "name");
      row->short_name = get_text (self, "short-name");
      row->caller = get_optional_text (self, "caller");
    }
  get_reals (self, "color", 0, color, N_COLOR_PARTS);
  row->color =
      (HlColor){ .red = (float) color[0], .green = (float) color[1], .blue = (float) color[2] };
  row->costs = g_new (double, n_trials);
  get_reals (self, "costs", 0, row->costs, n_trials);
  row->calls = g_new (gint64, n_trials);
  get_reals (self, "calls", 0, calls, n_trials);
  for (guint i = 0; i < n_trials; i++)
    {
      row->calls[i] = isnan (calls[i]) ? HL_UNKNOWN : (gint64) calls[i];
      experiment->has_calls |= !isnan (calls[i]);
    }
  best = get_number (self, "best", 0, n_trials);
  row->best = best == 0 ? HL_NONE : best - 1;
  row->is_clear = get_switch (self, "clear");
  row->cost_growth.growth = get_number (self, "growth", 0, HL_GROWTH_QUARTIC);
  get_reals (self, "exponent", -MAX_FIGURE, &row->cost_growth.exponent, 1);
  row->call_growth.growth = get_number (self, "calls-growth", 0, HL_GROWTH_QUARTIC);
  get_reals (self, "calls-exponent", -MAX_FIGURE, &row->call_growth.exponent, 1);
  row->cost_growth.doubt = get_doubt (self, "growth-doubt");
  row->call_growth.doubt = get_doubt (self, "calls-doubt");
  if (hl_experiment_is_parallel (experiment))
    {
      row->errors = g_new (double, n_trials);
      get_reals (self, "errors", 0, row->errors, n_trials);
    }
}

static void
get_mixture (Codec *self, HlMixture *mixture)
{
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) options = g_strv_builder_new ();
  g_autofree char *doubt = NULL;
  double change[N_CHANGE_PARTS];
  guint n_files;

  enter (self, MIXTURE, 0);
  mixture->state = get_number (self, "state", 0, HL_MIXTURE_BETTER);
  if (mixture->state < HL_MIXTURE_FAILED)
    return;
  get_trial (self, &mixture->trial);
  get_reals (self, "change", -MAX_FIGURE, change, N_CHANGE_PARTS);
  doubt = get_optional_text (self, "doubt");
  mixture->change = (HlChange){ .verdict = get_number (self, "verdict", 0, HL_VERDICT_SLOWER),
                                .before = change[0],
                                .after = change[1],
                                .low = change[2],
                                .high = change[3],
                                .doubt = hl_doubt_from_string (doubt) };
  if (mixture->state == HL_MIXTURE_BETTER)
    {
      mixture->system = get_text (self, "system");
      mixture->snippet = get_text (self, "snippet");
    }
  n_files = get_number (self, "files", 1, G_MAXINT);
  for (guint i = 0; i < n_files && !self->is_damaged; i++)
    {
      g_autofree char *name = NULL;
      g_autofree char *set = NULL;

      enter (self, "File", i + 1);
      name = get_text (self, "name");
      set = get_text (self, "options");
      g_strv_builder_add (files, name);
      g_strv_builder_add (options, set);
    }
  mixture->files = g_strv_builder_end (files);
  mixture->options = g_strv_builder_end (options);
}

static HlExperiment *
get_experiment (Codec *self)
{
  HlExperiment *experiment = g_new0 (HlExperiment, 1);

  experiment->kind = get_number (self, "kind", 0, HL_EXPERIMENT_RANKS);
  experiment->ended_us = get_number (self, "ended", 0, G_MAXINT64);
  experiment->is_in_place = get_switch (self, "in-place");
  experiment->was_stopped = get_switch (self, "stopped");
  experiment->is_counted = get_switch (self, "counted");
  experiment->n_rounds = get_number (self, "rounds", 0, G_MAXINT);
  experiment->unit = get_number (self, "unit", 0, HL_UNIT_BYTES);
  experiment->metric = get_text (self, "metric");
  experiment->n_trials = get_number (self, "trials", 2, HL_MAX_TRIALS);
  experiment->n_rows = get_number (self, "rows", 1, HL_MAX_EXPERIMENT_ROWS);
  if (hl_experiment_is_parallel (experiment))
    experiment->cores = (HlCores){ .n_processors = get_number (self, "processors", 0, G_MAXINT),
                                   .n_whole = get_number (self, "cores", 0, G_MAXINT) };
  experiment->trials = g_new0 (HlTrial, experiment->n_trials);
  experiment->rows = g_new0 (HlExperimentRow, experiment->n_rows);
  for (guint i = 0; i < experiment->n_trials; i++)
    {
      HlTrial *trial = &experiment->trials[i];

      enter (self, "Trial", i + 1);
      trial->label = get_text (self, "label");
      get_trial (self, trial);
      if (hl_experiment_is_parallel (experiment))
        get_usage (self, trial);
      if (experiment->kind != HL_EXPERIMENT_OPTIONS)
        self->is_damaged |= !(trial->size > (i > 0 ? trial[-1].size : 0));
    }
  for (guint i = 0; i < experiment->n_rows; i++)
    {
      enter (self, "Row", i + 1);
      get_row (self, experiment, &experiment->rows[i]);
    }
  get_mixture (self, &experiment->mixture);
  enter (self, END, 0);
  self->is_damaged |= !get_switch (self, "whole");
  if (hl_experiment_is_parallel (experiment) && !self->is_damaged)
    hl_experiment_judge_speedup (experiment);
  return experiment;
}

HlExperiment *
hl_experiment_load (const char *path, GError **error)
{
  g_auto (Codec) codec = { .file = g_key_file_new () };
  g_autoptr (HlExperiment) self = NULL;
  g_autofree char *name = NULL;
  g_autofree char *text = NULL;
  g_autofree char *version = NULL;

  g_return_val_if_fail (path != NULL, NULL);

  name = g_filename_display_name (path);
  if (access (path, R_OK) != 0)
    {
      hl_error_set_from_errno (error, path);
      return NULL;
    }
  /* Of a later version, nothing but the start need make sense. */
  text = hl_project_file_read (path, NULL);
  version = hl_text_find (text, "\\A\\[" HEAD "\\]\\nversion=(\\d+)$");
  if (version && g_ascii_strtoull (version, NULL, 10) > VERSION)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                   _ ("%s was stored by a newer Hotline. Upgrade to open it."), name);
      return NULL;
    }
  enter (&codec, HEAD, 0);
  if (version && g_key_file_load_from_data (codec.file, text, -1, G_KEY_FILE_NONE, NULL))
    self = get_experiment (&codec);
  if (self && !codec.is_damaged)
    return g_steal_pointer (&self);
  g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
               _ ("%s is damaged. Delete it, and run the experiment again."), name);
  return NULL;
}
