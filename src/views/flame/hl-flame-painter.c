/* Shaping a label takes longer than drawing it, so shaped labels are kept from one frame to the
 * next. */

#include "views/flame/hl-flame-painter.h"

#include <math.h>

#include "present/hl-palette.h"

#define ROW_PADDING_PX 6 /* above and below a label, together */
#define PADDING_PX 5
#define LEAST_LABELLED_PX 26
#define LEAST_ROUNDED_PX 12
#define MAX_LABEL_CHARACTERS 300
#define MAX_KEPT_LABELS 5000
#define PALE_GREY 0.87 /* what pale cells fade towards */

struct _HlFlamePainter
{
  PangoContext *context;
  int text_height;
  GHashTable *labels; /* from get_label_key() to a PangoLayout */
};

HlFlamePainter *
hl_flame_painter_new (PangoContext *context)
{
  g_autoptr (PangoLayout) layout = NULL;
  HlFlamePainter *self;

  g_return_val_if_fail (PANGO_IS_CONTEXT (context), NULL);

  layout = pango_layout_new (context);
  self = g_new (HlFlamePainter, 1);
  self->context = g_object_ref (context);
  self->labels = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  pango_layout_get_pixel_size (layout, NULL, &self->text_height);
  return self;
}

void
hl_flame_painter_free (HlFlamePainter *self)
{
  g_object_unref (self->context);
  g_hash_table_unref (self->labels);
  g_free (self);
}

int
hl_flame_painter_get_row_height (const HlFlamePainter *self)
{
  return self->text_height + ROW_PADDING_PX;
}

static gpointer
get_label_key (HlId node, gboolean is_brief)
{
  return GSIZE_TO_POINTER ((gsize) node * 2 + (is_brief ? 1 : 0));
}

/* A brief label leaves out namespaces and classes. */
static PangoLayout *
get_label (HlFlamePainter *self, const HlFlameScene *scene, HlId node, gboolean is_brief)
{
  gpointer key = get_label_key (node, is_brief);
  PangoLayout *layout = g_hash_table_lookup (self->labels, key);
  g_autofree char *name = NULL;
  g_autofree char *mark = NULL;
  g_autofree char *label = NULL;
  g_autofree char *start = NULL;
  const char *text;

  if (layout)
    return layout;
  if (g_hash_table_size (self->labels) >= MAX_KEPT_LABELS)
    g_hash_table_remove_all (self->labels);
  name = hl_flame_dup_label (scene->tree, node);
  mark = scene->changes && node != HL_CALL_TREE_ROOT
             ? hl_flame_changes_dup_mark (scene->changes, node)
             : NULL;
  label = g_strjoin (" · ", name, mark, NULL);
  text = is_brief && g_strrstr (label, "::") ? g_strrstr (label, "::") + 2 : label;
  start = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_LABEL_CHARACTERS));
  layout = pango_layout_new (self->context);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_text (layout, start, -1);
  g_hash_table_insert (self->labels, key, layout);
  return layout;
}

static PangoLayout *
choose_label (HlFlamePainter *self, const HlFlameScene *scene, HlId node, double room)
{
  PangoLayout *whole = get_label (self, scene, node, FALSE);
  int width;

  pango_layout_get_pixel_size (whole, &width, NULL);
  return width > room && strstr (pango_layout_get_text (whole), "::")
             ? get_label (self, scene, node, TRUE)
             : whole;
}

static void
set_cell_color (cairo_t *cr, const HlFlameScene *scene, const HlFlameCell *cell)
{
  static const HlColor match_color = { .red = 0.86F, .green = 0.54F, .blue = 0.93F };
  HlId function =
      cell->is_crowd ? HL_NONE : hl_call_tree_get_node (scene->tree, cell->node)->function;
  HlColor color = scene->changes && !cell->is_crowd
                      ? hl_flame_changes_get_color (scene->changes, cell->node)
                      : hl_palette_get_color (hl_call_tree_get_graph (scene->tree), function);
  double paleness = cell->depth < scene->root_depth ? 0.55 : 0;

  if (scene->matches && function != HL_NONE && scene->matches->is_match[function])
    {
      color = match_color;
      paleness = 0;
    }
  else if (scene->matches)
    paleness = 0.7;
  cairo_set_source_rgba (cr, color.red + (PALE_GREY - color.red) * paleness,
                         color.green + (PALE_GREY - color.green) * paleness,
                         color.blue + (PALE_GREY - color.blue) * paleness,
                         cell->is_crowd ? 0.5 : 1);
}

void
hl_flame_painter_paint (HlFlamePainter *self, cairo_t *cr, const HlFlameScene *scene)
{
  int height;

  g_return_if_fail (self != NULL && scene != NULL);

  height = hl_flame_painter_get_row_height (self) - 1;
  for (guint i = 0; i < scene->cells->len; i++)
    {
      const HlFlameCell *cell = &g_array_index (scene->cells, HlFlameCell, i);
      double y = round (scene->root_y + cell->depth * scene->step_y);
      double x = roundf (cell->x);
      double width = roundf (cell->x + cell->width) - x;

      /* All but the narrowest cells leave a gap before the next. */
      if (width > 2)
        width--;
      set_cell_color (cr, scene, cell);
      /* Whole pixels keep cairo on its fast path, so corners are notched rather than curved. */
      if (width >= LEAST_ROUNDED_PX)
        {
          cairo_rectangle (cr, x + 1, y, width - 2, height);
          cairo_rectangle (cr, x, y + 1, width, height - 2);
        }
      else
        cairo_rectangle (cr, x, y, width, height);
      cairo_fill (cr);

      if (width < LEAST_LABELLED_PX || cell->is_crowd)
        continue;
      cairo_save (cr);
      cairo_rectangle (cr, x, y, width - 3, height);
      cairo_clip (cr);
      cairo_set_source_rgb (cr, 0.14, 0.12, 0.13);
      cairo_move_to (cr, x + PADDING_PX, y + round ((height - self->text_height) / 2.0));
      pango_cairo_show_layout (cr, choose_label (self, scene, cell->node, width - PADDING_PX));
      cairo_restore (cr);
      cairo_new_path (cr);
    }
}
