/* What a tab shows in place of its views until it has a profile: an icon, a title, a sentence, and
 * perhaps a button. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

typedef struct
{
  /* Each text may be NULL, and is plain text. */
  const char *icon_name;
  const char *title;
  const char *text;
  gboolean offers_executable; /* a button for page.choose-executable */
  gboolean offers_retry;      /* a button for page.reload */
  gboolean offers_stop;       /* a button for page.stop-proof */
} HlPlaceholderContent;

#define HL_TYPE_PLACEHOLDER (hl_placeholder_get_type ())
G_DECLARE_FINAL_TYPE (HlPlaceholder, hl_placeholder, HL, PLACEHOLDER, AdwBin)

void hl_placeholder_show (HlPlaceholder *self, const HlPlaceholderContent *content);

G_END_DECLS
