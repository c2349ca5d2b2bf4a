/* Reads one symbol from each line. A JIT compiler's map grows while its program runs, so reading
 * goes on from where it last stopped. */

#include "symbols/elf/hl-symbol-list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hl-error.h"

/* kallsyms has no sizes, and wide gaps lie between the kernel and its modules. */
#define MAX_KERNEL_FUNCTION_BYTES (1 << 20)

struct _HlSymbolList
{
  char *path;
  gboolean is_kernel;
  char *anchor;
  guint64 anchor_address;
  guint64 shift; /* from recorded addresses to those of the list */

  off_t n_bytes_read;
  guint32 n_lines;
  GArray *symbols;
  GStringChunk *strings;
};

HlSymbolList *
hl_symbol_list_new_for_jit (const char *path)
{
  HlSymbolList *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = g_new0 (HlSymbolList, 1);
  self->path = g_strdup (path);
  self->symbols = g_array_new (FALSE, FALSE, sizeof (HlSymbol));
  self->strings = g_string_chunk_new (1 << 14);
  return self;
}

HlSymbolList *
hl_symbol_list_new_for_kernel (const char *path, const char *anchor, guint64 anchor_address)
{
  HlSymbolList *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = hl_symbol_list_new_for_jit (path);
  self->is_kernel = TRUE;
  self->anchor = anchor_address != 0 ? g_strdup (anchor) : NULL;
  self->anchor_address = anchor_address;
  return self;
}

void
hl_symbol_list_free (HlSymbolList *self)
{
  g_array_unref (self->symbols);
  g_string_chunk_free (self->strings);
  g_free (self->anchor);
  g_free (self->path);
  g_free (self);
}

static void
add_symbol (HlSymbolList *self, guint64 start, guint64 size, const char *name, guint32 rank)
{
  HlSymbol symbol = {
    .start = start,
    .end = start + size,
    .name = g_string_chunk_insert (self->strings, name),
    .rank = rank,
  };

  g_array_append_val (self->symbols, symbol);
}

/* Among aliases, a global function is preferred to a local one, and that to a weak one. */
static guint32
rank_kernel_symbol (char type)
{
  if (type == 'T')
    return 2;
  return type == 't' ? 1 : 0;
}

/* A line reads "ffffffff81000000 T name", followed by "\t[module]" for a module's symbol. Hidden
 * addresses read as 0. */
static void
read_kernel_line (HlSymbolList *self, char *line)
{
  guint64 address = strtoull (line, &line, 16);
  char *name, *module;
  char type;

  if (address == 0 || strlen (line) < strlen (" T x"))
    return;
  type = line[1];
  name = line + strlen (" T ");
  module = strchr (name, '\t');
  if (module)
    *module = '\0';
  if (g_strcmp0 (name, self->anchor) == 0)
    self->shift = address - self->anchor_address;
  /* Modules come last, and do not move along with the kernel. */
  if (strchr ("TtWw", type) && (!module || self->shift == 0))
    add_symbol (self, address, 0, name, rank_kernel_symbol (type));
}

/* A line reads "START SIZE name". Memory is used again, so the latest line for an address counts.
 */
static void
read_jit_line (HlSymbolList *self, char *line)
{
  guint64 start = strtoull (line, &line, 16);
  guint64 size = strtoull (line, &line, 16);

  if (size > 0 && line[0] == ' ' && line[1] != '\0')
    add_symbol (self, start, size, line + 1, self->n_lines++);
}

static gboolean
has_unread_lines (const HlSymbolList *self)
{
  struct stat info;

  if (stat (self->path, &info) != 0 || !S_ISREG (info.st_mode))
    return FALSE;
  /* Files in /proc have no size, so the kernel's list is read only once. */
  return self->is_kernel ? self->n_bytes_read == 0 : info.st_size > self->n_bytes_read;
}

void
hl_symbol_list_update (HlSymbolList *self)
{
  g_autofree char *line = NULL;
  FILE *file;

  g_return_if_fail (self != NULL);

  if (!has_unread_lines (self))
    return;
  file = fopen (self->path, "re");
  if (!file)
    return;

  fseeko (file, self->n_bytes_read, SEEK_SET);
  line = g_malloc (HL_MAX_NAME_BYTES);
  while (fgets (line, HL_MAX_NAME_BYTES, file))
    {
      gsize length = strlen (line);

      /* A line that is unfinished or too long ends the list, so a huge file of something else costs
       * nothing. */
      if (length == 0 || line[length - 1] != '\n')
        break;
      self->n_bytes_read += length;
      g_strchomp (line);
      if (self->is_kernel)
        read_kernel_line (self, line);
      else
        read_jit_line (self, line);
    }
  fclose (file);
  hl_symbols_sort (self->symbols, G_MAXUINT64, NULL);
}

gboolean
hl_symbol_list_is_empty (const HlSymbolList *self)
{
  g_return_val_if_fail (self != NULL, TRUE);

  return self->symbols->len == 0;
}

const char *
hl_symbol_list_find (const HlSymbolList *self, guint64 address)
{
  const HlSymbol *symbol = hl_symbols_find (self->symbols, address + self->shift);

  if (!symbol
      || (self->is_kernel && address + self->shift - symbol->start > MAX_KERNEL_FUNCTION_BYTES))
    return NULL;
  return symbol->name;
}
