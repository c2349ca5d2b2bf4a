/* Up to 3.12, the offsets are those of the version's headers. Later runtimes start with a table of
 * their own offsets, so only where each is in that table must be known. */

#include "sampler/python/hl-python-layout.h"

#include <string.h>

#define FIRST_WITH_TABLE 13
#define FINAL_RELEASE 0xf
/* No struct is this large. */
#define MAX_OFFSET (1 << 24)

typedef struct
{
  char cookie[8];
  guint64 version;
  guint64 is_free_threaded;
} TableHeader;

static const HlPythonLayout layouts[] = {
#include "sampler/python/hl-python-offsets.inc"
};

G_STATIC_ASSERT (G_N_ELEMENTS (layouts) == HL_NEWEST_PYTHON - HL_OLDEST_PYTHON + 1);

static gboolean
read_table (HlPythonLayout *self, guint32 version, const guint8 *table)
{
  TableHeader header;

  memcpy (&header, table, sizeof header);
  if (memcmp (header.cookie, "xdebugpy", sizeof header.cookie) != 0 || header.version != version)
    return FALSE;
  self->is_free_threaded = header.is_free_threaded != 0;
  for (guint field = 0; field < HL_PY_N_FIELDS; field++)
    {
      guint64 offset = 0;

      if (self->at[field] != 0)
        memcpy (&offset, table + self->at[field], sizeof offset);
      if (offset > MAX_OFFSET)
        return FALSE;
      self->at[field] = offset;
    }
  return TRUE;
}

gboolean
hl_python_layout_init (HlPythonLayout *self, guint32 version, const guint8 *table)
{
  guint major = version >> 24, minor = version >> 16 & 0xff, level = version >> 4 & 0xf;

  g_return_val_if_fail (self != NULL, FALSE);

  if (major != 3 || minor < HL_OLDEST_PYTHON || minor > HL_NEWEST_PYTHON || level != FINAL_RELEASE)
    return FALSE;
  *self = layouts[minor - HL_OLDEST_PYTHON];
  return minor < FIRST_WITH_TABLE || (table && read_table (self, version, table));
}
