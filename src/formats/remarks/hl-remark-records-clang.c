/* Reads Clang's optimisation record, a series of YAML documents with one remark each:
 *
 *   --- !Passed
 *   Pass:      loop-vectorize
 *   DebugLoc:  { File: a.c, Line: 6, Column: 3 }
 *   Function:  scale
 *   Args:
 *     - String: 'vectorized loop (vectorization width: '
 *     - VectorizationFactor: '4'
 *   ...
 *
 * A record can be many megabytes, and few of its remarks are on loops. So the documents are told
 * apart by their markers, which YAML allows nowhere else, and only those from a loop pass go to
 * libyaml. That also keeps a damaged document from spoiling the ones after it.
 */

#include "formats/remarks/hl-remark-records.h"

#include <yaml.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)

/* Returns NULL unless `node` is a scalar. */
static char *
get_text (const yaml_node_t *node)
{
  return node && node->type == YAML_SCALAR_NODE ? (char *) node->data.scalar.value : NULL;
}

/* Returns the value of `key`, or the first value if `key` is NULL. Returns NULL if there is none,
 * or if `node` is no mapping. */
static const yaml_node_t *
find_value (yaml_document_t *document, const yaml_node_t *node, const char *key)
{
  if (!node || node->type != YAML_MAPPING_NODE)
    return NULL;
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++)
    if (!key || g_strcmp0 (get_text (yaml_document_get_node (document, pair->key)), key) == 0)
      return yaml_document_get_node (document, pair->value);
  return NULL;
}

/* The message comes in pieces, each under a key that says what the piece is. */
static char *
join_arguments (yaml_document_t *document, const yaml_node_t *arguments)
{
  GString *message = g_string_new (NULL);

  if (arguments && arguments->type == YAML_SEQUENCE_NODE)
    for (const yaml_node_item_t *item = arguments->data.sequence.items.start;
         item < arguments->data.sequence.items.top; item++)
      {
        const yaml_node_t *argument = yaml_document_get_node (document, *item);
        const char *piece = get_text (find_value (document, argument, NULL));

        if (piece)
          g_string_append (message, piece);
      }
  return g_string_free (message, FALSE);
}

static void
add_remark (yaml_document_t *document, GPtrArray *remarks)
{
  const yaml_node_t *root = yaml_document_get_root_node (document);
  const yaml_node_t *place = find_value (document, root, "DebugLoc");
  const char *pass = get_text (find_value (document, root, "Pass"));
  const char *line = get_text (find_value (document, place, "Line"));
  g_autofree char *message = join_arguments (document, find_value (document, root, "Args"));
  HlRemark remark = {
    .symbol = get_text (find_value (document, root, "Function")),
    .file = get_text (find_value (document, place, "File")),
    .kind = HL_REMARK_NOTE,
    .text = message,
  };

  if (!pass || !line || !remark.symbol || !remark.file)
    return;
  remark.line = g_ascii_strtoull (line, NULL, 10);
  if (g_str_equal (root->tag, "!Passed"))
    remark.kind = HL_REMARK_DONE;
  else if (!g_str_has_prefix (pass, "loop-"))
    return;
  else if (g_str_equal (pass, "loop-vectorize") && !strstr (message, "interleaving"))
    remark.kind = HL_REMARK_NOT_VECTORIZED;
  hl_remarks_add (remarks, &remark);
}

static void
parse_document (const GString *text, GPtrArray *remarks)
{
  g_auto (yaml_parser_t) parser = { 0 };
  yaml_document_t document;

  if (!yaml_parser_initialize (&parser))
    return;
  yaml_parser_set_input_string (&parser, (const guchar *) text->str, text->len);
  if (!yaml_parser_load (&parser, &document))
    return;
  add_remark (&document, remarks);
  yaml_document_delete (&document);
}

/* Whether the line names a pass that works on no loops. The SLP vectoriser counts as one that does,
 * since it vectorises their bodies. */
static gboolean
names_other_pass (const char *line)
{
  const char *pass;

  if (!g_str_has_prefix (line, "Pass:"))
    return FALSE;
  pass = line + strlen ("Pass:");
  pass += strspn (pass, " '\"");
  return !g_str_has_prefix (pass, "loop-") && !g_str_has_prefix (pass, "slp-vectorizer");
}

void
hl_read_clang_remarks (HlInput *input, GPtrArray *remarks)
{
  g_autoptr (GString) document = g_string_new (NULL);
  gboolean is_collecting = FALSE;
  const char *line;
  gsize length;

  g_return_if_fail (input != NULL);
  g_return_if_fail (remarks != NULL);

  while ((line = hl_input_read_line (input, &length)))
    {
      if (g_str_has_prefix (line, "--- "))
        {
          g_string_truncate (document, 0);
          is_collecting = TRUE;
        }
      if (!is_collecting)
        continue;
      g_string_append_len (document, line, (gssize) length);
      g_string_append_c (document, '\n');

      /* A document without its end marker was cut short, and may lack part of its message. */
      if (g_str_equal (line, "..."))
        {
          parse_document (document, remarks);
          is_collecting = FALSE;
        }
      else if (names_other_pass (line))
        is_collecting = FALSE;
    }
}
