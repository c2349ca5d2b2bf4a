/* What to build and run, as the user typed it. A stored run keeps its own. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Stands for a private value in a file that was handed on. */
#define HL_LEFT_OUT "‹left-out›"

/* Every string is owned and never NULL; an empty one means "not set". A switch is "yes" or empty.
 */
typedef struct
{
  char *build;       /* a shell command */
  char *flags;       /* for every call of a compiler, after its own */
  char *program;     /* a path, a name on PATH, or a lone source file */
  char *arguments;   /* quoted as in a shell, but nothing is expanded */
  char *folder;      /* where both commands start; the current folder if empty */
  char *environment; /* NAME=VALUE words, quoted likewise */
  char *input;       /* a file for standard input */
  char *launcher;    /* words before the recorder, such as "mpirun -n 4" */
  char *load;        /* a shell command that runs beside the program, and ends the recording */

  /* A running process to record, in place of the program. run/server/hl-attachment.h sets these. */
  char *attach; /* its number */
  char *attach_name;
  char *attach_identity;

  /* Where it runs, if not here and now. */
  char *host;          /* as ssh knows it */
  char *host_folder;   /* what stands for the project's folder there, or else for `folder` */
  char *slurm;         /* whether it is submitted as a batch job */
  char *slurm_options; /* words for sbatch */

  char *recorder; /* a recorder's name */
  char *preset;   /* the name of one of its presets */
  char *link_static;
  char *start_paused;
  char *stop_after; /* seconds */
  char *repeats;    /* how often the program is started; empty for once */

  char *check_files;  /* words; they are the program's result, in place of its output */
  char *tolerance;    /* by which numbers in the result may differ, relative to their size */
  char *ignore;       /* a regular expression for lines of the result that do not count */
  char *ignore_files; /* words: patterns for the written files that do not count */
  char *test;         /* a shell command that must succeed, in place of comparing results */

  char *remarks; /* whether the compiler is asked for its optimisation records */

  /* These are set only in a project that was opened as a folder. */
  char *project; /* that folder */
  char *name;    /* as the user calls this configuration */
  char *id;      /* names its history, whatever else changes */
} HlRunConfig;

typedef enum
{
  /* It holds a command or a part of one, where a private value may have been typed. */
  HL_FIELD_HOLDS_COMMAND = 1 << 0,
  /* Runs that differ in it measure different things, so neither is the other's baseline. */
  HL_FIELD_DEFINES_MEASUREMENT = 1 << 1,
  /* If it has changed since a run, executing that run's program again would not repeat the run. */
  HL_FIELD_DEFINES_EXECUTION = 1 << 2,
  /* It says which of a project's configurations this is, and nothing of how to run it. */
  HL_FIELD_IDENTIFIES = 1 << 3,
  /* It describes a process that was chosen, and is not typed. */
  HL_FIELD_NAMES_PROCESS = 1 << 4,
  /* It says where to run, and so means nothing on that machine itself. */
  HL_FIELD_NAMES_MACHINE = 1 << 5,
} HlConfigFieldTraits;

typedef struct
{
  const char *key;   /* in files; never changes */
  const char *title; /* to be translated; NULL for a field that people are not shown */
  gsize offset;      /* of its member in HlRunConfig */
  HlConfigFieldTraits traits;
} HlConfigField;

/* Every field, in the order in which people read them. A NULL key ends the table. */
extern const HlConfigField hl_config_fields[];

HlRunConfig *hl_run_config_new (void);
HlRunConfig *hl_run_config_copy (const HlRunConfig *self);
void hl_run_config_free (HlRunConfig *self);

/* `key` is that of a field. Setting strips spaces from both ends, and takes NULL as empty. */
const char *hl_run_config_get (const HlRunConfig *self, const char *key);
void hl_run_config_set (HlRunConfig *self, const char *key, const char *value);

/* Whether two configurations agree in every field that has these traits; with 0, in all. */
gboolean hl_run_config_agrees (const HlRunConfig *self,
                               const HlRunConfig *other,
                               HlConfigFieldTraits traits);
/* Whether it came from a file that was handed on without its private values, and still lacks some.
 */
gboolean hl_run_config_lacks_values (const HlRunConfig *self);
/* Whether it attaches or has a load command, and so does not follow a program from its start to its
 * own end. */
gboolean hl_run_config_is_for_server (const HlRunConfig *self);
/* Whether it runs on a host, or as a batch job. */
gboolean hl_run_config_is_remote (const HlRunConfig *self);
/* Whether both run in the same place: on one host and in one folder of it, in its queue or not. */
gboolean hl_run_config_has_same_machine (const HlRunConfig *self, const HlRunConfig *other);
/* Returns a name for that place, in UTF-8; or NULL if it is not remote. */
char *hl_run_config_dup_machine (const HlRunConfig *self);
/* Returns what to call it, in UTF-8: its name, or else that of what it runs. */
char *hl_run_config_dup_title (const HlRunConfig *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunConfig, hl_run_config_free)

G_END_DECLS
