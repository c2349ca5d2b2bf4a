/* The part that a file plays in a build, as far as its name and its first bytes tell. */

#pragma once

#include <glib.h>
#include <sys/stat.h>

G_BEGIN_DECLS

/* The folder in a project that takes the builds which Hotline sets up. */
#define HL_OWN_BUILDS "build-hotline"

typedef enum
{
  HL_BUILD_FILE_OTHER,
  HL_BUILD_FILE_SOURCE, /* or a header */
  HL_BUILD_FILE_RULES,  /* a makefile, or the like */
  HL_BUILD_FILE_SCRIPT,
  HL_BUILD_FILE_COMPILED, /* an object, a library or a program */
  HL_BUILD_FILE_NOTES,    /* what a build keeps beside its objects, such as their dependencies */
  HL_BUILD_FILE_SECRET,
} HlBuildFileKind;

HlBuildFileKind hl_build_file_classify_name (const char *name);
/* It reads the start of a regular file if the name does not tell. */
HlBuildFileKind hl_build_file_classify (const char *path);

/* Whether the folder has an entry of this name. */
gboolean hl_folder_holds (const char *folder, const char *name);
gboolean hl_build_has_makefile (const char *folder);
/* Whether it is a virtual environment of Python or conda. */
gboolean hl_folder_is_environment (const char *folder);
/* Makes the project's HL_OWN_BUILDS if a command names it, in such a way that git ignores it. */
void hl_build_prepare_own_folder (const char *project, const char *command);

G_END_DECLS
