/* The plan step of a run: the command line of one execution under a recorder, and the files through
 * which the two talk. Making a plan starts and changes nothing. */

#pragma once

#include "run/hl-run-setup.h"

G_BEGIN_DECLS

/* What a recorder saves while the program runs, if it can. */
typedef enum
{
  HL_LIVE_NONE,
  HL_LIVE_WHOLE, /* one profile, to show */
  HL_LIVE_RANKS, /* one for each rank, as a launcher may kill its recorder */
} HlLiveProfiles;

/* The names, in a plan's scratch folder, with which its `output` and `acknowledgement` start. */
#define HL_PLAN_OUTPUT_NAME "profile"
#define HL_PLAN_RANK_LIVE_NAME "rank"
#define HL_PLAN_ACKNOWLEDGEMENT_NAME "acknowledgement"

struct _HlRunPlan
{
  /* Given to the recorder. */
  const HlRunConfig *config;
  GStrv command; /* the program, as an absolute path, and its arguments; empty when attaching */
  char *scratch; /* an empty folder, which is removed afterwards */
  /* Each process writes its profile to a path that starts with this one. The rest must differ even
   * among the ranks of a launcher, as a dot and the pid do. The runner loads those files. */
  char *output;
  /* FIFOs, by perf's protocol: "enable\n" or "disable\n" goes into the first, and five bytes come
   * back from the second. They are NULL unless the recorder can pause. */
  char *control;
  char *acknowledgement;
  char *live;      /* where the profile so far is wanted, twice a second; or NULL */
  char *rank_live; /* with ".PID", where that of each rank is wanted; or NULL */
  gboolean starts_paused;
  /* A list of processes to record is going to be added to its command line, in place of `command`.
   */
  gboolean gets_pid_list;

  /* Filled in by the recorder. */
  GStrvBuilder *argv;        /* the whole command line, but for any launcher */
  GStrvBuilder *environment; /* NAME=VALUE */
  GStrv source_folders;      /* as in HlLoadOptions; nullable */

  /* What is executed: any hotline-load, the launcher, the recorder's variables, and its command
   * line. */
  GStrv command_line;
  char *load_report; /* where hotline-load writes its report; NULL without a load command */
};

/* `program` is NULL when attaching. Returns NULL after failing the result. */
HlRunPlan *hl_run_plan_new (const HlRunSetup *setup,
                            const char *program,
                            GStrv arguments,
                            const char *scratch_folder,
                            HlLiveProfiles live_profiles,
                            HlRunResult *result);
void hl_run_plan_free (HlRunPlan *self);

/* Sets a variable for the recorder and the program, but not for a launcher. */
void hl_run_plan_set_variable (HlRunPlan *self, const char *name, const char *value);
/* Returns the paths in the scratch folder whose names start with `prefix`, with their numbers in
 * rising order. */
GPtrArray *hl_run_plan_list_files (const HlRunPlan *self, const char *prefix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunPlan, hl_run_plan_free)

G_END_DECLS
