/* Names the files of an execution, lets the recorder fill in its part, and joins the parts into one
 * command line. */

#include "run/record/hl-run-plan.h"

#include "run/record/hl-recorder-support.h"
#include "run/server/hl-load-order.h"

/* Sets the variables before "--", and then executes the words after it. */
#define SHELL_ENV_SCRIPT "until [ \"$1\" = -- ]; do export \"$1\"; shift; done; shift; exec \"$@\""

/* Adds the words that set variables for `program`. env would take a program with "=" in its path
 * for one more variable, and run its first argument, so a shell does it then. */
static void
add_variables (GStrvBuilder *words, GStrv environment, const char *program)
{
  if (strchr (program, '='))
    {
      g_strv_builder_add_many (words, "/bin/sh", "-c", SHELL_ENV_SCRIPT, "sh", NULL);
      g_strv_builder_addv (words, (const char **) environment);
      g_strv_builder_add (words, "--");
    }
  else
    {
      g_strv_builder_add (words, "env");
      g_strv_builder_addv (words, (const char **) environment);
    }
}

/* The recorder's variables are set after the launcher, which must not be recorded itself. */
static GStrv
join_command_line (HlRunPlan *self, GStrv launcher)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) environment = g_strv_builder_end (self->environment);
  g_auto (GStrv) argv = g_strv_builder_end (self->argv);

  g_strv_builder_addv (words, (const char **) launcher);
  if (*environment)
    add_variables (words, environment, argv[0]);
  g_strv_builder_addv (words, (const char **) argv);
  return g_strv_builder_end (words);
}

/* Puts hotline-load before the command line. */
static gboolean
add_load_helper (HlRunPlan *self, const HlRunSetup *setup, HlRunResult *result)
{
  g_autofree char *helper = hl_recorder_find_helper ("hotline-load", result);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) recorder = g_steal_pointer (&self->command_line);
  g_autofree char *server = self->gets_pid_list && *self->command
                                ? hl_words_join ((const char *const *) self->command)
                                : NULL;
  HlLoadOrder order = { .attached = setup->attached,
                        .server = server,
                        .wants_pids = self->gets_pid_list,
                        .recorder = recorder };

  if (!helper)
    return FALSE;
  if (*self->config->load)
    {
      self->load_report = g_build_filename (self->scratch, "load", NULL);
      order.load = self->config->load;
      order.report = self->load_report;
      order.control = self->control;
      order.acknowledgement = self->acknowledgement;
      order.starts_paused = self->starts_paused;
    }
  g_strv_builder_add (words, helper);
  hl_load_order_add_words (&order, words);
  self->command_line = g_strv_builder_end (words);
  return TRUE;
}

HlRunPlan *
hl_run_plan_new (const HlRunSetup *setup,
                 const char *program,
                 GStrv arguments,
                 const char *scratch_folder,
                 HlLiveProfiles live_profiles,
                 HlRunResult *result)
{
  g_autoptr (HlRunPlan) self = NULL;
  gboolean has_launcher, has_load;

  g_return_val_if_fail (setup != NULL && arguments != NULL, NULL);
  g_return_val_if_fail (scratch_folder != NULL && result != NULL, NULL);

  self = g_new (HlRunPlan, 1);
  *self = (HlRunPlan){ .config = setup->config,
                       .command = hl_program_make_command (NULL, program, arguments),
                       .scratch = g_build_filename (scratch_folder, "run", NULL),
                       .argv = g_strv_builder_new (),
                       .environment = g_strv_builder_new () };
  self->output = g_build_filename (self->scratch, HL_PLAN_OUTPUT_NAME, NULL);

  /* The ranks of a launcher would overwrite one live profile, and take each other's orders from one
   * FIFO. */
  has_launcher = *setup->launcher != NULL;
  if (live_profiles == HL_LIVE_RANKS)
    self->rank_live = g_build_filename (self->scratch, HL_PLAN_RANK_LIVE_NAME, NULL);
  if (live_profiles == HL_LIVE_WHOLE && !has_launcher)
    self->live = g_build_filename (self->scratch, "live", NULL);
  if (setup->recorder->traits & HL_RECORDER_CAN_PAUSE && !has_launcher)
    {
      self->control = g_build_filename (self->scratch, "control", NULL);
      self->acknowledgement = g_build_filename (self->scratch, HL_PLAN_ACKNOWLEDGEMENT_NAME, NULL);
      hl_run_plan_set_variable (self, "HOTLINE_CONTROL", self->control);
      hl_run_plan_set_variable (self, "HOTLINE_ACKNOWLEDGEMENT", self->acknowledgement);
    }

  has_load = *setup->config->load != '\0';
  self->gets_pid_list = setup->recorder->traits & HL_RECORDER_TAKES_PID_LIST
                        && (setup->attached || (has_load && !has_launcher));
  /* A server's start is no part of its work under load. */
  self->starts_paused =
      *setup->config->start_paused || (has_load && self->control && !self->gets_pid_list);

  if (!setup->recorder->plan (self, result))
    return NULL;
  self->command_line = join_command_line (self, setup->launcher);
  if ((has_load || self->gets_pid_list) && !add_load_helper (self, setup, result))
    return NULL;
  return g_steal_pointer (&self);
}

void
hl_run_plan_free (HlRunPlan *self)
{
  g_strfreev (self->command);
  g_free (self->scratch);
  g_free (self->output);
  g_free (self->control);
  g_free (self->acknowledgement);
  g_free (self->live);
  g_free (self->rank_live);
  g_free (self->load_report);
  g_strv_builder_unref (self->argv);
  g_strv_builder_unref (self->environment);
  g_strfreev (self->source_folders);
  g_strfreev (self->command_line);
  g_free (self);
}

void
hl_run_plan_set_variable (HlRunPlan *self, const char *name, const char *value)
{
  g_autofree char *entry = NULL;

  g_return_if_fail (self != NULL && name != NULL && value != NULL);

  entry = g_strconcat (name, "=", value, NULL);
  g_strv_builder_add (self->environment, entry);
}

static int
compare_numbered_paths (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

GPtrArray *
hl_run_plan_list_files (const HlRunPlan *self, const char *prefix)
{
  g_autoptr (GDir) dir = NULL;
  GPtrArray *paths;
  const char *name;

  g_return_val_if_fail (self != NULL && prefix != NULL, NULL);

  dir = g_dir_open (self->scratch, 0, NULL);
  paths = g_ptr_array_new_with_free_func (g_free);
  while (dir && (name = g_dir_read_name (dir)))
    if (g_str_has_prefix (name, prefix))
      g_ptr_array_add (paths, g_build_filename (self->scratch, name, NULL));
  g_ptr_array_sort (paths, compare_numbered_paths);
  return paths;
}
