/* Classifies a file by a table of names, and failing that by its first bytes. */

#include "run/build/hl-build-files.h"

#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "run/host/hl-host.h"

#define HEAD_BYTES 256

/* The first match counts. */
static const struct
{
  const char *pattern;
  HlBuildFileKind kind;
} names[] = {
  { .pattern = "@(.env|.env.*|.envrc|*.env|.netrc|.pgpass|*.pem|*.key|id_@(rsa|dsa|ecdsa|ed25519))",
    .kind = HL_BUILD_FILE_SECRET },
  { .pattern = "*.@(c|cc|cpp|cxx|c++|h|hh|hpp|hxx|tcc|ipp|inl|s|cu|f|for|f77|f9[05]|f0[38])",
    .kind = HL_BUILD_FILE_SOURCE },
  { .pattern = "@(*.@(d|Po|Plo|gcno|dwo|opt.yaml|opt-record.json.gz)|.ninja_@(log|deps)|compiler_"
               "depend.*)",
    .kind = HL_BUILD_FILE_NOTES },
  { .pattern = "*.@(o|a|so|lo|la|gch|pch|smod)", .kind = HL_BUILD_FILE_COMPILED },
  { .pattern = "@(?(GNU)makefile*|make.*|*.@(mk|mak|ninja)|CMake@(Lists|Cache).txt|meson.build)",
    .kind = HL_BUILD_FILE_RULES },
  { .pattern = "*.sh", .kind = HL_BUILD_FILE_SCRIPT },
};

HlBuildFileKind
hl_build_file_classify_name (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (fnmatch (names[i].pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
      return names[i].kind;
  return HL_BUILD_FILE_OTHER;
}

HlBuildFileKind
hl_build_file_classify (const char *path)
{
  g_return_val_if_fail (path != NULL, HL_BUILD_FILE_OTHER);

  HlBuildFileKind kind = hl_build_file_classify_name (strrchr (path, '/') + 1);
  char head[HEAD_BYTES + 1] = "";
  int fd = kind == HL_BUILD_FILE_OTHER ? open (path, O_RDONLY | O_CLOEXEC) : -1;

  if (fd < 0)
    return kind;
  if (read (fd, head, HEAD_BYTES) < 0)
    *head = '\0';
  close (fd);
  /* A ".mod" file is compiled only if it is packed with gzip, as Fortran's are: go.mod is not.
   * Libtool puts a wrapper script where the program would be. */
  if (g_str_has_prefix (head, ELFMAG) || g_str_has_prefix (head, "!<arch>\n")
      || (g_str_has_suffix (path, ".mod") && g_str_has_prefix (head, "\037\213"))
      || strstr (head, " - temporary wrapper script for "))
    return HL_BUILD_FILE_COMPILED;
  return g_str_has_prefix (head, "#!") ? HL_BUILD_FILE_SCRIPT : HL_BUILD_FILE_OTHER;
}

gboolean
hl_folder_holds (const char *folder, const char *name)
{
  g_return_val_if_fail (folder != NULL && name != NULL, FALSE);

  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

gboolean
hl_build_has_makefile (const char *folder)
{
  g_return_val_if_fail (folder != NULL, FALSE);

  return hl_folder_holds (folder, "Makefile") || hl_folder_holds (folder, "makefile")
         || hl_folder_holds (folder, "GNUmakefile");
}

gboolean
hl_folder_is_environment (const char *folder)
{
  g_return_val_if_fail (folder != NULL, FALSE);

  return hl_folder_holds (folder, "pyvenv.cfg") || hl_folder_holds (folder, "conda-meta");
}

void
hl_build_prepare_own_folder (const char *project, const char *command)
{
  g_return_if_fail (project != NULL && command != NULL);

  g_autofree char *path = g_build_filename (project, HL_OWN_BUILDS, ".gitignore", NULL);

  /* If the folder cannot be written, the command is about to say so. */
  if (strstr (command, HL_OWN_BUILDS "/") && !g_file_test (path, G_FILE_TEST_EXISTS))
    hl_host_write_file (path, "*\n", 0644, NULL);
}
