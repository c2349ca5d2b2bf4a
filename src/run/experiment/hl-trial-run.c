/* A set's build lies in its checkout, where only commands can see it. So the few files that are
 * read from there are copied out by one. */

#include "run/experiment/hl-trial-run.h"

#include <gelf.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <math.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "formats/hl-loader.h"
#include "run/build/hl-build-ledger.h"
#include "run/build/hl-build-units.h"
#include "run/build/hl-build.h"
#include "run/project/hl-user-settings.h"
#include "run/prove/hl-turns.h"
#include "symbols/elf/hl-mapped-elf.h"

HlTrialRun *
hl_trial_run_new (HlTestbed *testbed,
                  HlTrial *trial,
                  const HlRunConfig *config,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  HlCandidate *candidate = hl_candidate_new (testbed, config, cancellable, result);
  HlTrialRun *self;

  if (!candidate)
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID, result->failure->text);
      return NULL;
    }
  self = g_new (HlTrialRun, 1);
  *self = (HlTrialRun){
    .trial = trial,
    .candidate = candidate,
    .cancellable = cancellable,
    .graphs = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_call_graph_unref),
  };
  return self;
}

void
hl_trial_run_free (HlTrialRun *self)
{
  hl_candidate_free (self->candidate);
  g_ptr_array_unref (self->graphs);
  g_free (self->build_folder);
  g_free (self->recorded);
  g_free (self);
}

/* `quote` may be NULL. */
static void
fail (HlTrialRun *self, const char *failure, const char *quote)
{
  HlTrial *trial = self->trial;
  HlTrial failed = { .label = g_steal_pointer (&trial->label),
                     .size = trial->size,
                     .failure = g_strdup (failure),
                     .quote = quote ? g_utf8_make_valid (quote, -1) : NULL,
                     .elapsed_ns = NAN,
                     .code_bytes = HL_UNKNOWN };

  hl_trial_clear (trial);
  *trial = failed;
  g_ptr_array_set_size (self->graphs, 0);
}

/* Takes `cause`, the error of a step, and fails either the trial or the experiment with it. */
static gboolean
fail_step (HlTrialRun *self, const char *failure, GError *cause, GError **error)
{
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED)
      || g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    {
      g_propagate_error (error, cause);
      return FALSE;
    }
  fail (self, failure, cause->message);
  g_error_free (cause);
  return TRUE;
}

/* Returns the path of a copy of a file in the checkout, or NULL if there is no such file. */
static char *
copy_out (const HlTrialRun *self, const char *path)
{
  HlCandidate *candidate = self->candidate;
  g_autofree char *copy =
      hl_testbed_dup_new_path (candidate->testbed, candidate->testbed->exchange);
  HlHostCommand command = { .argv = (const char *[]){ "cp", "--", path, copy, NULL },
                            .folder = candidate->setup->folder,
                            .terminal_fd = candidate->log_fd };
  HlHostExit ending;

  if (!hl_checkout_execute (candidate->checkout, &command, &ending, NULL, NULL, self->cancellable,
                            NULL)
      || ending.repeat.status != 0)
    return NULL;
  return g_steal_pointer (&copy);
}

/* Sets the trial's checksum and the size of its code, if the file is a native executable. */
static void
measure_program (HlTrial *trial, const char *path)
{
  g_autofree char *bytes = NULL;
  GElf_Shdr header;
  gsize length;
  Elf *elf;

  if (!(hl_program_inspect (path) & HL_PROGRAM_NATIVE)
      || !g_file_get_contents (path, &bytes, &length, NULL))
    return;
  trial->checksum = g_compute_checksum_for_data (G_CHECKSUM_SHA256, (guchar *) bytes, length);
  hl_elf_init ();
  elf = elf_memory (bytes, length);
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section));)
    if (gelf_getshdr (section, &header) && header.sh_flags & SHF_EXECINSTR)
      trial->code_bytes = MAX (trial->code_bytes, 0) + header.sh_size;
  elf_end (elf);
}

/* Returns the private folder that holds a path, or NULL. In a copy of the project, a folder in the
 * cache has another name than outside. */
