/* Drives the real application, on the X server that the test runs under, with the pointer and the
 * keyboard. Each helper fails the test if what it waits for does not come.
 *
 * Nothing here pauses for a fixed time, and no test should. Sending input waits until the window
 * has handled it; whatever the handler leaves to a worker or a timer comes later, so a test states
 * each effect with hl_gui_wait_for(). */

#pragma once

#include "app/hl-window.h"
#include "support/hl-test.h"

G_BEGIN_DECLS

/* How long any one thing is waited for. */
#define HL_GUI_TIMEOUT_S 120

/* Adds a test that runs in a process of its own, as an application starts only once. */
void hl_gui_add (const char *path, GTestFunc test);

/* Opens a window as `hotline ARGUMENTS` would in the test's folder. */
void hl_gui_start (const char *arguments);
/* Opens a tab for a program in the test's folder, with one field of its configuration set. */
void hl_gui_add_program (const char *program, const char *key, const char *value, gboolean runs);
/* Quits, and waits until the window has gone and the preferences are written. */
void hl_gui_close (void);

/* Runs the main loop until the condition holds. If it never does, the test fails, and leaves a
 * picture of the screen in the build folder. */
#define hl_gui_wait_for(condition)                                                                 \
  for (gint64 deadline_us_ = g_get_monotonic_time () + HL_GUI_TIMEOUT_S * G_TIME_SPAN_SECOND;      \
       !(condition);)                                                                              \
  hl_gui_iterate (deadline_us_, G_STRLOC ": " #condition)
/* One turn of hl_gui_wait_for(). */
void hl_gui_iterate (gint64 deadline_us, const char *condition);

/* Waits until all input sent so far is handled, the document and the views on screen have ended
 * their jobs, what was to be written is on disk, and the window is drawn. A run or a load may still
 * be going on. */
void hl_gui_settle (void);

/* The first widget on screen that has this type, or a label or tooltip with this text in it; or
 * NULL. */
gpointer hl_gui_find (GType type);
GtkWidget *hl_gui_find_text (const char *text);
/* As hl_gui_find(), but it waits for the widget to appear. */
gpointer hl_gui_await (GType type);

/* The current tab's document and graph. Each is NULL until there is one. */
HlDocument *hl_gui_get_document (void);
HlCallGraph *hl_gui_get_graph (void);
gboolean hl_gui_has_selected (const char *function);
/* Whether the source view's cursor is on an annotated line that holds this text. */
gboolean hl_gui_shows_line (const char *text);
/* Whether a cell of the first table on screen has this text. NULL stands for no such row. */
gboolean hl_gui_table_has (guint row, guint column, const char *text);

/* Sends input through xdotool, as in "key ctrl+r". The window settles before and after. */
void hl_gui_send (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Gives a window the keyboard, as a window manager would. */
void hl_gui_focus (GtkWindow *window);

/* Moves the pointer to a place in a widget, and follows the widget until it has stopped moving.
 * The next click counts as a first one, however soon it follows another. */
void hl_gui_point_at (gpointer widget, double x, double y);
void hl_gui_click_at (gpointer widget, double x, double y);
/* Clicks what hl_gui_find_text() finds, once it is there and sensitive. */
void hl_gui_click_text (const char *text);
/* Clicks a function's cell in the flame graph, once it is there. */
void hl_gui_click_cell (const char *function, int n_clicks);

G_END_DECLS
