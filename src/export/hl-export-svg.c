/* Writes the flame graph as SVG. It holds no script: its tooltips are titles. */

#include "export/hl-export-private.h"

#include <math.h>

#include "present/hl-query-words.h"

#define MAX_ROWS 1000
#define ROW_PX 18
#define PADDING_PX 3
#define CHARACTER_PX 6.7 /* of a monospaced font at 11 px */
#define LEAST_LABEL_CHARACTERS 3

static char *
dup_caption (HlCallTree *tree, gboolean is_cut)
{
  const HlCallGraph *graph = hl_call_tree_get_graph (tree);
  GString *caption = g_string_new (graph->profile->metrics[graph->metric].name);

  if (hl_call_tree_is_estimated (tree) || graph->profile->is_estimated)
    g_string_append_printf (caption, " · %s", _ ("≈ the widths are estimates"));
  if (hl_profile_is_partial (graph->profile))
    g_string_append_printf (caption, " · %s", _ ("partial profile"));
  if (is_cut)
    g_string_append_printf (caption, " · %s", _ ("the deepest calls are left out"));
  if (hl_query_has_range (graph->query) || graph->query->threads)
    g_string_append_printf (caption, " · %s", _ ("part of the run"));
  for (GStrv transform = graph->query->transforms; transform && *transform; transform++)
    {
      g_autofree char *text = hl_transform_describe (*transform);

      g_string_append_printf (caption, " · %s", text);
    }
  return g_string_free (caption, FALSE);
}

void
hl_flame_picture_init (HlFlamePicture *self, HlCallGraph *graph)
{
  HlFlameViewport viewport = {
    .width = HL_FLAME_PICTURE_WIDTH_PX - 2 * HL_FLAME_PICTURE_MARGIN_PX,
    .last_depth = MAX_ROWS - 1,
  };

  g_return_if_fail (self != NULL);
  g_return_if_fail (graph != NULL);

  self->tree = hl_call_tree_new (graph, HL_TREE_TOP_DOWN, NULL);
  viewport.span = hl_call_tree_get_node (self->tree, HL_CALL_TREE_ROOT)->total;
  self->cells = hl_flame_lay_out (self->tree, &viewport);
  self->n_rows = 1;
  for (guint i = 0; i < self->cells->len; i++)
    self->n_rows = MAX (self->n_rows, g_array_index (self->cells, HlFlameCell, i).depth + 1);
  self->caption = dup_caption (self->tree, self->n_rows == MAX_ROWS);
}

void
hl_flame_picture_clear (HlFlamePicture *self)
{
  g_clear_pointer (&self->tree, hl_call_tree_free);
  g_clear_pointer (&self->cells, g_array_unref);
  g_clear_pointer (&self->caption, g_free);
}

/* XML cannot hold most control characters, nor U+FFFE and U+FFFF, even as entities. */
static void
append_character (GString *out, gunichar c)
{
  if (c == '<')
    g_string_append (out, "&lt;");
  else if (c == '>')
    g_string_append (out, "&gt;");
  else if (c == '&')
    g_string_append (out, "&amp;");
  else if ((c < ' ' && c != '\n') || c == 0xfffe || c == 0xffff)
    g_string_append_c (out, ' ');
  else
    g_string_append_unichar (out, c);
}

/* Text that is too long ends in an ellipsis, which counts as one of `max_characters`. */
static void
append_text (GString *out, const char *text, glong max_characters)
{
  gboolean is_cut = g_utf8_strlen (text, -1) > max_characters;
  glong n_kept = is_cut ? max_characters - 1 : max_characters;

  for (glong i = 0; *text && i < n_kept; i++)
    {
      append_character (out, g_utf8_get_char (text));
      text = g_utf8_next_char (text);
    }
  if (is_cut)
    g_string_append (out, "…");
}

static void
write_cell (GString *out, HlCallTree *tree, const HlFlameCell *cell, int y)
{
  HlId function = cell->is_crowd ? HL_NONE : hl_call_tree_get_node (tree, cell->node)->function;
  g_autofree char *tip = cell->is_crowd ? g_strdup (_ ("Calls too small to draw"))
                                        : hl_flame_describe (tree, cell->node);
  g_autofree char *label = hl_flame_dup_label (tree, cell->node);
  /* Cells lie on whole pixels, as in the window. That also keeps the locale's decimal comma out. */
  long x = lroundf (cell->x), width = lroundf (cell->x + cell->width) - x;
  long gap = width > 2 ? 1 : 0;
  glong room = (width - 2 * PADDING_PX) / CHARACTER_PX;

  if (width == 0)
    return;
  x += HL_FLAME_PICTURE_MARGIN_PX;
  g_string_append (out, "<g><title>");
  append_text (out, tip, G_MAXLONG);
  g_string_append_printf (out,
                          "</title><rect x=\"%ld\" y=\"%d\" width=\"%ld\" height=\"%d\" fill=\"", x,
                          y, width - gap, ROW_PX - 1);
  hl_export_append_color (out, hl_call_tree_get_graph (tree), function);
  g_string_append (out, "\"/>");
  if (room >= LEAST_LABEL_CHARACTERS && !cell->is_crowd)
    {
      g_string_append_printf (out, "<text x=\"%ld\" y=\"%d\">", x + PADDING_PX, y + ROW_PX * 2 / 3);
      append_text (out, label, room);
      g_string_append (out, "</text>");
    }
  g_string_append (out, "</g>\n");
}

static gboolean
write_svg (GString *out, HlCallGraph *graph, const char *const *comments, GError **error)
{
  g_auto (HlFlamePicture) picture = { 0 };
  g_autofree char *description = g_strjoinv ("\n", (GStrv) comments);
  int root_y, height;

  hl_flame_picture_init (&picture, graph);
  root_y = 2 * HL_FLAME_PICTURE_MARGIN_PX + picture.n_rows * ROW_PX;
  height = root_y + ROW_PX + HL_FLAME_PICTURE_MARGIN_PX;
  g_string_append_printf (
      out,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
      "font-family=\"monospace\" font-size=\"11\" fill=\"#241f21\">\n<desc>",
      HL_FLAME_PICTURE_WIDTH_PX, height, HL_FLAME_PICTURE_WIDTH_PX, height);
  append_text (out, description, G_MAXLONG);
  g_string_append_printf (out,
                          "</desc>\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                          "<text x=\"%d\" y=\"%d\" font-size=\"13\">",
                          HL_FLAME_PICTURE_MARGIN_PX, HL_FLAME_PICTURE_MARGIN_PX + ROW_PX * 2 / 3);
  append_text (out, picture.caption, G_MAXLONG);
  g_string_append (out, "</text>\n");
  for (guint i = 0; i < picture.cells->len; i++)
    {
      const HlFlameCell *cell = &g_array_index (picture.cells, HlFlameCell, i);

      write_cell (out, picture.tree, cell, root_y - (int) cell->depth * ROW_PX);
    }
  g_string_append (out, "</svg>\n");
  return TRUE;
}

const HlExporter hl_svg_exporter = {
  .name = "svg",
  .title = N_ ("Flame graph as SVG"),
  .extension = ".svg",
  .loss = N_ ("The picture shows one metric, and gathers calls that are narrower than a pixel."),
  .loss_from_arcs = N_ ("This profile has no stacks, so the widths are estimates."),
  .write = write_svg,
};
