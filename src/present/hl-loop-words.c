/* How loops are written for people. */

#include "analysis/code/hl-loops.h"

#include <glib/gi18n.h>

char *
hl_loop_present_lines (const HlLoop *loop)
{
  if (loop->first_line == 0)
    return g_strdup ("");
  if (loop->first_line == loop->last_line)
    return g_strdup_printf ("%u", loop->first_line);
  return g_strdup_printf ("%u–%u", loop->first_line, loop->last_line);
}

char *
hl_loop_present_width (const HlLoop *loop)
{
  if (loop->vector_bits)
    return g_strdup_printf (_ ("%u-bit"), loop->vector_bits);
  return g_strdup (loop->is_innermost ? _ ("scalar") : "");
}

char *
hl_loop_present_mix (const HlLoop *loop)
{
  const guint *n = loop->n_by_work;
  const struct
  {
    guint count;
    const char *name;
  } parts[] = {
    /* Translators: each follows a count of instructions, as in "4 vector, 2 moves" */
    { n[HL_WORK_VECTOR], _ ("vector") },
    { n[HL_WORK_FLOAT], _ ("scalar floating-point") },
    { n[HL_WORK_INTEGER], _ ("integer") },
    { n[HL_WORK_MOVE], ngettext ("move", "moves", n[HL_WORK_MOVE]) },
    { n[HL_WORK_BRANCH], ngettext ("branch", "branches", n[HL_WORK_BRANCH]) },
    { n[HL_WORK_CALL], ngettext ("call", "calls", n[HL_WORK_CALL]) },
    { n[HL_WORK_PADDING], _ ("padding") },
    { n[HL_WORK_UNKNOWN], _ ("undecoded") },
    /* These are among those above. */
    { loop->n_loads, ngettext ("load", "loads", loop->n_loads) },
    { loop->n_stores, ngettext ("store", "stores", loop->n_stores) },
    { loop->n_divisions, ngettext ("division or root", "divisions or roots", loop->n_divisions) },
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

const char *
hl_loop_copy_to_string (HlLoopCopy copy)
{
  /* Translators: the copies that a compiler makes of one loop */
  static const char *const names[] = { NULL, N_ ("main"), N_ ("remainder"), N_ ("alternative") };

  return names[copy];
}
