/* The view is asked to show either a place, which a worker derives from the selection, or a plain
 * location such as a compiler error's. That is the "wanted" file. If the buffer holds another, its
 * edits are saved first, and the text appears once the new buffer has loaded. */

#include "config.h"

#include "views/source/hl-source-view.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"
#include "present/hl-split-words.h"
#include "state/hl-write-queue.h"
#include "views/source/hl-code-view.h"
#include "views/source/hl-cost-gutter.h"
#include "views/source/hl-external-editor.h"
#include "widgets/hl-dialogs.h"

#define TYPING_PAUSE_US (3 * G_TIME_SPAN_SECOND)

struct _HlSourceView
{
  HlView parent_instance;

  GtkStack *stack;
  HlCodeView *code;
  GtkLabel *notice;
  GtkLabel *legend;
  GtkLabel *split_legend;
  GtkLabel *absence;
  GtkWidget *locate;
  GtkButton *show_caller;
  GtkMenuButton *files;
  GtkLabel *file_name;
  GtkWidget *text_tools;
  GtkToggleButton *edit;

  HlSourcePlace *place; /* nullable */
  char *location;       /* a path that is shown instead of `place`; nullable */
  guint location_line;
  HlSourceBuffer *buffer; /* nullable */
  HlProfile *measured;    /* the profile whose lines the buffer's edits are counted from */
  gboolean was_newer;     /* the file was newer than that profile before any of those edits */
  gint64 typed_us;        /* monotonic time of the last edit */
};

G_DEFINE_FINAL_TYPE (HlSourceView, hl_source_view, HL_TYPE_VIEW)

/* Returns NULL unless the view shows a place of the document's current graph. */
static const HlSourcePlace *
get_place (HlSourceView *self)
{
  HlCallGraph *graph = hl_document_get_graph (hl_view_get_document (HL_VIEW (self)));

  return !self->location && self->place && self->place->graph == graph ? self->place : NULL;
}

static const char *
get_wanted_path (HlSourceView *self)
{
  if (self->location)
    return self->location;
  if (!self->place || !self->place->source)
    return NULL;
  return self->place->source->path ? self->place->source->path
                                   : self->place->graph->profile->files[self->place->file];
}

/* Whether the buffer held the file as it was profiled, and has tracked its lines ever since. */
static gboolean
has_followed_edits (HlSourceView *self, const HlSource *source)
{
  return self->buffer && !hl_source_buffer_get_stored (self->buffer) && !self->was_newer
         && self->measured == self->place->graph->original
         && g_strcmp0 (hl_source_buffer_get_path (self->buffer), source->path) == 0;
}

/* A stored run's own text is shown once the file differs from it, unless the buffer has followed
 * the lines through every edit since. */
static GBytes *
get_wanted_text (HlSourceView *self)
{
  const HlSource *source = self->location || !self->place ? NULL : self->place->source;

  if (!source || has_followed_edits (self, source))
    return NULL;
  return source->stored;
}

static gboolean
shows_wanted_file (HlSourceView *self)
{
  GBytes *wanted = get_wanted_text (self);
  GBytes *shown = self->buffer ? hl_source_buffer_get_stored (self->buffer) : NULL;

  if (!self->buffer
      || g_strcmp0 (hl_source_buffer_get_path (self->buffer), get_wanted_path (self)) != 0)
    return FALSE;
  if (wanted && shown)
    return g_bytes_equal (wanted, shown);
  return wanted == shown;
}

static void
update_notice (HlSourceView *self)
{
  const HlLines *lines = self->location || !shows_wanted_file (self) ? NULL : self->place->lines;
  const char *text = NULL;

  if (!lines || hl_source_buffer_is_loading (self->buffer))
    text = NULL;
  else if (self->was_newer)
    text = _ ("This file is newer than the profile or its program, so costs may stand beside the "
              "wrong lines.");
  else if (hl_source_buffer_get_stored (self->buffer))
    text = self->place->source->path
               ? _ ("This is the source as it was for this run. The file has changed since.")
               : _ ("This is the source that is stored with the run.");
  else if (hl_source_buffer_was_edited (self->buffer))
    text = _ ("These costs are from before your edits. Run again to measure them.");
  else if (lines->n_lines > 0
           && hl_source_buffer_map_line (self->buffer, lines->lines[lines->n_lines - 1].line) < 0)
    text = _ ("The profile has lines past the end of this file, so it is of another version.");
  else if (!lines->has_self_costs && lines->n_lines == 0)
    text = _ ("This profile has the costs of whole functions, and none for lines.");
  gtk_label_set_text (self->notice, text);
  gtk_widget_set_visible (GTK_WIDGET (self->notice), text != NULL);
}

