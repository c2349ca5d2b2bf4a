/* Finds the files that a build may need: those in its folder, and those that its command and its
 * rules lead to. It only reads, and blocks. */

#pragma once

#include <gio/gio.h>

#include "run/build/hl-build-files.h"

G_BEGIN_DECLS

/* A regular expression for the ways in which rules and commands write the home folder. */
#define HL_HOME_PATTERN "(?:\\$HOME|\\$\\(HOME\\)|\\$\\{HOME\\}|(?<![\\w/.-])~)"

typedef struct
{
  char *path; /* absolute, with no link among its folders */
  struct stat info;
  HlBuildFileKind kind; /* of a regular file */
  gboolean is_skipped;  /* it is too large to copy, or is no part of the build */
} HlBuildEntry;

typedef struct
{
  GArray *entries;  /* HlBuildEntry; a folder comes before what it holds */
  GPtrArray *roots; /* the folders that were taken whole, by each path that they have, sorted */
  const char
      *missing_input; /* the path of an entry that is skipped although rules name it; nullable */
} HlBuildSurvey;

typedef struct
{
  const char *folder;     /* where the build starts */
  const char *command;    /* for the shell */
  const char *program;    /* the product that is wanted; nullable */
  const char *within;     /* nothing outside this folder is taken; "" for no such limit */
  const char *copy;       /* the folder that is left out, since the files are to go there */
  gboolean is_left_empty; /* no file goes there, as the build reads the originals */
} HlBuildScope;

HlBuildSurvey *
hl_build_survey_new (const HlBuildScope *scope, GCancellable *cancellable, GError **error);
void hl_build_survey_free (HlBuildSurvey *self);
/* Whether a path is the system's, as the compiler and its headers are. */
gboolean hl_path_is_of_system (const char *path);
/* Whether a path lies in one of the roots. */
gboolean hl_build_survey_covers (const HlBuildSurvey *self, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlBuildSurvey, hl_build_survey_free)

G_END_DECLS
