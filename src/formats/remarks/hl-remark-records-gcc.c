/* Reads GCC's optimisation record. Its JSON is [metadata, passes, records], and records nest. It is
 * a log of all that the vectoriser tried, from which only the outcomes are taken. */

#include "formats/remarks/hl-remark-records.h"

#include "formats/io/hl-json.h"

#define MAX_DEPTH 16

enum
{
  PART = HL_JSON_TOP + 1,
  RECORD,
  CHILDREN,
  KIND,
  PASS,
  FUNCTION,
  LOCATION,
  FILE_NAME,
  LINE,
  MESSAGE,
  WORDS,
};

static const HlJsonRoute routes[] = {
  { .from = HL_JSON_TOP, .key = NULL, .to = PART },
  { .from = PART, .key = NULL, .to = RECORD },
  { .from = RECORD, .key = "children", .to = CHILDREN },
  { .from = CHILDREN, .key = NULL, .to = RECORD },
  { .from = RECORD, .key = "kind", .to = KIND },
  { .from = RECORD, .key = "pass", .to = PASS },
  { .from = RECORD, .key = "function", .to = FUNCTION },
  { .from = RECORD, .key = "location", .to = LOCATION },
  { .from = LOCATION, .key = "file", .to = FILE_NAME },
  { .from = LOCATION, .key = "line", .to = LINE },
  { .from = RECORD, .key = "message", .to = MESSAGE },
  { .from = MESSAGE, .key = NULL, .to = WORDS },
  { .from = WORDS, .key = "expr", .to = WORDS },
  { .from = WORDS, .key = "stmt", .to = WORDS },
  { .from = WORDS, .key = "symtab_node", .to = WORDS },
};

typedef struct
{
  GString *texts[WORDS + 1]; /* by place */
} Record;

typedef struct
{
  GPtrArray *remarks;
  Record records[MAX_DEPTH];
  guint depth;
  /* Why the first attempt at the current loop failed. GCC goes on to ever narrower vectors, and
   * itself reports why the last failed, which is mostly that there are no such vectors. */
  GString *reason;
  GString *reason_pass;
} Reader;

static void
add_remark (Reader *self, const Record *record, HlRemarkKind kind, char *text)
{
  guint32 line = g_ascii_strtoull (record->texts[LINE]->str, NULL, 10);

  if (line > 0 && record->texts[FUNCTION]->len > 0)
    hl_remarks_add (self->remarks, &(HlRemark){ .symbol = record->texts[FUNCTION]->str,
                                                .file = record->texts[FILE_NAME]->str,
                                                .line = line,
                                                .kind = kind,
                                                .text = text });
}

static void
add_failure (Reader *self, const Record *record)
{
  const char *text = record->texts[WORDS]->str;

  if (!g_string_equal (self->reason_pass, record->texts[PASS]))
    g_string_truncate (self->reason, 0);
  g_string_assign (self->reason_pass, record->texts[PASS]->str);
  if (g_str_has_prefix (text, "couldn't vectorize loop"))
    {
      if (!g_str_has_prefix (self->reason->str, "not vectorized"))
        g_string_prepend (self->reason, self->reason->len ? "not vectorized: " : "not vectorized");
      add_remark (self, record, HL_REMARK_NOT_VECTORIZED, self->reason->str);
      g_string_truncate (self->reason, 0);
    }
  /* In deeply nested records, much that GCC calls a failure does not stop the vectoriser. */
  else if (self->reason->len == 0
           && (self->depth <= 2 || g_str_has_prefix (text, "not vectorized")))
    g_string_assign (self->reason, text);
}

static void
end_record (Reader *self, const Record *record)
{
  const char *kind = record->texts[KIND]->str;
  char *text = record->texts[WORDS]->str;
  char *aside = strstr (text, " (header execution count");

  if (aside)
    *aside = '\0';
  if (g_str_equal (kind, "failure"))
    add_failure (self, record);
  else if (g_str_has_prefix (text, "Profitability threshold is"))
    add_remark (self, record, HL_REMARK_NOTE, text);
  else if (g_str_has_prefix (text, "vectorized ") || strstr (text, "Analyzing loop at"))
    g_string_truncate (self->reason, 0);
  else if (g_str_equal (kind, "success")
           && (strstr (text, "loop") || strstr (text, "Loop") || strstr (text, "unroll"))
           && !strstr (text, "Inlin") && !strstr (text, "non-loop"))
    {
      add_remark (self, record, HL_REMARK_DONE, text);
      g_string_truncate (self->reason, 0);
    }
}

static const char *
visit (const HlJsonValue *value, gpointer data)
{
  Reader *self = data;
  Record *record;

  if (value->place == RECORD && (value->kind == HL_JSON_OBJECT || value->kind == HL_JSON_ARRAY))
    self->depth++;
  record = self->depth > 0 && self->depth <= MAX_DEPTH ? &self->records[self->depth - 1] : NULL;
  if (value->place == RECORD && value->kind == HL_JSON_END)
    {
      if (record)
        end_record (self, record);
      for (guint place = 0; record && place <= WORDS; place++)
        g_string_truncate (record->texts[place], 0);
      self->depth--;
    }
  else if (record && value->length > 0)
    g_string_append_len (record->texts[value->place], value->text, value->length);
  return NULL;
}

void
hl_read_gcc_remarks (HlInput *input, GPtrArray *remarks)
{
  g_autoptr (GString) reason = g_string_new (NULL);
  g_autoptr (GString) reason_pass = g_string_new (NULL);
  Reader reader = { .remarks = remarks, .reason = reason, .reason_pass = reason_pass };

  g_return_if_fail (input != NULL);
  g_return_if_fail (remarks != NULL);

  for (guint depth = 0; depth < MAX_DEPTH; depth++)
    for (guint place = 0; place <= WORDS; place++)
      reader.records[depth].texts[place] = g_string_new (NULL);
  hl_json_read (input, routes, G_N_ELEMENTS (routes), visit, &reader, NULL, NULL);
  for (guint depth = 0; depth < MAX_DEPTH; depth++)
    for (guint place = 0; place <= WORDS; place++)
      g_string_free (reader.records[depth].texts[place], TRUE);
}