static char *
find_build_folder (const HlCandidate *candidate, const char *path)
{
  g_autofree char *own = hl_build_dup_folder (candidate->config);
  g_autofree char *named = hl_checkout_relocate (candidate->checkout, own);
  g_autofree char *cache = hl_build_dup_cache_folder ();
  g_autofree char *real_cache = hl_sandbox_resolve (cache);
  g_autofree char *builds = hl_checkout_relocate (candidate->checkout, real_cache);
  const char *inner = hl_path_get_relative (path, builds);

  if (hl_path_is_within (path, named))
    return g_steal_pointer (&named);
  return inner == path ? NULL : g_strndup (path, inner - path + strcspn (inner, "/"));
}

/* Sets the build folder, and returns the file that the set has built; or NULL. A wrapper has that
 * among its arguments. */
static char *
find_product (HlTrialRun *self)
{
  const HlCandidate *candidate = self->candidate;
  g_autofree char *folder = hl_checkout_relocate (candidate->checkout, candidate->setup->folder);

  for (GStrv word = candidate->launch->argv; *word; word++)
    {
      g_autofree char *path = g_canonicalize_filename (*word, folder);
      g_autofree char *real = hl_sandbox_resolve (path);

      self->build_folder = find_build_folder (candidate, real);
      if (self->build_folder)
        return g_steal_pointer (&real);
    }
  return NULL;
}

gboolean
hl_trial_run_build (HlTrialRun *self, GError **error)
{
  GError *cause = NULL;

  g_return_val_if_fail (self != NULL, FALSE);

  if (hl_candidate_build (self->candidate, self->cancellable, &cause))
    return TRUE;
  return fail_step (self, _ ("It cannot be built."), cause, error);
}

/* It takes a whole build to see that the command gives the user's own program, so one set passes
 * its note of that on to the others. */
static void
inherit_note (HlTrialRun *self, const HlTrialRun *earlier)
{
  g_autofree char *path = g_strconcat (earlier->build_folder, HL_BUILD_REPRODUCED_SUFFIX, NULL);
  g_autofree char *note = copy_out (earlier, path);

  if (note)
    hl_checkout_put_copy (self->candidate->checkout, path, note, NULL);
}

gboolean
hl_trial_run_build_set (HlTrialRun *self, const HlTrialRun *earlier, GError **error)
{
  g_autofree char *product = NULL;
  g_autofree char *copy = NULL;

  g_return_val_if_fail (self != NULL, FALSE);

  if (earlier && self->candidate->testbed->seal)
    inherit_note (self, earlier);
  if (!hl_trial_run_build (self, error))
    return FALSE;
  if (self->trial->failure)
    return TRUE;
  product = find_product (self);
  if (!product)
    fail (self,
          _ ("The options did not reach the program. Choose one that the build command "
             "compiles with GCC or Clang, and not a script that starts it."),
          NULL);
  else if ((copy = copy_out (self, product)))
    {
      measure_program (self->trial, copy);
      g_unlink (copy);
    }
  return TRUE;
}

void
hl_trial_run_take_stock (HlTrialRun *self)
{
  const HlCandidate *candidate;
  g_autofree char *failure = NULL;
  g_autofree char *words = NULL;
  gint64 status;

  g_return_if_fail (self != NULL);

  candidate = self->candidate;
  if (self->trial->failure || !candidate->outcome)
    return;
  status = candidate->outcome->status;
  if (status == 0 && candidate->odd_status == HL_UNKNOWN)
    {
      self->trial->elapsed_ns = hl_judge_candidates (candidate, candidate, 0).before;
      self->trial->usage =
          hl_usage_of ((HlRepeat *) candidate->repeats->data, candidate->repeats->len);
      return;
    }
  status = status != 0 ? status : candidate->odd_status;
  if (status < 0)
    failure = g_strdup_printf (_ ("The program was ended by a signal (%s)."),
                               g_strsignal ((int) -status));
  else
    failure = g_strdup_printf (_ ("The program ended with exit status %d."), (int) status);
  words = hl_candidate_dup_last_words (candidate);
  fail (self, failure, words);
}

