/* Refuses the files of MATLAB and Octave that no plugin has taken, and says what to do. It comes
 * after the plugins in the table of formats. src/plugins/mat has the reader. */

#include <glib/gi18n.h>

#include "formats/hl-format.h"

#define SAVE_AGAIN "p = profile('info'); save -v7 profile.mat p"

static gboolean
is_mat_file (const char *prefix)
{
  return g_str_has_prefix (prefix, "MATLAB 5.0 MAT-file")
         || g_str_has_prefix (prefix, "MATLAB 7.3 MAT-file");
}

static gboolean
is_octave_text (const char *prefix)
{
  return g_str_has_prefix (prefix, "# Created by Octave ");
}

static gboolean
is_octave_binary (const char *prefix, gsize length)
{
  /* In HDF5, the same heading is a comment. */
  return g_str_has_prefix (prefix, "Octave-1-")
         || (g_str_has_prefix (prefix, "\211HDF")
             && (memmem (prefix, length, "Created by Octave", strlen ("Created by Octave"))
                 || memmem (prefix, length, "OCTAVE_NEW_FORMAT", strlen ("OCTAVE_NEW_FORMAT"))));
}

static HlScore
score (const char *prefix, gsize length)
{
  return is_mat_file (prefix) || is_octave_text (prefix) || is_octave_binary (prefix, length)
             ? HL_SCORE_CERTAIN
             : HL_SCORE_NO;
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  gsize length;
  const char *prefix = hl_input_peek (context->input, HL_FORMAT_PREFIX_BYTES, &length);

  if (is_mat_file (prefix))
    g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                 _ ("It is a MAT-file, and the plugin that reads those is not installed. Build "
                    "Hotline where libmatio is, which Debian calls libmatio-dev"));
  else
    g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                 is_octave_text (prefix)
                     /* Translators: %s is a command */
                     ? _ ("It is in Octave’s own text format. Save the profile as a MAT-file: %s")
                     /* Translators: %s is a command */
                     : _ ("It is in a binary format of Octave’s own. Save the profile as a "
                          "MAT-file: %s"),
                 SAVE_AGAIN);
  return FALSE;
}

const HlFormat hl_mat_advice_format = {
  .name = "mat",
  .score = score,
  .load = load,
};
