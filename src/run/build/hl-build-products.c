/* Compares the sections of two ELF files byte by byte, and passes over each difference that a moved
 * address or a time stamp explains. */

#include "run/build/hl-build-products.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <unistd.h>

#include "symbols/elf/hl-mapped-elf.h"

#define COMPARED_SECTIONS ".@(text|?(l)rodata|?([lt])@(data|bss))*"
/* What __TIME__ and __DATE__ give. */
#define STAMP_PATTERN "\\d\\d:\\d\\d:\\d\\d|[A-Z][a-z]{2} [ \\d]\\d \\d{4}"
#define MAX_STAMP_BYTES 11

typedef struct
{
  const char *name;
  GElf_Shdr header;
  const Elf_Data *data;
} Section;

/* Lists the sections that are loaded when the program runs. */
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

      if (end == 0)
        {
          end = skip_stamp (a->data, at);
          if (end == 0 || end != skip_stamp (b->data, at))
            return FALSE;
        }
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
hl_build_products_match (const char *first, const char *second)
{
  g_return_val_if_fail (first != NULL && second != NULL, FALSE);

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
