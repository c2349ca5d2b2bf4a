/* A closed tab leaves nothing behind. LeakSanitizer cannot tell, as GTK keeps lists of widgets. */

#include "support/hl-test-gui.h"

static void
forget (gpointer alive, GObject *object)
{
  g_hash_table_remove (alive, object);
}

static void
watch (gpointer object, GHashTable *alive)
{
  gboolean is_new = g_hash_table_add (alive, object);

  if (is_new)
    g_object_weak_ref (object, forget, alive);
}

static void
watch_tree (GtkWidget *widget, GHashTable *alive)
{
  watch (widget, alive);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    watch_tree (child, alive);
}

static void
test_closing (void)
{
  static const char *const views[] = { "Call Tree", "Call Graph",   "Before and After",
                                       "Edits",     "Callers",      "Findings",
                                       "Changes",   "Machine Code", "Loops" };
  g_autoptr (GHashTable) alive = g_hash_table_new (NULL, NULL);
  gpointer page;

  g_free (hl_test_write_file (
      "p.c", "int main (void) { for (volatile int i = 0; i < 50000000;) i++; }\n"));
  hl_gui_start ("--run -- p.c");
  hl_gui_wait_for (hl_gui_find_text ("First run") && hl_gui_shows_line ("i++"));
  hl_gui_send ("key ctrl+r");
  hl_gui_wait_for (hl_gui_find_text ("Run 2"));
  page = hl_gui_find (HL_TYPE_PAGE);
  watch (hl_page_get_document (page), alive);
  watch (hl_page_get_session (page), alive);
  for (guint i = 0; i < G_N_ELEMENTS (views); i++)
    {
      watch_tree (page, alive);
      hl_gui_click_text (views[i]);
    }
  watch_tree (page, alive);
  hl_gui_send ("key ctrl+w");
  hl_gui_wait_for (g_hash_table_size (alive) == 0);
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/closing", test_closing);
  return g_test_run ();
}
