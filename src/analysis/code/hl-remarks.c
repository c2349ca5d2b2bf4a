/* Joins remarks to code by its symbol, and to loops by their lines. */

#include "analysis/code/hl-remarks.h"

static void
free_remark (gpointer data)
{
  HlRemark *remark = data;

  g_free (remark->symbol);
  g_free (remark->file);
  g_free (remark->text);
  g_free (remark);
}

GPtrArray *
hl_remarks_new (void)
{
  return g_ptr_array_new_with_free_func (free_remark);
}

/* Returns valid text with each run of white space made one space, and none at its ends. */
static char *
dup_one_line (const char *text)
{
  char *line = g_utf8_make_valid (text, -1);
  char *end = line;

  for (const char *c = line; *c; c++)
    if (!g_ascii_isspace (*c))
      *end++ = *c;
    else if (end > line && end[-1] != ' ')
      *end++ = ' ';
  *end = '\0';
  return g_strchomp (line);
}

void
hl_remarks_add (GPtrArray *remarks, const HlRemark *remark)
{
  HlRemark *copy;

  g_return_if_fail (remarks != NULL && remark != NULL);

  copy = g_memdup2 (remark, sizeof *remark);
  copy->symbol = g_utf8_make_valid (remark->symbol, -1);
  copy->file = g_utf8_make_valid (remark->file, -1);
  copy->text = dup_one_line (remark->text);
  g_ptr_array_add (remarks, copy);
}

GPtrArray *
hl_remarks_restore (const HlListing *listing)
{
  const HlRecord *record;
  GPtrArray *remarks;

  g_return_val_if_fail (listing != NULL, NULL);

  record = listing->graph->original->record;
  remarks = hl_remarks_new ();
  for (guint i = 0; record && i < record->remarks->len; i++)
    {
      const HlStoredRemark *stored = record->remarks->pdata[i];

      for (guint p = 0; p < listing->pieces->len; p++)
        if (g_str_equal (stored->module, listing->module->path)
            && hl_remark_is_of_code (&stored->remark, listing->pieces->pdata[p]))
          hl_remarks_add (remarks, &stored->remark);
    }
  return remarks;
}

/* A clone is optimised apart from its original, so suffixes count; but a cold part is split off
 * only afterwards. */
gboolean
hl_remark_is_of_code (const HlRemark *remark, const HlMachineCode *code)
{
  const char *suffix;

  g_return_val_if_fail (remark != NULL && code != NULL, FALSE);

  suffix = g_str_has_prefix (code->symbol, remark->symbol) ? code->symbol + strlen (remark->symbol)
                                                           : NULL;
  return suffix && (!*suffix || g_str_has_prefix (suffix, ".cold"));
}

static const char *
get_file_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash ? slash + 1 : path;
}

static gboolean
spans (const HlLoops *loops, const HlLoop *loop, const HlRemark *remark)
{
  return loop->path && remark->line >= loop->first_line && remark->line <= loop->last_line
         && g_str_equal (get_file_name (loop->path), get_file_name (remark->file))
         && hl_remark_is_of_code (remark, loops->listing->rows[loop->closing_row].piece);
}

/* A remark goes to the loop that its line closes, or else to the innermost that spans its line. */
static gboolean
belongs_to (const HlLoops *loops, const HlLoop *loop, const HlRemark *remark)
{
  if (!spans (loops, loop, remark))
    return FALSE;
  if (loop->line == remark->line)
    return TRUE;
  for (const HlLoop *other = loops->loops; other < loops->loops + loops->n_loops; other++)
    if (other != loop && spans (loops, other, remark)
        && (other->line == remark->line || hl_loops_has_row (loops, loop, other->closing_row)))
      return FALSE;
  return TRUE;
}

static gboolean
says_the_same (gconstpointer left, gconstpointer right)
{
  const HlRemark *a = left;
  const HlRemark *b = right;

  return a->line == b->line && g_str_equal (a->text, b->text);
}

GPtrArray *
hl_remarks_select (const GPtrArray *remarks, const HlLoops *loops, const HlLoop *loop)
{
  GPtrArray *chosen;

  g_return_val_if_fail (remarks != NULL && loops != NULL && loop != NULL, NULL);

  chosen = g_ptr_array_new ();
  for (guint i = 0; i < remarks->len; i++)
    if (belongs_to (loops, loop, remarks->pdata[i])
        && !g_ptr_array_find_with_equal_func (chosen, remarks->pdata[i], says_the_same, NULL))
      g_ptr_array_add (chosen, remarks->pdata[i]);
  return chosen;
}
