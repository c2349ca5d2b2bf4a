/* The answer is one GVariant. It comes from another machine, so no value in it is taken on trust.
 */

#include "run/remote/hl-remote-answer.h"

#include "model/record/hl-record-variant.h"

#define ANSWER_NAME "answer"

/* Text, remedy, path, line, quote, and the key and value of its rule. An empty text is NULL. */
#define PROBLEM_TYPE "(ayayayuayayay)"
#define PROBLEM_FORMAT "(^ay^ay^ayu^ay^ay^ay)"
/* The failure, if any; the problems; the status; and the switches. */
#define RESULT_TYPE "(a" PROBLEM_TYPE "a" PROBLEM_TYPE "xbbbbb)"
#define ANSWER_TYPE "(" RESULT_TYPE "ayaybaa{sv}bbuay)"
#define ANSWER_FORMAT "(@" RESULT_TYPE "^ay^ayb@aa{sv}bbu^ay)"

void
hl_remote_answer_clear (HlRemoteAnswer *self)
{
  hl_remote_roots_clear (&self->roots);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    g_clear_pointer (&self->facts[side], hl_run_facts_free);
  g_clear_pointer (&self->quote, g_free);
}

static const char *
or_empty (const char *text)
{
  return text ? text : "";
}

/* Takes `text`, and returns it as UTF-8, or NULL if it is empty. */
static char *
take_words (char *text)
{
  g_autofree char *owned = text;

  return *owned ? g_utf8_make_valid (owned, -1) : NULL;
}

static GVariant *
encode_problems (HlRunProblem *const *problems, guint n)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" PROBLEM_TYPE));

  for (guint i = 0; i < n; i++)
    g_variant_builder_add (&list, PROBLEM_FORMAT, problems[i]->text, or_empty (problems[i]->remedy),
                           or_empty (problems[i]->path), problems[i]->line,
                           or_empty (problems[i]->quote), or_empty (problems[i]->ignore_rule.key),
                           or_empty (problems[i]->ignore_rule.value));
  return g_variant_builder_end (&list);
}

static HlRunProblem *
decode_problem (GVariant *list, gsize index, const HlRemoteRoots *roots)
{
  static const char *const rule_keys[] = { "ignore", "ignore-files" };
  HlRunProblem *problem = g_new0 (HlRunProblem, 1);
  g_autofree char *text = NULL;
  g_autofree char *path = NULL;
  g_autofree char *key = NULL;
  g_autofree char *value = NULL;
  char *remedy, *quote;

  g_variant_get_child (list, index, PROBLEM_FORMAT, &text, &remedy, &path, &problem->line, &quote,
                       &key, &value);
  problem->text = g_utf8_make_valid (text, -1);
  problem->remedy = take_words (remedy);
  problem->quote = take_words (quote);
  if (*path)
    problem->path = hl_remote_move_path (path, roots->there, roots->here);
  for (guint i = 0; i < G_N_ELEMENTS (rule_keys); i++)
    if (g_str_equal (key, rule_keys[i]))
      problem->ignore_rule = (HlIgnoreRule){ .key = rule_keys[i], .value = g_strdup (value) };
  return problem;
}

static GVariant *
encode_result (const HlRunResult *result)
{
  return g_variant_new (
      "(**xbbbbb)", encode_problems (&result->failure, result->failure ? 1 : 0),
      encode_problems ((HlRunProblem **) result->problems->pdata, result->problems->len),
      result->status, result->was_interrupted, result->was_unlike, result->has_wrong_field,
      result->failed_builds[HL_BEFORE], result->failed_builds[HL_AFTER]);
}

static void
decode_result (GVariant *encoded, const HlRemoteRoots *roots, HlRunResult *result)
{
  g_autoptr (GVariant) failures = NULL;
  g_autoptr (GVariant) problems = NULL;

  g_variant_get (encoded, "(**xbbbbb)", &failures, &problems, &result->status,
                 &result->was_interrupted, &result->was_unlike, &result->has_wrong_field,
                 &result->failed_builds[HL_BEFORE], &result->failed_builds[HL_AFTER]);
  if (!result->failure && g_variant_n_children (failures) > 0)
    result->failure = decode_problem (failures, 0, roots);
  for (gsize i = 0; i < g_variant_n_children (problems); i++)
    g_ptr_array_add (result->problems, decode_problem (problems, i, roots));
}

static GVariant *
encode_sides (const HlRemoteAnswer *self)
{
  GVariantBuilder sides = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));

  for (HlSide side = HL_BEFORE; side <= HL_AFTER && self->facts[side]; side++)
    {
      g_autoptr (GVariant) facts = hl_run_facts_encode (self->facts[side]);

      g_variant_builder_add_value (&sides, facts);
    }
  return g_variant_builder_end (&sides);
}

gboolean
hl_remote_answer_write (const HlRemoteAnswer *self,
                        const HlRunResult *result,
                        const char *folder,
                        GError **error)
{
  g_autofree char *path = g_build_filename (folder, ANSWER_NAME, NULL);
  g_autoptr (GVariant) encoded = g_variant_ref_sink (g_variant_new (
      ANSWER_FORMAT, encode_result (result), or_empty (self->roots.here),
      or_empty (self->roots.there), self->has_version, encode_sides (self), self->has_profiles,
      self->is_sealed, self->n_executions, or_empty (self->quote)));

  return g_file_set_contents_full (path, g_variant_get_data (encoded),
                                   (gssize) g_variant_get_size (encoded),
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

gboolean
hl_remote_answer_exists (const char *folder)
{
  /* NFS may go on denying a file that another machine has made, until its folder is opened. */
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autofree char *path = g_build_filename (folder, ANSWER_NAME, NULL);

  return dir && g_file_test (path, G_FILE_TEST_EXISTS);
}

gboolean
hl_remote_answer_read (HlRemoteAnswer *self, HlRunResult *result, const char *folder)
{
  g_autofree char *path = g_build_filename (folder, ANSWER_NAME, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) encoded = NULL;
  g_autoptr (GVariant) encoded_result = NULL;
  g_autoptr (GVariant) sides = NULL;
  char *bytes, *quote;
  gsize length;

  if (!g_file_get_contents (path, &bytes, &length, &error))
    return hl_run_result_fail (result, NULL, "%s", error->message);
  encoded = g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE (ANSWER_TYPE), bytes, length, FALSE, g_free, bytes));
  g_variant_get (encoded, ANSWER_FORMAT, &encoded_result, &self->roots.here, &self->roots.there,
                 &self->has_version, &sides, &self->has_profiles, &self->is_sealed,
                 &self->n_executions, &quote);
  self->quote = take_words (quote);
  decode_result (encoded_result, &self->roots, result);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER && g_variant_n_children (sides) == 2; side++)
    {
      g_autoptr (GVariant) facts = g_variant_get_child_value (sides, side);

      self->facts[side] = hl_run_facts_decode (facts);
    }
  return TRUE;
}
