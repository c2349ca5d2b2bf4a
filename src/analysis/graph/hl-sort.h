/* A stable sort that can be cancelled, since sorting a million rows takes a good part of a second.
 * Private to analysis. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* As g_array_sort_with_data(). If it is cancelled, the array has all of its rows, in some order. */
void hl_sort (GArray *array, GCompareDataFunc compare, gpointer data, GCancellable *cancellable);

G_END_DECLS