static void
show_absence (HlSourceView *self, const char *text)
{
  const HlSourcePlace *place = get_place (self);
  gboolean has_caller = place && place->caller != HL_NONE;

  gtk_label_set_text (self->absence, text);
  gtk_widget_set_visible (self->locate, place && place->file != HL_NONE);
  gtk_widget_set_visible (GTK_WIDGET (self->show_caller), has_caller);
  if (has_caller)
    {
      g_autofree char *name =
          hl_shorten_name (place->graph->profile->functions[place->caller].name);
      g_autofree char *label = g_strdup_printf (_ ("Show Its Caller %s"), name);

      gtk_label_set_text (GTK_LABEL (gtk_button_get_child (self->show_caller)), label);
    }
  gtk_widget_set_visible (self->text_tools, FALSE);
  gtk_stack_set_visible_child_name (self->stack, "absence");
}

static char *
explain_absence (const HlSourcePlace *place)
{
  const HlProfile *profile = place->graph->profile;
  g_autofree char *name = NULL;

  if (place->function == HL_NONE)
    return g_strdup (_ ("Select a function to see its source."));
  name = hl_dup_short_name (profile, place->function);
  if (place->file != HL_NONE)
    /* Translators: a function, and a file */
    return g_strdup_printf (_ ("%s is in %s, which is not on this computer, or has moved."), name,
                            profile->files[place->file]);
  if (profile->n_files == 0)
    return g_strdup (_ ("This profile names no source files. Its format may hold none, or the "
                        "program was built without -g."));
  return g_strdup_printf (_ ("The profile does not say where the source of %s is."), name);
}

/* Aligns a heading to the right of its column, cutting it short if need be. */
static void
append_heading (GString *text, const char *title)
{
  glong length = MIN (g_utf8_strlen (title, -1), HL_GUTTER_COLUMN_CHARS - 1);

  g_string_append_printf (text, "%*s", (int) (HL_GUTTER_COLUMN_CHARS - length), "");
  g_string_append_len (text, title, g_utf8_offset_to_pointer (title, length) - title);
}

/* A gutter of several columns needs headings. */
static void
update_legend (HlSourceView *self, const HlSourcePlace *place)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (place && place->counters->len > 0)
    {
      append_heading (text, _ ("Total"));
      for (guint i = 0; i < place->counters->len; i++)
        append_heading (text, hl_counter_get_title (place->counters->pdata[i]));
    }
  gtk_label_set_text (self->legend, text->str);
  gtk_widget_set_visible (GTK_WIDGET (self->legend), text->len > 0);
}

/* Says what the colours of the gutter's bars stand for. `splits` may be NULL. */
static void
update_split_legend (HlSourceView *self, const HlLineSplits *splits)
{
  g_autoptr (GString) markup = g_string_new (NULL);

  for (HlTimeKind kind = 0; splits && kind < HL_N_TIME_KINDS; kind++)
    {
      g_autofree char *entry = hl_time_kind_dup_legend (kind);

      if (hl_line_splits_has_kind (splits, kind))
        g_string_append_printf (markup, "%s   ", entry);
    }
  gtk_label_set_markup (self->split_legend, markup->str);
  gtk_widget_set_visible (GTK_WIDGET (self->split_legend), splits != NULL);
}

static void
on_edited (HlSourceView *self)
{
  self->typed_us = g_get_monotonic_time ();
  update_notice (self);
}

/* A run that ends while the user is typing must not move their cursor. */
static gboolean
is_being_typed_in (HlSourceView *self)
{
  return !self->location && gtk_widget_is_focus (GTK_WIDGET (self->code))
         && g_get_monotonic_time () - self->typed_us < TYPING_PAUSE_US;
}

