/* A kind's share is of its line, as the bar in the gutter shows it. */

#include "present/hl-split-words.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"

#define LEAST_SHOWN_RATIO 1000

/* As in the flame graph, the colour of the user's own code is warm and that of libraries cool. */
static const struct
{
  const char *key, *title;
  HlColor color;
} kinds[] = {
  [HL_TIME_PYTHON] = { .key = "python",
                       .title = N_ ("Python"),
                       .color = { .red = 0.98F, .green = 0.80F, .blue = 0.10F } },
  /* Translators: time in compiled code, as opposed to Python */
  [HL_TIME_NATIVE] = { .key = "native",
                       .title = N_ ("Native"),
                       .color = { .red = 0.11F, .green = 0.44F, .blue = 0.85F } },
  [HL_TIME_COMPUTING] = { .key = "computing",
                          .title = N_ ("Computing"),
                          .color = { .red = 1, .green = 0.58F, .blue = 0.25F } },
  [HL_TIME_MPI] = { .key = "mpi",
                    .title = N_ ("MPI"),
                    .color = { .red = 0.38F, .green = 0.63F, .blue = 0.92F } },
  [HL_TIME_BARRIER] = { .key = "barrier",
                        .title = N_ ("Barrier"),
                        .color = { .red = 0.62F, .green = 0.42F, .blue = 0.80F } },
  [HL_TIME_LOCK] = { .key = "lock",
                     .title = N_ ("Lock"),
                     .color = { .red = 0.80F, .green = 0.16F, .blue = 0.28F } },
  [HL_TIME_IO] = { .key = "io",
                   .title = N_ ("I/O"),
                   .color = { .red = 0.10F, .green = 0.62F, .blue = 0.58F } },
  [HL_TIME_WAITING] = { .key = "waiting",
                        .title = N_ ("Waiting"),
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

const char *
hl_time_kind_get_key (HlTimeKind kind)
{
  g_return_val_if_fail (kind < HL_N_TIME_KINDS, "");

  return kinds[kind].key;
}

char *
hl_time_kind_dup_legend (HlTimeKind kind)
{
  HlColor color = hl_time_kind_get_color (kind);

  return g_markup_printf_escaped (
      "<span color='#%02x%02x%02x' alpha='100%%' size='large'>■</span>\u00a0%s",
      (guint) (color.red * 255), (guint) (color.green * 255), (guint) (color.blue * 255),
      _ (hl_time_kind_get_title (kind)));
}

char *
hl_time_split_describe (const HlTimeSplit *split, const char *separator, gboolean is_markup)
{
  GString *text = g_string_new (NULL);

  for (HlTimeKind kind = 0; kind < HL_N_TIME_KINDS; kind++)
    {
      g_autofree char *title =
          is_markup ? hl_time_kind_dup_legend (kind) : g_strdup (_ (kinds[kind].title));
      g_autofree char *share = hl_present_share (split->times[kind], split->total, FALSE);
      g_autofree char *safe = is_markup ? g_markup_escape_text (share, -1) : g_strdup (share);

      if (split->times[kind] > split->total / LEAST_SHOWN_RATIO)
        g_string_append_printf (text, "%s%s\u00a0%s", text->len > 0 ? separator : "", title, safe);
    }
  return g_string_free (text, FALSE);
}

char *
hl_line_splits_describe (const HlLineSplits *self, const HlLine *line)
{
  const HlLineSplit *split = hl_line_splits_get (self, line);
  GString *text;

  g_return_val_if_fail (split != NULL, NULL);

  text = g_string_new (NULL);
  for (HlTimeKind kind = 0; kind < HL_N_TIME_KINDS; kind++)
    {
      g_autofree char *time = hl_present_cost (split->time_ns[kind], HL_UNIT_NANOSECONDS, FALSE);
      g_autofree char *share = hl_present_share (split->time_ns[kind], line->total, FALSE);

      if (!hl_line_splits_has_kind (self, kind))
        continue;
      g_string_append_printf (text, "%s%s: %s", text->len > 0 ? "\n" : "", _ (kinds[kind].title),
                              time);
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
