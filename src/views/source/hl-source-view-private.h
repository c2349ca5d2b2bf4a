/* Between showing source and saving it. */

#pragma once

#include "views/source/hl-code-view.h"
#include "views/source/hl-source-view.h"

G_BEGIN_DECLS

struct _HlSourceView
{
  HlView parent_instance;

  GtkStack *stack;
  HlCodeView *code;
  GtkLabel *notice;
  GtkLabel *legend;
  GtkLabel *absence;
  GtkWidget *locate;
  GtkButton *show_caller;
  GtkMenuButton *files;
  GtkLabel *file_name;
  GtkWidget *text_tools;
  GtkToggleButton *edit;

  HlSourcePlace *place; /* nullable */
  char *location;       /* a path that is shown in place of the place; nullable */
  guint location_line;
  HlSourceBuffer *buffer; /* nullable */
  HlProfile *measured;    /* the profile whose lines the buffer's edits are counted from */
  gboolean was_newer;     /* than that profile, before any of those edits */
  gint64 typed_us;
};

G_END_DECLS
