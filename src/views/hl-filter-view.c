/* Each chip holds the query that the document would have without its filter. */

#include "views/hl-filter-view.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-timeline.h"
#include "analysis/query/hl-transform.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"

struct _HlFilterView
{
  HlView parent_instance;
};

G_DEFINE_FINAL_TYPE (HlFilterView, hl_filter_view, HL_TYPE_VIEW)

static void
on_chip_clicked (HlView *view, GObject *chip)
{
  hl_document_set_query (hl_view_get_document (view), g_object_get_data (chip, "query"));
}

/* `without` is the query that a click leads to. */
static void
add_chip (HlView *view, const char *text, const HlQuery *without)
{
  g_autofree char *hint = g_strdup_printf (_ ("Remove “%s”"), text);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *chip = g_object_new (GTK_TYPE_BUTTON, "child", box, "tooltip-text", hint, NULL);

  if (!adw_bin_get_child (ADW_BIN (view)))
    adw_bin_set_child (ADW_BIN (view), g_object_new (GTK_TYPE_BOX, "spacing", 6, "css-classes",
                                                     (const char *[]){ "filters", NULL }, NULL));
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                "max-width-chars", 50, NULL));
  gtk_box_append (GTK_BOX (box), gtk_image_new_from_icon_name ("window-close-symbolic"));
  gtk_accessible_update_property (GTK_ACCESSIBLE (chip), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
  g_object_set_data_full (G_OBJECT (chip), "query", hl_query_copy (without),
                          (GDestroyNotify) hl_query_free);
  g_signal_connect_swapped (chip, "clicked", G_CALLBACK (on_chip_clicked), view);
  gtk_box_append (GTK_BOX (adw_bin_get_child (ADW_BIN (view))), chip);
}

static void
add_range (HlView *view, const HlProfile *profile, HlQuery query)
{
  g_autofree char *from = hl_present_cost (query.from_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *to = hl_present_cost (
      query.to_ns ? query.to_ns : profile->end_ns - profile->start_ns, HL_UNIT_NANOSECONDS, FALSE);
  /* Translators: two times */
  g_autofree char *text = g_strdup_printf (_ ("From %s to %s"), from, to);

  query.from_ns = 0;
  query.to_ns = 0;
  add_chip (view, text, &query);
}

static void
add_threads (HlView *view, const HlProfile *profile, HlQuery query)
{
  g_autofree guint8 *is_chosen = g_new0 (guint8, profile->n_threads);
  g_autofree char *text = NULL;
  HlId last = HL_NONE;
  guint n = 0;

  for (GStrv selector = query.threads; *selector; selector++)
    hl_select_threads (profile, *selector, is_chosen);
  for (HlId t = 0; t < profile->n_threads; t++)
    if (is_chosen[t])
      {
        last = t;
        n++;
      }
  text = n == 1 ? hl_dup_thread_name (profile, last)
                : g_strdup_printf (ngettext ("%u thread", "%u threads", n), n);
  query.threads = NULL;
  add_chip (view, text, &query);
}

static void
show_chips (HlView *view)
{
  const HlCallGraph *graph = hl_document_get_graph (hl_view_get_document (view));

  adw_bin_set_child (ADW_BIN (view), NULL);
  if (hl_query_has_range (graph->query))
    add_range (view, graph->profile, *graph->query);
  if (graph->query->threads)
    add_threads (view, graph->profile, *graph->query);
  for (GStrv transform = graph->query->transforms; transform && *transform; transform++)
    {
      g_autofree char *text = hl_transform_describe (*transform);
      g_autoptr (HlQuery) without = hl_query_copy (graph->query);

      hl_strv_toggle (&without->transforms, *transform);
      add_chip (view, text, without);
    }
}

static void
hl_filter_view_class_init (HlFilterViewClass *klass)
{
  HL_VIEW_CLASS (klass)->graph_changed = show_chips;
}

static void
hl_filter_view_init (HlFilterView *self)
{
}
