/* Clang's record is a series of YAML documents, in a layout so fixed that lines suffice. */

#include "formats/remarks/hl-remark-records.h"

typedef struct
{
  GString *tag, *pass, *function, *place, *text;
} Document;

/* Appends the scalar at the start of `text`. Unless it is quoted, one of `ends` ends it. */
static void
append_scalar (GString *out, const char *text, const char *ends)
{
  char quote;

  text += strspn (text, " ");
  if (*text != '\'' && *text != '"')
    {
      g_string_append_len (out, text, strcspn (text, ends));
      return;
    }
  for (quote = *text++; *text && (*text != quote || text[1] == '\''); text++)
    {
      text += *text == quote || (quote == '"' && *text == '\\' && text[1]);
      g_string_append_c (out, *text);
    }
}

static void
end_document (Document *document, GPtrArray *remarks)
{
  const char *pass = document->pass->str;
  const char *file_at = strstr (document->place->str, "File:");
  const char *line_at = g_strrstr (document->place->str, "Line:");
  g_autoptr (GString) file = g_string_new (NULL);
  HlRemark remark = { document->function->str, .text = document->text->str,
                      .kind = HL_REMARK_NOTE };

  if (!file_at || !line_at
      || !(g_str_has_prefix (pass, "loop-") || g_str_equal (pass, "slp-vectorizer")))
    return;
  if (g_str_equal (document->tag->str, "Passed"))
    remark.kind = HL_REMARK_DONE;
  else if (!g_str_has_prefix (pass, "loop-"))
    return;
  else if (g_str_equal (pass, "loop-vectorize") && !strstr (remark.text, "interleaving"))
    remark.kind = HL_REMARK_NOT_VECTORIZED;
  append_scalar (file, file_at + strlen ("File:"), ",}");
  remark.file = file->str;
  remark.line = g_ascii_strtoull (line_at + strlen ("Line:"), NULL, 10);
  hl_remarks_add (remarks, &remark);
}

void
hl_read_clang_remarks (HlInput *input, GPtrArray *remarks)
{
  g_autoptr (GString) tag = g_string_new (NULL);
  g_autoptr (GString) pass = g_string_new (NULL);
  g_autoptr (GString) function = g_string_new (NULL);
  g_autoptr (GString) place = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  Document document = { tag, pass, function, place, text };
  gsize length;

  for (const char *line; (line = hl_input_read_line (input, &length));)
    {
      const char *colon = strchr (line, ':');

      if (g_str_has_prefix (line, "--- !"))
        {
          g_string_assign (tag, line + strlen ("--- !"));
          g_string_truncate (pass, 0);
          g_string_truncate (function, 0);
          g_string_truncate (place, 0);
          g_string_truncate (text, 0);
        }
      else if (g_str_equal (line, "..."))
        end_document (&document, remarks);
      else if (g_str_has_prefix (line, "Pass:"))
        append_scalar (pass, line + strlen ("Pass:"), "");
      else if (g_str_has_prefix (line, "Function:"))
        append_scalar (function, line + strlen ("Function:"), "");
      /* A long place goes on over several lines. */
      else if (g_str_has_prefix (line, "DebugLoc:")
               || (place->len > 0 && !g_str_has_suffix (place->str, "}")))
        g_string_append (place, line);
      else if (colon && g_str_has_prefix (line, "  - "))
        append_scalar (text, colon + 1, "");
    }
}
