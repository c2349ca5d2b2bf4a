/* The record of a run and its form on disk: nothing is lost on the way there and back. */

#include "support/hl-test.h"

#include "base/hl-error.h"
#include "model/record/hl-record-variant.h"

/* Every key of docs/run-files.md, and one that a later release might add. */
#define EXECUTION(wall)                                                                            \
  "{'wall': <int64 " #wall ">, 'user': <int64 2>, 'system': <int64 3>, 'peak': <int64 4>,"         \
  " 'status': <int64 -9>, 'cost': <int64 6>, 'overhead': <int64 7>, 'queued': <int64 8>,"          \
  " 'others': <int64 -1>, 'cores': <int64 2>, 'digest': <'ab'>}"
#define EXECUTIONS "<[" EXECUTION (30) ", " EXECUTION (10) ", " EXECUTION (20) "]>"

static const char all_facts[] =
    "{'id': <'b'>, 'baseline': <'a'>, 'name': <'n'>, 'written-by': <'w'>, 'revision': <'r'>,"
    " 'compiler-flags': <'-O2'>, 'started': <int64 5>, 'redacted': <true>, 'metric': <'wall'>,"
    " 'repeats': " EXECUTIONS ", 'turns': " EXECUTIONS ", 'baseline-turns': " EXECUTIONS ","
    " 'baseline-repeats': " EXECUTIONS ", 'written': <[(b'out.csv', 'cd')]>,"
    " 'written-in-part': <true>, 'output-has-errors': <true>, 'varying': <[b'', b'log']>,"
    " 'unlike-wall': <int64 9>, 'unlike-status': <int64 1>, 'ignore': <b'^time'>,"
    " 'ignore-files': <b'*.log'>, 'test-status': <int64 0>, 'interruption': <'Stopped.'>,"
    " 'changed': <[b'a.c']>, 'made-by-proof': <true>, 'proof': <int64 2>, 'proof-warmed': <true>,"
    " 'proof-doubt': <'failed'>, 'proof-varying-lines': <b'^seed'>,"
    " 'proof-reason': <'Why.'>, 'proof-same-result': <true>, 'proof-varying': <[b'']>,"
    " 'proof-differing': <[b'out']>, 'proof-left-behind': <[b'cache']>,"
    " 'problems': <[('p', @ms 'r'), ('q', nothing)]>, 'from-the-future': <(1, 'x')>}";

static const char all_data[] =
    "{'profiles': <[{'format': <'a'>}]>, 'baseline-profiles': <[{'format': <'b'>}]>,"
    " 'sources': <[('a.c', true, b'int a;')]>, 'private-sources': <['.b.c']>,"
    " 'private-values': <[b'secret']>, 'code': <@a(sutay) [('m', 62, 16, [0xc3])]>,"
    " 'code-notes': <@a(stsasa(tua(uuu))) [('m', 16, 'f', ['f', 'a.c'], [(16, 0, [(1, 2, 3)])])]>,"
    " 'remarks': <@a(sssuus) [('m', 'f', 'a.c', 3, 1, 'no')]>, 'from-the-future': <[1.5]>}";

static GVariant *
parse (const char *text)
{
  g_autoptr (GError) error = NULL;
  GVariant *dictionary = g_variant_parse (G_VARIANT_TYPE_VARDICT, text, NULL, NULL, &error);

  g_assert_no_error (error);
  return dictionary;
}

static void
assert_same_keys (GVariant *found, GVariant *wanted)
{
  GVariantIter iter;
  const char *key;
  GVariant *value;

  g_assert_cmpuint (g_variant_n_children (found), ==, g_variant_n_children (wanted));
  g_variant_iter_init (&iter, wanted);
  while (g_variant_iter_loop (&iter, "{&sv}", &key, &value))
    {
      g_autoptr (GVariant) own = g_variant_lookup_value (found, key, NULL);

      g_assert_nonnull (own);
      if (!g_variant_is_of_type (value, G_VARIANT_TYPE ("aa{sv}")))
        {
          g_assert_cmpvariant (own, value);
          continue;
        }
      g_assert_cmpuint (g_variant_n_children (own), ==, g_variant_n_children (value));
      for (gsize i = 0; i < g_variant_n_children (value); i++)
        {
          g_autoptr (GVariant) own_item = g_variant_get_child_value (own, i);
          g_autoptr (GVariant) item = g_variant_get_child_value (value, i);

          assert_same_keys (own_item, item);
        }
    }
}