gboolean
hl_trial_run_execute (HlTrialRun *self, GError **error)
{
  GError *cause = NULL;

  g_return_val_if_fail (self != NULL, FALSE);

  if (self->trial->failure)
    return TRUE;
  if (!hl_candidate_execute (self->candidate, self->cancellable, &cause))
    return fail_step (self, _ ("It cannot be started."), cause, error);
  hl_candidate_keep_compiled (self->candidate);
  hl_trial_run_take_stock (self);
  return TRUE;
}

static HlCallGraph *
load_graph (const HlTrialRun *self, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (HlProfile) profile = hl_load_file (file, NULL, NULL, self->cancellable, error);
  g_autoptr (HlContext) context =
      hl_user_settings_load_context (self->candidate->setup->folder, NULL);
  const HlRepeat *typical =
      profile ? hl_run_facts_get_typical (hl_profile_get_run_facts (profile)) : NULL;

  if (typical && typical->status != 0)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("The program failed under the recorder."));
      return NULL;
    }
  return profile ? hl_call_graph_new (profile, NULL, context, error) : NULL;
}

gboolean
hl_trial_run_record (HlTrialRun *self, GError **error)
{
  g_autofree char *path = NULL;
  GError *cause = NULL;
  HlCallGraph *graph;

  g_return_val_if_fail (self != NULL, FALSE);

  if (self->trial->failure)
    return TRUE;
  path = hl_candidate_record (self->candidate, TRUE, self->cancellable, &cause);
  graph = path ? load_graph (self, path, &cause) : NULL;
  if (!graph)
    return fail_step (self, _ ("It cannot be recorded."), cause, error);
  g_ptr_array_add (self->graphs, graph);
  self->trial->has_figures = TRUE;
  if (!self->recorded)
    self->recorded = g_steal_pointer (&path);
  /* Once is enough for the test command. */
  hl_run_config_set (self->candidate->config, "test", "");
  return TRUE;
}

static const HlRunFacts *
get_recorded_facts (const HlTrialRun *self)
{
  return hl_profile_get_run_facts (((HlCallGraph *) self->graphs->pdata[0])->original);
}

static HlCheck
compare_results (const HlTrialRun *self, const HlTrialRun *reference)
{
  const HlCandidate *first = reference->candidate, *own = self->candidate;

  if (self->graphs->len > 0 && get_recorded_facts (self)->test_status != HL_UNKNOWN)
    return hl_check_runs (get_recorded_facts (reference), reference->recorded,
                          get_recorded_facts (self), self->recorded);
  return hl_variation_check (first->variation, first->outcome, own->variation, own->outcome,
                             own->config);
}

void
hl_trial_run_check (HlTrialRun *self, const HlTrialRun *reference)
{
  g_auto (HlCheck) check = { 0 };
  HlTrial *trial;

  g_return_if_fail (self != NULL && reference != NULL);

  trial = self->trial;
  if (trial->failure || !reference->trial->has_figures || !self->candidate->outcome
      || !reference->candidate->outcome)
    return;
  check = compare_results (self, reference);
  trial->result = check.verdict;
  g_clear_pointer (&trial->difference, g_free);
  g_clear_pointer (&trial->quote, g_free);
  if (check.verdict == HL_RESULT_SAME)
    return;
  trial->difference = g_strdup (check.summary);
  trial->quote = g_steal_pointer (&check.detail);
}

GPtrArray *
hl_trial_run_list_units (const HlTrialRun *self)
{
  g_autofree char *path = NULL;
  g_autofree char *copy = NULL;
  g_autofree char *log = NULL;
  gsize length = 0;

  g_return_val_if_fail (self != NULL && self->build_folder != NULL, NULL);

  path = g_build_filename (self->build_folder, HL_BUILD_UNITS_NAME, NULL);
  copy = copy_out (self, path);
  if (copy)
    g_file_get_contents (copy, &log, &length, NULL);
  return hl_build_units_parse (log ? log : "", length);
}
