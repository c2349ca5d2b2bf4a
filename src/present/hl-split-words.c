/* A kind's share is of its line, as the bar in the gutter shows it. */

#include "present/hl-split-words.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"

/* As in the flame graph, the colour of the user's own code is warm and that of libraries cool. */
static const struct
{
  const char *title;
  HlColor color;
} kinds[] = {
  [HL_TIME_PYTHON] = { .title = N_ ("Python"),
                       .color = { .red = 0.98F, .green = 0.80F, .blue = 0.10F } },
  /* Translators: time in compiled code, as opposed to Python */
  [HL_TIME_NATIVE] = { .title = N_ ("Native"),
                       .color = { .red = 0.11F, .green = 0.44F, .blue = 0.85F } },
  [HL_TIME_WAITING] = { .title = N_ ("Waiting"),
                        .color = { .red = 0.62F, .green = 0.61F, .blue = 0.60F } },
};

const char *
hl_time_kind_get_title (HlTimeKind kind)
{
  g_return_val_if_fail (kind < HL_N_TIME_KINDS, "");

  return kinds[kind].title;
}

HlColor
hl_time_kind_get_color (HlTimeKind kind)
{
  g_return_val_if_fail (kind < HL_N_TIME_KINDS, kinds[0].color);

  return kinds[kind].color;
}

char *
hl_line_splits_describe (const HlLineSplits *self, const HlLine *line)
{
  const HlLineSplit *split = hl_line_splits_get (self, line);
  GString *text;

  g_return_val_if_fail (split != NULL, NULL);

  text = g_string_new (NULL);
  for (HlTimeKind kind = 0; kind < hl_line_splits_count_kinds (self); kind++)
    {
      g_autofree char *time = hl_present_cost (split->time_ns[kind], HL_UNIT_NANOSECONDS, FALSE);
      g_autofree char *share = hl_present_share (split->time_ns[kind], line->total, FALSE);

      g_string_append_printf (text, "%s%s: %s", kind > 0 ? "\n" : "", _ (kinds[kind].title), time);
      if (split->time_ns[kind] != 0)
        /* Translators: it follows a time; %s is a percentage */
        g_string_append_printf (text, _ (" · %s of the line"), share);
    }
  if (split->gil_ns > 0)
    {
      g_autofree char *time = hl_present_cost (split->gil_ns, HL_UNIT_NANOSECONDS, FALSE);

      g_string_append_c (text, '\n');
      /* Translators: a time; "it" is a line of Python */
      g_string_append_printf (text, _ ("It kept other threads waiting for the GIL: %s"), time);
    }
  return g_string_free (text, FALSE);
}
