/* Arrays of many megabytes that are quick to free.
 *
 * The kernel takes a tenth of a millisecond to take back each megabyte of ordinary pages, which is
 * most of the time that cancelled work needs to stop. Huge pages cost next to nothing. */

#pragma once

#include <glib.h>
#include <sys/mman.h>

G_BEGIN_DECLS

#define HL_HUGE_PAGE_BYTES ((gsize) 2 << 20)

/* As g_malloc0_n(), but asks for huge pages for all of the array that fills such pages. The kernel
 * is free to refuse. Free it with g_free(). */
static inline gpointer
hl_large_array_new (gsize n_rows, gsize row_bytes)
{
  char *array = g_malloc0_n (n_rows, row_bytes);
  gsize n_bytes = n_rows * row_bytes;
  gsize bytes_before_page = HL_HUGE_PAGE_BYTES - (guintptr) array % HL_HUGE_PAGE_BYTES;

  if (n_bytes >= bytes_before_page + HL_HUGE_PAGE_BYTES)
    madvise (array + bytes_before_page,
             (n_bytes - bytes_before_page) / HL_HUGE_PAGE_BYTES * HL_HUGE_PAGE_BYTES,
             MADV_HUGEPAGE);
  return array;
}

G_END_DECLS
