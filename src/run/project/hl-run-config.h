/* What to build and run, as the user typed it. */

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
  char *attach;      /* a running process to record, in place of the program */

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
} HlRunConfig;

HlRunConfig *hl_run_config_new (void);
HlRunConfig *hl_run_config_copy (const HlRunConfig *self);
void hl_run_config_free (HlRunConfig *self);

/* Reads the program to pick a recorder that suits it, so it blocks briefly. */
HlRunConfig *hl_run_config_new_for_command (const char *const *argv, const char *folder);

/* The fields by their names above, with "-" for "_". hl_run_config_keys ends with NULL. */
extern const char *const hl_run_config_keys[];
const char *hl_run_config_get (const HlRunConfig *self, const char *key);
void hl_run_config_set (HlRunConfig *self, const char *key, const char *value);

/* Whether it came from a file that was handed on without its private values, and still lacks some.
 */
gboolean hl_run_config_lacks_values (const HlRunConfig *self);

/* A file that is missing or damaged gives the defaults. */
HlRunConfig *hl_run_config_load (const char *path);
gboolean hl_run_config_save (const HlRunConfig *self, const char *path, GError **error);
/* The same among the facts of a stored run. */
HlRunConfig *hl_run_config_decode (GVariant *facts);
void hl_run_config_encode (const HlRunConfig *self, GVariantDict *facts);

/* These return absolute paths. A leading "~/" is the home folder. */
char *hl_run_config_dup_folder (const HlRunConfig *self);
char *hl_run_config_resolve (const HlRunConfig *self, const char *path);
/* A bare name is looked for in the folder, then on PATH. The file need not exist. */
char *hl_run_config_dup_program (const HlRunConfig *self);

/* Joins words into a command line, quoting only those that need it. */
char *hl_run_join_words (const char *const *words);
/* The reverse. Returns NULL if a quote is open. */
GStrv hl_run_split_words (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunConfig, hl_run_config_free)

G_END_DECLS
