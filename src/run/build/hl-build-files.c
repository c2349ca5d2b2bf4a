#include "run/build/hl-build-files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <unistd.h>

#include "symbols/elf/hl-mapped-elf.h"

#define HEAD_BYTES 256
#define COMPARED_SECTIONS ".@(text|?(l)rodata|?([lt])@(data|bss))*"
/* What __TIME__ and __DATE__ give. */
#define STAMP_PATTERN "\\d\\d:\\d\\d:\\d\\d|[A-Z][a-z]{2} [ \\d]\\d \\d{4}"
#define MAX_STAMP_BYTES 11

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

gboolean
hl_folder_is_environment (const char *folder)
{
  return hl_folder_holds (folder, "pyvenv.cfg") || hl_folder_holds (folder, "conda-meta");
}

typedef struct
{
  const char *name;
  GElf_Shdr header;
  const Elf_Data *data;
} Section;

/* Those that a running program has. */
static GArray *
list_sections (Elf *elf)
{
  GArray *sections = g_array_new (FALSE, FALSE, sizeof (Section));
  size_t strings;

  if (!elf || elf_getshdrstrndx (elf, &strings) != 0)
    return sections;
  for (Elf_Scn *next = NULL; (next = elf_nextscn (elf, next));)
    {
      Section section = { .data = elf_rawdata (next, NULL) };

      if (section.data && gelf_getshdr (next, &section.header)
          && section.header.sh_flags & SHF_ALLOC && section.header.sh_type != SHT_NOTE
          && (section.name = elf_strptr (elf, strings, section.header.sh_name)))
        g_array_append_val (sections, section);
    }
  return sections;
}

/* A longer run path moves sections. That changes each address in them by the shift of its target,
 * less that of its own section if it is relative. Returns the end of an address that explains the
 * difference at `at`, or 0. */
static gsize
skip_address (const Section *a, const Section *b, gsize at, const GArray *shifts)
{
  guint32 own_shift = b->header.sh_addr - a->header.sh_addr;
  guint32 words[2];

  for (gsize start = at - MIN (at, sizeof *words - 1);
       start <= at && start + sizeof *words <= a->data->d_size; start++)
    {
      memcpy (&words[0], (const char *) a->data->d_buf + start, sizeof *words);
      memcpy (&words[1], (const char *) b->data->d_buf + start, sizeof *words);
      for (guint i = 0; i < shifts->len; i++)
        {
          guint32 shift = g_array_index (shifts, guint32, i);

          if (words[1] - words[0] == shift || words[1] - words[0] == shift - own_shift)
            return start + sizeof *words;
        }
    }
  return 0;
}

/* Returns the end of a date or time that takes in the byte at `at`, or 0. */
static gsize
skip_stamp (const Elf_Data *data, gsize at)
{
  gsize from = at - MIN (at, MAX_STAMP_BYTES);
  g_autoptr (GRegex) stamps = g_regex_new (STAMP_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start, end;

  for (g_regex_match_full (stamps, (const char *) data->d_buf + from,
                           (gssize) (MIN (at + MAX_STAMP_BYTES, data->d_size) - from), 0, 0, &match,
                           NULL);
       g_match_info_matches (match); g_match_info_next (match, NULL))
    if (g_match_info_fetch_pos (match, 0, &start, &end) && from + start <= at && at < from + end)
      return from + end;
  return 0;
}

static gboolean
sections_match (const Section *a, const Section *b, const GArray *shifts)
{
  const char *first = a->data->d_buf;
  const char *second = b->data->d_buf;

  if (a->data->d_size != b->data->d_size)
    return FALSE;
  /* Variables that start as zeros have only a size. */
  if (!first || !second)
    return a->header.sh_type == b->header.sh_type;
  for (gsize at = 0; at < a->data->d_size;)
    {
      gsize end = first[at] == second[at] ? at + 1 : skip_address (a, b, at, shifts);

      if (end == 0 && ((end = skip_stamp (a->data, at)) == 0 || end != skip_stamp (b->data, at)))
        return FALSE;
      at = end;
    }
  return TRUE;
}

static gboolean
contents_match (Elf *first, Elf *second)
{
  g_autoptr (GArray) a = list_sections (first);
  g_autoptr (GArray) b = list_sections (second);
  g_autoptr (GArray) shifts = g_array_new (FALSE, FALSE, sizeof (guint32));

  if (a->len != b->len)
    return FALSE;
  for (guint i = 0; i < a->len; i++)
    {
      guint32 shift = g_array_index (b, Section, i).header.sh_addr
                      - g_array_index (a, Section, i).header.sh_addr;

      g_array_append_val (shifts, shift);
    }
  for (guint i = 0; i < a->len; i++)
    if (fnmatch (COMPARED_SECTIONS, g_array_index (a, Section, i).name, FNM_EXTMATCH) == 0
        && !sections_match (&g_array_index (a, Section, i), &g_array_index (b, Section, i), shifts))
      return FALSE;
  return TRUE;
}

gboolean
hl_build_files_match (const char *first, const char *second)
{
  int fds[] = { open (first, O_RDONLY | O_CLOEXEC), open (second, O_RDONLY | O_CLOEXEC) };
  gboolean match;
  Elf *a, *b;

  hl_elf_init ();
  a = elf_begin (fds[0], ELF_C_READ, NULL);
  b = elf_begin (fds[1], ELF_C_READ, NULL);
  match = contents_match (a, b);
  elf_end (a);
  elf_end (b);
  for (guint i = 0; i < G_N_ELEMENTS (fds); i++)
    if (fds[i] >= 0)
      close (fds[i]);
  return match;
}