static void
show_text (HlSourceView *self)
{
  const HlSourcePlace *place = self->location ? NULL : self->place;

  if (place && place->graph->original != self->measured)
    {
      g_clear_pointer (&self->measured, hl_profile_unref);
      self->measured = hl_profile_ref (place->graph->original);
      self->was_newer = place->source->is_newer;
      hl_source_buffer_forget_edits (self->buffer);
    }
  gtk_widget_set_visible (self->text_tools, TRUE);
  gtk_stack_set_visible_child_name (self->stack, "text");
  hl_code_view_set_place (self->code, place);
  update_legend (self, place);
  update_split_legend (self, place ? place->splits : NULL);
  if (!is_being_typed_in (self))
    hl_code_view_go_to_row (self->code, place
                                            ? hl_source_buffer_map_line (self->buffer, place->line)
                                            : (int) self->location_line - 1);
  update_notice (self);
}

static void request_place (HlView *view);

static void
on_loaded (HlSourceView *self, const GError *error, HlSourceBuffer *buffer)
{
  if (buffer != self->buffer || !shows_wanted_file (self))
    return;
  /* `measured` is set once the text has been shown. A buffer that loads after that does so because
   * its file has changed. */
  self->was_newer = self->measured != NULL;
  if (error)
    show_absence (self, error->message);
  else if (self->was_newer && get_place (self) && self->place->graph->original->record)
    request_place (HL_VIEW (self));
  else
    show_text (self);
}

static void
update_file_menu (HlSourceView *self)
{
  const HlSourcePlace *place = self->location ? NULL : self->place;
  const char *path = get_wanted_path (self);
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autofree char *name = NULL;

  if (!path && place)
    path = hl_profile_get_file (place->graph->profile, place->file);
  for (guint i = 0; place && i < place->parts->len; i++)
    {
      const HlSourcePart *part = &g_array_index (place->parts, HlSourcePart, i);
      g_autofree char *base = g_path_get_basename (place->graph->profile->files[part->file]);
      g_autofree char *share = hl_present_share (part->self, place->graph->magnitude, FALSE);
      g_autofree char *action = g_strdup_printf ("source.part(%u)", i);
      g_autoptr (GString) label = g_string_new (base);

      /* In a menu, a single underscore would mark a mnemonic. */
      g_string_replace (label, "_", "__", 0);
      g_string_append_printf (label, " · %s", share);
      g_menu_append (menu, label->str, action);
    }
  name = path ? g_filename_display_basename (path) : NULL;
  gtk_label_set_text (self->file_name, name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->files), path);
  gtk_widget_set_visible (GTK_WIDGET (self->files), path != NULL);
  gtk_menu_button_set_always_show_arrow (self->files, place && place->parts->len > 1);
  gtk_menu_button_set_menu_model (self->files, G_MENU_MODEL (menu));
}

static void
show_wanted (gpointer object)
{
  HlSourceView *self = object;
  const char *path = get_wanted_path (self);
  g_autofree char *absence = path ? NULL : explain_absence (self->place);

  update_file_menu (self);
  if (absence)
    show_absence (self, absence);
  else if (!shows_wanted_file (self))
    {
      gtk_toggle_button_set_active (self->edit,
                                    self->location && gtk_toggle_button_get_active (self->edit));
      g_clear_pointer (&self->measured, hl_profile_unref);
      g_clear_object (&self->buffer);
      self->buffer = hl_source_buffer_new (path, get_wanted_text (self));
      g_object_connect (self->buffer, "swapped-object-signal::loaded", on_loaded, self,
                        "swapped-object-signal::end-user-action", on_edited, self,
                        "swapped-object-signal-after::undo", on_edited, self,
                        "swapped-object-signal-after::redo", on_edited, self, NULL);
      gtk_text_view_set_buffer (GTK_TEXT_VIEW (self->code), GTK_TEXT_BUFFER (self->buffer));
    }
  else if (!hl_source_buffer_is_loading (self->buffer))
    show_text (self);
}

static void
save_and_show_wanted (HlSourceView *self)
{
  hl_code_view_set_place (self->code, NULL);
  if (shows_wanted_file (self))
    show_wanted (self);
  else
    hl_source_view_save_then (self, show_wanted, self);
}

