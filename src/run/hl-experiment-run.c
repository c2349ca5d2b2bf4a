/* Carries out the trials of an experiment. */

#include "run/hl-experiment-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "model/hl-error.h"
#include "run/hl-build.h"
#include "run/hl-runner.h"
#include "symbols/hl-mapped-elf.h"

/* How much of the end of a failed trial's output is searched for the reason. */
#define TAIL_BYTES 4096

static void
fill_in_size (HlRunConfig *config, const char *key, const char *size)
{
  g_autoptr (GString) text = g_string_new (hl_run_config_get (config, key));

  g_string_replace (text, HL_SIZE_MARK, size, 0);
  hl_run_config_set (config, key, text->str);
}

static HlRunConfig *
configure (const HlExperiment *self, const HlTrial *trial)
{
  HlRunConfig *config = hl_run_config_copy (self->config);
  g_autofree char *flags = NULL;

  if (self->kind == HL_EXPERIMENT_SCALING)
    {
      fill_in_size (config, "arguments", trial->label);
      fill_in_size (config, "input", trial->label);
    }
  else
    {
      /* A lone source file keeps its functions apart unless a level is named, and that must not
       * differ between the sets. */
      flags = g_strjoin (" ", hl_build_find_compiler (config->program) ? "-O2" : "", config->flags,
                         trial->label, NULL);
      hl_run_config_set (config, "flags", g_strstrip (flags));
      /* Only a run with a tolerance keeps its result's text, from which a difference is quoted. */
      if (!*config->tolerance)
        hl_run_config_set (config, "tolerance", "0");
    }
  if (!*config->input)
    hl_run_config_set (config, "input", "/dev/null");
  return config;
}

static void
measure_program (HlTrial *trial, const HlRunConfig *config)
{
  g_autofree char *path = hl_build_dup_program (config);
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

/* Nobody sees the output, so this quotes its first error, or else its last line. */
static char *
explain_failure (const HlRunResult *result, int log_fd)
{
  const char *detail = result->failure->remedy;
  char tail[TAIL_BYTES + 1] = "";
  g_auto (GStrv) lines = NULL;
  g_autofree char *text = NULL;

  if (pread (log_fd, tail, TAIL_BYTES, MAX (lseek (log_fd, 0, SEEK_END) - TAIL_BYTES, 0)) < 0)
    *tail = '\0';
  lines = g_strsplit (tail, "\n", -1);
  for (GStrv line = lines; *line && !(detail && strstr (detail, "error:")); line++)
    if (*g_strstrip (*line) && **line != '\033' && **line != '$')
      detail = *line;
  text = g_strconcat (result->failure->text, detail ? ". " : ".", detail, NULL);
  return g_utf8_make_valid (text, -1);
}

static void
run_trial (HlExperiment *self, guint index, const char *folder, GCancellable *cancellable)
{
  HlTrial *trial = &self->trials[index];
  g_autoptr (HlRunConfig) config = configure (self, trial);
  g_autofree char *project_folder = hl_run_config_dup_folder (config);
  g_autofree char *first_path = g_build_filename (folder, "first.hotline", NULL);
  g_autofree char *path =
      g_build_filename (folder, index ? "other.hotline" : "first.hotline", NULL);
  g_autofree char *log_path = g_build_filename (folder, "output", NULL);
  int log_fd = open (log_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (GError) error = NULL;

  if (log_fd < 0)
    {
      trial->failure = g_strdup (g_strerror (errno));
      return;
    }
  result = hl_runner_run (&(HlRunRequest){ config, log_fd, path }, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    self->was_stopped = TRUE;
  else if (result->failure)
    trial->failure = explain_failure (result, log_fd);
  else if (result->was_interrupted)
    trial->failure = g_strdup (_ ("The run was stopped before its end."));
  else if (!(trial->graph = hl_call_graph_new (result->profile, NULL, project_folder, &error)))
    trial->failure = g_strdup (error->message);
  close (log_fd);

  if (self->kind != HL_EXPERIMENT_OPTIONS || !trial->graph || !self->trials[0].graph)
    return;
  /* Checking the first against itself brings out a failing test, or output that varies. */
  trial->check = hl_check_runs (self->trials[0].graph->original->run_facts, first_path,
                                result->profile->run_facts, path);
  measure_program (trial, config);
}

gboolean
hl_experiment_run (HlExperiment *self,
                   HlTrialFunc on_trial,
                   gpointer data,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *folder = g_dir_make_tmp ("hotline-experiment-XXXXXX", error);
  const HlTrial *first = &self->trials[0];
  gboolean has_figures = FALSE;

  if (!folder)
    return FALSE;
  for (guint i = 0; i < self->n_trials && !self->was_stopped; i++)
    {
      if (on_trial)
        on_trial (data, i);
      run_trial (self, i, folder, cancellable);
      has_figures |= self->trials[i].graph != NULL;
      if (self->kind == HL_EXPERIMENT_OPTIONS && first->failure)
        break;
    }
  hl_host_remove (folder);

  if (has_figures)
    return hl_experiment_tabulate (self, error);
  if (first->failure)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, "%s: %s", first->label, first->failure);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Stopped before the first result."));
  return FALSE;
}
