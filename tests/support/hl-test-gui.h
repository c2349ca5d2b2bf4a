/* Drives the real application, on the X server that the test runs under, with the pointer and the
 * keyboard. Each helper fails the test if what it waits for does not come. */

#pragma once

#include "app/hl-window.h"
#include "support/hl-test.h"

G_BEGIN_DECLS

#define HL_GUI_PATIENCE_S 60

/* Adds a test that runs in a process of its own, as an application starts only once. */
void hl_gui_add (const char *path, GTestFunc test);

/* Opens a window as `hotline ARGUMENTS` would in the test's folder. */
void hl_gui_start (const char *arguments);
void hl_gui_close (void);

/* Runs the main loop for a moment. It fails after the deadline, naming what was waited for. */
void hl_gui_spin (gint64 deadline_us, const char *condition);
#define hl_gui_wait_for(condition)                                                                 \
  for (gint64 deadline_ = g_get_monotonic_time () + HL_GUI_PATIENCE_S * G_TIME_SPAN_SECOND;        \
       !(condition);)                                                                              \
  hl_gui_spin (deadline_, G_STRLOC ": " #condition)

/* The first widget on screen that has this type, or a label or tooltip with this text in it; or
 * NULL. */
gpointer hl_gui_find (GType type);
GtkWidget *hl_gui_find_text (const char *text);

/* Of the current tab. The graph is NULL until there is one. */
HlDocument *hl_gui_get_document (void);
HlCallGraph *hl_gui_get_graph (void);
gboolean hl_gui_has_selected (const char *function);
/* Whether the source view's cursor is on an annotated line that holds this text. */
gboolean hl_gui_shows_line (const char *text);

/* Sends input through xdotool, as in "key ctrl+r", and lets the window take it in. */
void hl_gui_send (const char *format, ...) G_GNUC_PRINTF (1, 2);
void hl_gui_point_at (gpointer widget, double x, double y);
/* These wait for the thing to appear. */
void hl_gui_click_text (const char *text);
void hl_gui_click_cell (const char *function, int n_clicks);

/* Whether a cell of the first table on screen reads so. NULL stands for no such row. */
gboolean hl_gui_table_has (guint row, guint column, const char *text);

G_END_DECLS