static gpointer
find_place (const HlViewRequest *request)
{
  return hl_source_place_new (request);
}

static void
show_place (HlView *view, const HlViewRequest *request, gpointer place)
{
  HlSourceView *self = HL_SOURCE_VIEW (view);
  g_autoptr (HlSourcePlace) old = self->place;

  self->place = place;
  g_clear_pointer (&self->location, g_free);
  save_and_show_wanted (self);
}

static void
request_place (HlView *view)
{
  static const HlViewWork work = { .work = find_place,
                                   .show = show_place,
                                   .free_result = (GDestroyNotify) hl_source_place_free };

  hl_view_start_work (view, &work, 0);
}

static void
on_line_chosen (HlSourceView *self, const HlLine *line)
{
  if (get_place (self))
    hl_document_select_line (hl_view_get_document (HL_VIEW (self)), line->function, line->file,
                             line->line);
}

static void
on_call_chosen (HlSourceView *self, guint function)
{
  if (get_place (self))
    hl_document_select (hl_view_get_document (HL_VIEW (self)), function);
}

static void
on_show_caller (HlSourceView *self)
{
  if (get_place (self))
    hl_document_select_call (hl_view_get_document (HL_VIEW (self)), self->place->caller,
                             self->place->callee);
}

/* Where the user has found a file that the profile names. */
typedef struct
{
  char *recorded_path;
  char *actual_path;
} Relocation;

static void
relocation_free (gpointer data)
{
  Relocation *relocation = data;

  g_free (relocation->recorded_path);
  g_free (relocation->actual_path);
  g_free (relocation);
}

static gpointer
write_relocation (gpointer input, GCancellable *cancellable, GError **error)
{
  const Relocation *relocation = input;

  hl_source_learn (relocation->recorded_path, relocation->actual_path, error);
  return NULL;
}

static void
on_relocation_written (gpointer view, gpointer input, gpointer result, const GError *error)
{
  HlDocument *document = hl_view_get_document (view);

  if (error)
    hl_document_tell (document, "%s", error->message);
  else if (hl_document_get_graph (document))
    request_place (view);
}

static void
on_located (gpointer view, GListModel *files)
{
  static const HlJobKind kind = {
    .work = write_relocation,
    .done = on_relocation_written,
    .free_input = relocation_free,
  };
  const HlSourcePlace *place = get_place (view);
  g_autofree char *path = hl_dup_chosen_path (files);
  Relocation *relocation;

  if (!path || !place || place->file == HL_NONE)
    return;
  relocation = g_new (Relocation, 1);
  relocation->recorded_path = g_strdup (place->graph->profile->files[place->file]);
  relocation->actual_path = g_steal_pointer (&path);
  hl_write_queue_add (view, &kind, relocation);
}

static void
on_locate (HlSourceView *self)
{
  HlFileQuestion question = { .title = _ ("Locate the Source File"),
                              .folder =
                                  hl_document_get_folder (hl_view_get_document (HL_VIEW (self))) };

  hl_ask_for_files (self, &question, on_located);
}

static void
on_edit_toggled (HlSourceView *self)
{
  if (!gtk_toggle_button_get_active (self->edit))
    {
      hl_source_view_save_then (self, NULL, NULL);
      return;
    }
  hl_document_keep_selection (hl_view_get_document (HL_VIEW (self)));
  /* A run's stored text cannot be edited, so the file as it is now takes its place. */
  if (hl_source_buffer_get_stored (self->buffer))
    hl_source_view_show_location (self, hl_source_buffer_get_path (self->buffer),
                                  hl_code_view_get_row (self->code) + 1);
  gtk_widget_grab_focus (GTK_WIDGET (self->code));
}

static void
show_part (GSimpleAction *action, GVariant *index, gpointer data)
{
  const HlSourcePlace *place = get_place (data);
  const HlSourcePart *part;

  if (!place || (guint) g_variant_get_int32 (index) >= place->parts->len)
    return;
  part = &g_array_index (place->parts, HlSourcePart, g_variant_get_int32 (index));
  hl_document_select_line (hl_view_get_document (data), place->function, part->file, part->line);
}

