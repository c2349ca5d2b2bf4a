#include "run/hl-build-files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <unistd.h>

#include "symbols/hl-mapped-elf.h"

#define HEAD_BYTES 256

/* The first match counts. */
static const struct
{
  const char *pattern;
  HlBuildFileKind kind;
} names[] = {
  { "@(.env|.env.*|.envrc|*.env|.netrc|.pgpass|*.pem|*.key|id_@(rsa|dsa|ecdsa|ed25519))",
    HL_BUILD_FILE_SECRET },
  { "*.@(c|cc|cpp|cxx|c++|h|hh|hpp|hxx|tcc|ipp|inl|s|cu|f|for|f77|f9[05]|f0[38])",
    HL_BUILD_FILE_SOURCE },
  { "@(*.@(d|Po|Plo|gcno|dwo|opt.yaml|opt-record.json.gz)|.ninja_@(log|deps)|compiler_depend.*)",
    HL_BUILD_FILE_NOTES },
  { "*.@(o|a|so|lo|la|gch|pch|smod)", HL_BUILD_FILE_COMPILED },
  { "@(?(GNU)makefile*|make.*|*.@(mk|mak|ninja)|CMake@(Lists|Cache).txt|meson.build)",
    HL_BUILD_FILE_RULES },
  { "*.sh", HL_BUILD_FILE_SCRIPT },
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
  HlBuildFileKind kind = hl_build_file_classify_name (strrchr (path, '/') + 1);
  char head[HEAD_BYTES + 1] = "";
  int fd = kind == HL_BUILD_FILE_OTHER ? open (path, O_RDONLY | O_CLOEXEC) : -1;

  if (fd < 0)
    return kind;
  if (read (fd, head, HEAD_BYTES) < 0)
    *head = '\0';
  close (fd);
  /* A Fortran module is packed with gzip, unlike go.mod. Libtool puts a script in a program's
   * place. */
  if (g_str_has_prefix (head, ELFMAG) || g_str_has_prefix (head, "!<arch>\n")
      || (g_str_has_suffix (path, ".mod") && g_str_has_prefix (head, "\037\213"))
      || strstr (head, " - temporary wrapper script for "))
    return HL_BUILD_FILE_COMPILED;
  return g_str_has_prefix (head, "#!") ? HL_BUILD_FILE_SCRIPT : HL_BUILD_FILE_OTHER;
}

gboolean
hl_folder_holds (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

gboolean
hl_build_has_makefile (const char *folder)
{
  return hl_folder_holds (folder, "Makefile") || hl_folder_holds (folder, "makefile")
         || hl_folder_holds (folder, "GNUmakefile");
}

/* Returns NULL if there is no such section. */
static const Elf_Data *
find_section (Elf *elf, const char *name, GElf_Shdr *header)
{
  size_t strings;

  if (!elf || elf_getshdrstrndx (elf, &strings) != 0)
    return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section));)
    if (gelf_getshdr (section, header) && header->sh_type == SHT_PROGBITS
        && g_strcmp0 (elf_strptr (elf, strings, header->sh_name), name) == 0)
      return elf_rawdata (section, NULL);
  return NULL;
}

static gboolean
sections_match (Elf *first, Elf *second, const char *name)
{
  GElf_Shdr first_header, second_header;
  const Elf_Data *a = find_section (first, name, &first_header);
  const Elf_Data *b = find_section (second, name, &second_header);

  if (!a || !b)
    return a == b;
  /* A longer run path can move a section, and so change the addresses in it. */
  return a->d_size == b->d_size
         && (a->d_size == 0 || first_header.sh_addr != second_header.sh_addr
             || memcmp (a->d_buf, b->d_buf, a->d_size) == 0);
}

gboolean
hl_build_files_match (const char *first, const char *second, gboolean with_constants)
{
  int fds[] = { open (first, O_RDONLY | O_CLOEXEC), open (second, O_RDONLY | O_CLOEXEC) };
  gboolean match;
  Elf *a, *b;

  hl_elf_init ();
  a = elf_begin (fds[0], ELF_C_READ, NULL);
  b = elf_begin (fds[1], ELF_C_READ, NULL);
  match =
      sections_match (a, b, ".text")
      && (!with_constants || (sections_match (a, b, ".rodata") && sections_match (a, b, ".data")));
  elf_end (a);
  elf_end (b);
  for (guint i = 0; i < G_N_ELEMENTS (fds); i++)
    if (fds[i] >= 0)
      close (fds[i]);
  return match;
}

gboolean
hl_path_is_within (const char *path, const char *folder)
{
  gsize length = g_str_equal (folder, "/") ? 0 : strlen (folder);

  return strncmp (path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

gint64
hl_timespec_to_ns (struct timespec time)
{
  return time.tv_sec * G_GINT64_CONSTANT (1000000000) + time.tv_nsec;
}
