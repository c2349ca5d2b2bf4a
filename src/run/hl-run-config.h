/* What to build and run, as the user typed it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Every string is owned and never NULL; an empty one means "not set". */
typedef struct
{
  char *build;       /* a shell command */
  char *program;     /* a path, a name on PATH, or a lone source file */
  char *arguments;   /* quoted as in a shell, but nothing is expanded */
  char *folder;      /* where both commands start; the current folder if empty */
  char *environment; /* NAME=VALUE words, quoted likewise */
  char *input;       /* a file for standard input */
  char *recorder;    /* a recorder's name */
  gboolean link_static;
} HlRunConfig;

HlRunConfig *hl_run_config_new (void);
HlRunConfig *hl_run_config_copy (const HlRunConfig *self);
void hl_run_config_free (HlRunConfig *self);

/* Reads the program to pick a recorder that suits it, so it blocks briefly. */
HlRunConfig *hl_run_config_new_for_command (const char *const *argv, const char *folder);

/* The text fields by their names above. hl_run_config_keys ends with NULL. */
extern const char *const hl_run_config_keys[];
const char *hl_run_config_get (const HlRunConfig *self, const char *key);
void hl_run_config_set (HlRunConfig *self, const char *key, const char *value);

/* A file that is missing or damaged gives the defaults. */
HlRunConfig *hl_run_config_load (const char *path);
gboolean hl_run_config_save (const HlRunConfig *self, const char *path, GError **error);

/* These return absolute paths. A leading "~/" is the home folder. */
char *hl_run_config_dup_folder (const HlRunConfig *self);
char *hl_run_config_resolve (const HlRunConfig *self, const char *path);
/* A bare name is looked for in the folder, then on PATH. The file need not exist. */
char *hl_run_config_dup_program (const HlRunConfig *self);

/* Joins words into a command line, quoting only those that need it. */
char *hl_run_join_words (const char *const *words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunConfig, hl_run_config_free)

G_END_DECLS