static void
step_to_hot_line (GSimpleAction *action, GVariant *direction, gpointer data)
{
  hl_code_view_step (HL_SOURCE_VIEW (data)->code, g_variant_get_int32 (direction));
}

static void
start_editor (gpointer object)
{
  HlSourceView *self = object;
  g_autoptr (GError) error = NULL;

  if (!hl_open_in_editor (hl_source_buffer_get_path (self->buffer),
                          hl_code_view_get_row (self->code) + 1, &error))
    hl_document_tell (hl_view_get_document (object), "%s", error->message);
}

static void
open_editor (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_source_view_save_then (data, start_editor, data);
}

static void
toggle_editing (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlSourceView *self = data;

  if (gtk_widget_get_visible (self->text_tools))
    gtk_toggle_button_set_active (self->edit, !gtk_toggle_button_get_active (self->edit));
}

static void
hl_source_view_dispose (GObject *object)
{
  g_clear_pointer (&HL_SOURCE_VIEW (object)->code, hl_code_view_close);

  G_OBJECT_CLASS (hl_source_view_parent_class)->dispose (object);
}

static void
hl_source_view_finalize (GObject *object)
{
  HlSourceView *self = HL_SOURCE_VIEW (object);

  g_clear_pointer (&self->place, hl_source_place_free);
  g_clear_pointer (&self->measured, hl_profile_unref);
  g_clear_object (&self->buffer);
  g_free (self->location);

  G_OBJECT_CLASS (hl_source_view_parent_class)->finalize (object);
}

static void
hl_source_view_class_init (HlSourceViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_source_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = hl_source_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_place;
  HL_VIEW_CLASS (klass)->selection_changed = request_place;

  g_type_ensure (HL_TYPE_CODE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-source-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, stack);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, code);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, notice);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, legend);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, split_legend);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, absence);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, locate);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, show_caller);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, files);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, file_name);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, text_tools);
  gtk_widget_class_bind_template_child (widget_class, HlSourceView, edit);
  gtk_widget_class_bind_template_callback (widget_class, on_line_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_call_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_show_caller);
  gtk_widget_class_bind_template_callback (widget_class, on_locate);
  gtk_widget_class_bind_template_callback (widget_class, on_edit_toggled);
}

static void
hl_source_view_init (HlSourceView *self)
{
  static const GActionEntry actions[] = {
    { .name = "part", .activate = show_part, .parameter_type = "i" },
    { .name = "step", .activate = step_to_hot_line, .parameter_type = "i" },
    { .name = "open-editor", .activate = open_editor },
    { .name = "edit", .activate = toggle_editing },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  hl_view_add_actions (HL_VIEW (self), "source", actions, G_N_ELEMENTS (actions));
}

void
hl_source_view_show_location (HlSourceView *self, const char *path, guint line)
{
  g_return_if_fail (HL_IS_SOURCE_VIEW (self));
  g_return_if_fail (path != NULL);

  g_free (self->location);
  self->location = g_strdup (path);
  self->location_line = line;
  save_and_show_wanted (self);
}

GtkWidget *
hl_source_view_get_editor (HlSourceView *self)
{
  GtkWidget *text;

  g_return_val_if_fail (HL_IS_SOURCE_VIEW (self), NULL);

  text = GTK_WIDGET (self->code);
  return gtk_toggle_button_get_active (self->edit) && gtk_widget_get_mapped (text) ? text : NULL;
}

gboolean
hl_source_view_has_edits (HlSourceView *self)
{
  g_return_val_if_fail (HL_IS_SOURCE_VIEW (self), FALSE);

  return self->buffer && !hl_source_buffer_is_loading (self->buffer)
         && gtk_text_buffer_get_modified (GTK_TEXT_BUFFER (self->buffer));
}

void
hl_source_view_save_then (HlSourceView *self, HlAfterSaving function, gpointer object)
{
  g_return_if_fail (HL_IS_SOURCE_VIEW (self));

  if (hl_source_view_has_edits (self))
    hl_source_saving_start (GTK_WIDGET (self), self->buffer, function, object);
  else if (function)
    function (object);
}
