/* Names the C functions that a binary offers to Python, by the tables in its data. Those are there
 * even if it is stripped. */

#pragma once

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 start; /* first, as the key; both are addresses of the binary */
  guint64 end;
  char *name;    /* as "list.sort", "time.sleep" or "sorted" */
  guint64 frame; /* for the caller's use; starts as 0 */
} HlPythonMethod;

/* Copies from the memory of a process, and returns how many bytes were there. */
typedef gsize (*HlMemoryCopier) (gpointer data, guint64 address, gpointer buffer, gsize size);

/* Returns the methods, by address. The data is read from a process that has loaded the binary with
 * this bias, as only there do its pointers have values. Returns NULL if that process is gone. */
GArray *
hl_python_methods_find (const HlBinary *binary, guint64 bias, HlMemoryCopier copy, gpointer data);
/* Returns the method that holds an address, or NULL. */
HlPythonMethod *hl_python_methods_look_up (GArray *methods, guint64 address);

G_END_DECLS