static void
test_every_key_returns (void)
{
  g_autoptr (GVariant) facts = parse (all_facts);
  g_autoptr (GVariant) data = parse (all_data);
  g_autoptr (HlRecord) record = hl_record_decode (facts, data, NULL);
  g_autoptr (HlRecord) copy = hl_record_copy (record);
  g_autoptr (GVariant) new_facts = hl_run_facts_encode (copy->facts);
  g_autoptr (GVariant) new_data = hl_record_encode_data (copy);
  g_autoptr (HlRunConfig) rules = hl_run_facts_dup_rules (copy->facts);

  assert_same_keys (new_facts, facts);
  assert_same_keys (new_data, data);
  /* No known key came through merely as an unknown one. */
  g_assert_cmpuint (g_variant_n_children (record->facts->unknown_keys), ==, 1);
  g_assert_cmpuint (g_variant_n_children (record->unknown_keys), ==, 1);
  g_assert_cmpint (hl_run_facts_get_typical (copy->facts)->wall_ns, ==, 20);
  g_assert_cmpstr (rules->ignore_files, ==, "*.log");
  g_assert_true (hl_record_find_source (copy, "a.c")->is_newer);
}

static void
test_random_configurations_return (void)
{
  for (guint round = 0; round < 50; round++)
    {
      g_autoptr (HlRunFacts) facts = hl_run_facts_new ();
      g_autoptr (HlRunFacts) copy = NULL;

      facts->has_config = TRUE;
      for (const HlConfigField *field = hl_config_fields; field->key; field++)
        {
          char value[8] = { 0 };

          for (int i = g_test_rand_int_range (0, sizeof value); i-- > 0;)
            value[i] = (char) g_test_rand_int_range (1, 256);
          hl_run_config_set (facts->config, field->key, value);
        }
      copy = hl_run_facts_copy (facts);
      g_assert_cmpstr (copy->config->build, ==, facts->config->build);
      g_assert_true (hl_run_config_agrees (copy->config, facts->config, 0));

      hl_run_config_set (copy->config, "flags", "-O3 -march=native");
      g_assert_false (hl_run_config_agrees (copy->config, facts->config, 0));
      g_assert_true (
          hl_run_config_agrees (copy->config, facts->config, HL_FIELD_DEFINES_MEASUREMENT));
    }
}

static void
test_mistyped_keys_are_unknown (void)
{
  g_autoptr (GVariant) facts =
      parse ("{'id': <1>, 'started': <'x'>, 'repeats': <[1]>, 'name': <''>}");
  g_autoptr (GVariant) data = parse ("{'sources': <'x'>, 'code': <@a(sutay) [('m', 1, 1, [])]>}");
  g_autoptr (HlRecord) record = hl_record_decode (facts, data, NULL);

  g_assert_null (record->facts->id);
  g_assert_null (record->facts->name);
  g_assert_cmpint (record->facts->started_us, ==, HL_UNKNOWN);
  g_assert_null (hl_run_facts_get_typical (record->facts));
  g_assert_cmpuint (record->sources->len, ==, 0);
  g_assert_null (((HlStoredCode *) record->code->pdata[0])->notes);
}

static void
test_endless_list_is_refused (void)
{
  g_autoptr (GVariant) facts = parse ("{}");
  g_autoptr (GVariant) name = g_variant_ref_sink (g_variant_new_string (""));
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GVariant) data = NULL;
  g_autoptr (GError) error = NULL;

  while (names->len <= 1000000)
    g_ptr_array_add (names, name);
  data = g_variant_ref_sink (
      g_variant_new_parsed ("{'private-sources': <%*>}",
                            g_variant_new_array (NULL, (GVariant **) names->pdata, names->len)));
  g_assert_null (hl_record_decode (facts, data, &error));
  g_assert_error (error, HL_ERROR, HL_ERROR_LIMIT);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/record/every-key-returns", test_every_key_returns);
  g_test_add_func ("/record/random-configurations-return", test_random_configurations_return);
  g_test_add_func ("/record/mistyped-keys-are-unknown", test_mistyped_keys_are_unknown);
  g_test_add_func ("/record/endless-list-is-refused", test_endless_list_is_refused);
  return g_test_run ();
}
