/* Paints with the window's own painter onto an image in memory. It lives among the views because
 * the core does not link cairo and Pango. */

#include "views/flame/hl-export-png.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

#include "views/flame/hl-flame-painter.h"

#define MARGIN_PX HL_FLAME_PICTURE_MARGIN_PX

static cairo_status_t
append_bytes (void *out, const unsigned char *bytes, unsigned int length)
{
  g_string_append_len (out, (const char *) bytes, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *
paint (const HlFlamePicture *picture, PangoContext *context)
{
  g_autoptr (HlFlamePainter) painter = hl_flame_painter_new (context);
  g_autoptr (PangoLayout) caption = pango_layout_new (context);
  int row_px = hl_flame_painter_get_row_height (painter);
  int root_y = 2 * MARGIN_PX + (int) picture->n_rows * row_px;
  cairo_surface_t *surface = cairo_image_surface_create (
      CAIRO_FORMAT_RGB24, HL_FLAME_PICTURE_WIDTH_PX, root_y + row_px + MARGIN_PX);
  cairo_t *cr = cairo_create (surface);

  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_paint (cr);
  cairo_translate (cr, MARGIN_PX, 0);
  hl_flame_painter_paint (
      painter, cr,
      &(HlFlameScene){
          .tree = picture->tree, .cells = picture->cells, .root_y = root_y, .step_y = -row_px });
  pango_layout_set_text (caption, picture->caption, -1);
  cairo_set_source_rgb (cr, 0, 0, 0);
  cairo_move_to (cr, 0, MARGIN_PX);
  pango_cairo_show_layout (cr, caption);
  cairo_destroy (cr);
  return surface;
}

static gboolean
write_png (GString *out, HlCallGraph *graph, const char *const *comments, GError **error)
{
  /* The window's font map belongs to the main thread, so this one has its own. */
  g_autoptr (PangoFontMap) fonts = pango_cairo_font_map_new ();
  PangoContext *context = pango_font_map_create_context (fonts);
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("Sans 12px");
  g_auto (HlFlamePicture) picture = { 0 };
  cairo_surface_t *surface;
  cairo_status_t status;

  pango_context_set_font_description (context, font);
  hl_flame_picture_init (&picture, graph);
  surface = paint (&picture, context);
  status = cairo_surface_write_to_png_stream (surface, append_bytes, out);
  cairo_surface_destroy (surface);
  g_object_unref (context);
  if (status != CAIRO_STATUS_SUCCESS)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot draw the picture: %s"),
                 cairo_status_to_string (status));
  return status == CAIRO_STATUS_SUCCESS;
}

const HlExporter hl_png_exporter = {
  .name = "png",
  .title = N_ ("Flame graph as PNG"),
  .extension = ".png",
  .loss = N_ ("The picture shows one metric, and only the names that fit."),
  .loss_from_arcs = N_ ("This profile has no stacks, so the widths are estimates."),
  .write = write_png,
};
