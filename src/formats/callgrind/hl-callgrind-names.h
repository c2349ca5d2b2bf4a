/* Callgrind's compression of names: "(1) main" defines a number, and a later "(1)" refers to it. */

#pragma once

#include "base/hl-id-table.h"
#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 number;
  const char *text; /* the builder's */
  HlId id;          /* of the file, the module, or the function that last had this name */
} HlCallgrindName;

/* One table of "(number) name" definitions. All zeros is empty. */
typedef struct
{
  HlCallgrindName *rows;
  guint n_rows;
  HlIdTable index;
} HlCallgrindNames;

typedef enum
{
  HL_NAME_WHOLE,
  HL_NAME_WITHOUT_CONTEXT, /* drops Callgrind's "'2" and "'caller'main" */
} HlCallgrindNameStyle;

/* Reads "(1) name", "(1)" or "name". Returns NULL for a number that was never defined. The result
 * is valid until the next call, and its id is HL_NONE at first. */
HlCallgrindName *hl_callgrind_names_read (HlCallgrindNames *self,
                                          HlBuilder *builder,
                                          const char *text,
                                          const char *end,
                                          HlCallgrindNameStyle style);
void hl_callgrind_names_clear (HlCallgrindNames *self);

G_END_DECLS
