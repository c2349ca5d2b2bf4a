/* The texts of the rows of a listing, and of the columns of a table of loops. */

#include "present/hl-code-words.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-name-parts.h"
#include "symbols/hl-demangle.h"

/* The name of what an instruction calls or jumps to, or its address if that is in the listing. */
static char *
dup_target (const HlListingRow *row, gboolean is_brief)
{
  const HlInstruction *instruction = row->instruction;
  gboolean is_recursive_call =
      instruction->flow == HL_FLOW_CALL && instruction->target == row->piece->start;
  g_autofree char *demangled = NULL;
  const char *name;

  if (row->target_name && row->target == HL_NONE)
    name = row->target_name;
  else if (is_recursive_call && *row->piece->symbol)
    {
      demangled = hl_demangle (row->piece->symbol);
      name = demangled ? demangled : row->piece->symbol;
    }
  else
    return g_strdup_printf ("%" G_GINT64_MODIFIER "x", instruction->target);
  return is_brief ? hl_shorten_name (name) : g_strdup (name);
}

char *
hl_listing_present_row (const HlListing *self, HlId index, gboolean is_brief)
{
  const HlInstruction *instruction;
  const char *space;
  g_autofree char *target = NULL;

  g_return_val_if_fail (self != NULL && index < self->n_rows, NULL);

  instruction = self->rows[index].instruction;
  if (instruction->target == 0)
    return g_strchomp (g_strdup_printf ("%-7s %s", instruction->mnemonic, instruction->operands));
  /* The target is the last operand. */
  space = strrchr (instruction->operands, ' ');
  target = dup_target (&self->rows[index], is_brief);
  return g_strdup_printf ("%-7s %.*s%s", instruction->mnemonic,
                          space ? (int) (space + 1 - instruction->operands) : 0,
                          instruction->operands, target);
}

char *
hl_listing_dup_caveat (const HlListing *self)
{
  const char *truncation = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  if (self->is_truncated)
    truncation = _ ("The function has more copies than these, which are the costliest.");
  if (!self->is_unproven)
    return g_strdup (truncation);
  return g_strjoin (" ",
                    _ ("The profile has no build id. Its addresses fit this binary, "
                       "but that does not prove that it is the same build."),
                    truncation, NULL);
}

char *
hl_loop_present_lines (const HlLoop *loop)
{
  g_return_val_if_fail (loop != NULL, NULL);

  if (loop->first_line == 0)
    return g_strdup ("");
  if (loop->first_line == loop->last_line)
    return g_strdup_printf ("%u", loop->first_line);
  return g_strdup_printf ("%u–%u", loop->first_line, loop->last_line);
}

char *
hl_loop_present_width (const HlLoop *loop)
{
  g_return_val_if_fail (loop != NULL, NULL);

  if (loop->vector_bits)
    return g_strdup_printf (_ ("%u-bit"), loop->vector_bits);
  return g_strdup (loop->is_innermost ? _ ("scalar") : "");
}

static char *
describe_mix (const HlLoop *loop)
{
  const guint *n = loop->n_by_work;
  const struct
  {
    guint count;
    const char *name;
  } parts[] = {
    /* Translators: each follows a count of instructions, as in "4 vector, 2 moves" */
    { .count = n[HL_WORK_VECTOR], .name = _ ("vector") },
    { .count = n[HL_WORK_FLOAT], .name = _ ("scalar floating-point") },
    { .count = n[HL_WORK_INTEGER], .name = _ ("integer") },
    { .count = n[HL_WORK_MOVE], .name = ngettext ("move", "moves", n[HL_WORK_MOVE]) },
    { .count = n[HL_WORK_BRANCH], .name = ngettext ("branch", "branches", n[HL_WORK_BRANCH]) },
    { .count = n[HL_WORK_CALL], .name = ngettext ("call", "calls", n[HL_WORK_CALL]) },
    { .count = n[HL_WORK_PADDING], .name = _ ("padding") },
    { .count = n[HL_WORK_UNKNOWN], .name = _ ("undecoded") },
    /* Loads, stores and divisions are also counted in the kinds above. */
    { .count = loop->n_loads, .name = ngettext ("load", "loads", loop->n_loads) },
    { .count = loop->n_stores, .name = ngettext ("store", "stores", loop->n_stores) },
    { .count = loop->n_divisions,
      .name = ngettext ("division or root", "divisions or roots", loop->n_divisions) },
  };
  GString *text = g_string_new (NULL);
  const char *separator = "";

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      if (i == HL_N_WORKS)
        separator = _ ("; among them ");
      if (parts[i].count == 0)
        continue;
      g_string_append_printf (text, "%s%u %s", separator, parts[i].count, parts[i].name);
      separator = ", ";
    }
  return g_string_free (text, FALSE);
}

char *
hl_loop_present_mix (const HlLoop *loop)
{
  g_return_val_if_fail (loop != NULL, NULL);

  return describe_mix (loop);
}

const char *
hl_loop_copy_to_string (HlLoopCopy copy)
{
  static const char *const names[] = {
    /* Translators: the copies that a compiler makes of one loop */
    [HL_COPY_MAIN] = N_ ("main"),
    [HL_COPY_REMAINDER] = N_ ("remainder"),
    [HL_COPY_ALTERNATIVE] = N_ ("alternative"),
  };

  g_return_val_if_fail (copy < G_N_ELEMENTS (names), NULL);

  return names[copy];
}
