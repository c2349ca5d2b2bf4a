/* Only variables that the user has not set are set here, and only those are unset again. */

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
  gboolean uses_cairo = wanted ? g_str_equal (wanted, "cairo") : !has_gpu;
  gboolean is_before_4_16 = gtk_check_version (4, 16, 0) != NULL;

  if (!uses_cairo)
    return;
  if (!wanted)
    has_set_renderer = g_setenv ("GSK_RENDERER", "cairo", TRUE);
  /* From 4.16, GTK starts OpenGL only when it is used, and no longer knows "gl-disable". */
  if (is_before_4_16 && !g_getenv ("GDK_DEBUG"))
    has_set_debug = g_setenv ("GDK_DEBUG", "gl-disable", TRUE);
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
