/* Messages quote names from profiles, which may hold anything, so every one is defused. */

#include "cli/hl-cli-messages.h"

#include <glib/gi18n.h>
#include <stdio.h>

char *
hl_defuse_text (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *out = g_string_new (NULL);

  for (const char *p = valid; *p; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      g_string_append_unichar (out, g_unichar_iscntrl (c) && c != '\t' ? 0xfffd : c);
    }
  return g_string_free (out, FALSE);
}

G_GNUC_PRINTF (1, 0)
static void
write_message (const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  g_autofree char *safe = hl_defuse_text (text);

  fprintf (stderr, "hotline-cli: %s\n", safe);
}

void
hl_cli_tell (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  write_message (format, arguments);
  va_end (arguments);
}

HlExitStatus
hl_cli_complain (HlExitStatus status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  write_message (format, arguments);
  va_end (arguments);
  return status;
}

void
hl_cli_tell_notes (const HlProfile *profile)
{
  g_return_if_fail (profile != NULL);

  for (const HlNote *note = profile->notes; note < profile->notes + profile->n_notes; note++)
    hl_cli_tell ("%s%s", note->kind == HL_NOTE_PARTIAL ? _ ("partial profile: ") : "", note->text);
}
