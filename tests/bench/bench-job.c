/* Makes a large MPI job out of a small one, for timing. Usage: bench-job RUN RANKS FOLDER
 *
 * The ranks of the recorded run are repeated, so the job has a real program's stacks. The first of
 * them serves only for every 64th rank, which makes a job with a few unlike the rest. It writes a
 * file for each rank, and their sum as "job.hotline". */

#include <stdlib.h>

#include "formats/hl-loader.h"
#include "formats/hl-run-file.h"
#include "model/hl-copier.h"
#include "model/hl-merge.h"

#define RARE 64

static HlProfile *
copy_as_rank (const HlProfile *profile, guint rank, GError **error)
{
  g_autofree HlThread *threads =
      g_memdup2 (profile->threads, profile->n_threads * sizeof (HlThread));
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCopier) copier = NULL;
  g_autofree HlId *stacks = NULL;
  HlProfile renamed = *profile;

  for (HlId t = 0; t < profile->n_threads; t++)
    threads[t].rank = rank;
  renamed.threads = threads;
  copier = hl_copier_new (builder, &renamed, HL_NONE, 0);
  stacks = hl_copier_copy_stacks (copier);
  hl_copier_copy_samples (copier, stacks);
  return hl_builder_finish (builder, error);
}

static gboolean
write_job (const HlProfile *run, guint n_ranks, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) ranks = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  g_autofree char *job_path = g_build_filename (folder, "job.hotline", NULL);
  g_autofree HlPart *parts = g_new0 (HlPart, n_ranks);
  g_autoptr (HlProfile) job = NULL;

  for (guint rank = 0; rank < n_ranks; rank++)
    {
      guint model = rank % RARE == 0 ? 0 : 1 + rank % (run->n_parts - 1);
      g_autofree char *path = g_strdup_printf ("%s/rank-%u.hotline", folder, rank);
      HlProfile *profile = copy_as_rank (run->parts[model].profile, rank, error);

      if (!profile)
        return FALSE;
      g_ptr_array_add (ranks, profile);
      parts[rank] = (HlPart){ .name = "rank", .profile = profile };
      if (!hl_run_file_write_profile (path, profile, NULL, error))
        return FALSE;
    }
  job = hl_merge_profiles (parts, n_ranks, error);
  return job && hl_run_file_write_profile (job_path, job, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) run = NULL;
  g_autoptr (GFile) file = NULL;
  guint64 n_ranks;

  if (argc != 4 || !g_ascii_string_to_unsigned (argv[2], 10, 2, 1000000, &n_ranks, NULL))
    {
      g_printerr ("Usage: bench-job RUN RANKS FOLDER\n");
      return EXIT_FAILURE;
    }
  file = g_file_new_for_commandline_arg (argv[1]);
  run = hl_load_file (file, NULL, NULL, NULL, &error);
  if (run && run->n_parts >= 2 && write_job (run, n_ranks, argv[3], &error))
    return EXIT_SUCCESS;
  g_printerr ("%s\n", error ? error->message : "The run must be of several ranks.");
  return EXIT_FAILURE;
}
