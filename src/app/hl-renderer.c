#include "app/hl-renderer.h"

#include <gtk/gtk.h>

static gboolean has_set_debug;
static gboolean has_set_renderer;

void
hl_renderer_choose (void)
{
  const char *wanted = g_getenv ("GSK_RENDERER");
  gboolean has_gpu = g_file_test ("/dev/dri", G_FILE_TEST_IS_DIR)
                     || g_file_test ("/dev/nvidiactl", G_FILE_TEST_EXISTS);

  if (wanted ? !g_str_equal (wanted, "cairo") : has_gpu)
    return;
  has_set_renderer = !wanted && g_setenv ("GSK_RENDERER", "cairo", TRUE);
  /* From 4.16, GTK starts OpenGL only when it is used, and has no such word. */
  has_set_debug = gtk_check_version (4, 16, 0) != NULL && !g_getenv ("GDK_DEBUG")
                  && g_setenv ("GDK_DEBUG", "gl-disable", TRUE);
}

void
hl_renderer_settle (void)
{
  if (has_set_renderer)
    {
      /* GTK reads the variable for its first renderer, and remembers it. */
      g_autoptr (GdkSurface) surface = gdk_surface_new_toplevel (gdk_display_get_default ());
      g_autoptr (GskRenderer) renderer = gsk_renderer_new_for_surface (surface);

      gsk_renderer_unrealize (renderer);
      gdk_surface_destroy (g_steal_pointer (&surface));
      g_unsetenv ("GSK_RENDERER");
    }
  if (has_set_debug)
    g_unsetenv ("GDK_DEBUG");
}
