#include "support/hl-test.h"

#include "formats/io/hl-json.h"

#define MANY_BLOCKS (2 << 20)

enum
{
  NODE = HL_JSON_TOP,
  CHILDREN,
  ID,
};

static const HlJsonRoute routes[] = {
  { NODE, "id", ID },
  { NODE, "children", CHILDREN },
  { CHILDREN, NULL, NODE },
  { NODE, NULL, NODE },
};

static const char *
visit (const HlJsonValue *value, gpointer seen)
{
  if (value->place == ID)
    g_string_append_len (seen, value->text, value->length);
  else if (value->place == NODE)
    g_string_append_printf (seen, value->kind == HL_JSON_END ? ")" : "(%u:", value->index);
  return hl_json_is_string (value, "bad") ? "It is bad" : NULL;
}

static void
test_reading (void)
{
  static const struct
  {
    const char *text, *seen, *error;
    gsize byte;
    HlJsonFailure failure;
  } cases[] = {
    { "{\"x\": {\"id\": [1]}, \"children\": [{\"id\": 2}, {\"id\": \"\\u00e9\"}], \"id\": 3} {}",
      "(0:(0:2)(1:é)3)(1:)" },
    { "[{\"id\": 1},\n", "(0:(0:1)", "The JSON is cut short", 12, { TRUE, 1 } },
    { "[{\"id\": 1},]\n", "(0:(0:1)", "This is not valid JSON", 11, { TRUE, 1 } },
    { "[{\"x\": [\"a", "(0:(0:", "The JSON is cut short", 10, { TRUE, 3 } },
    { "[{} {}]", "(0:(0:)", "This is not valid JSON", 4, { FALSE, 1 } },
    { "{\"id\": \"bad\"}", "(0:bad", "It is bad", 11 },
  };

  /* After some blocks of blanks, so that a block ends at each byte in turn. */
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    for (gsize cut = 0; cut <= strlen (cases[i].text) + 1; cut++)
      {
        gsize n_blanks = cut == 0 ? 0 : MANY_BLOCKS + 1 - cut;
        g_autofree char *blanks = g_strnfill (n_blanks, ' ');
        g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (
            g_strconcat (blanks, cases[i].text, NULL), -1, g_free);
        g_autoptr (HlInput) input = hl_input_new (stream, NULL, NULL, NULL);
        g_autoptr (GString) seen = g_string_new (NULL);
        g_autofree char *wanted =
            cases[i].error
                ? g_strdup_printf ("Byte %zu: %s", n_blanks + cases[i].byte, cases[i].error)
                : NULL;
        g_autoptr (GError) error = NULL;
        HlJsonFailure failure = { 0 };

        hl_json_read (input, routes, G_N_ELEMENTS (routes), visit, seen, &failure, &error);
        g_assert_cmpstr (seen->str, ==, cases[i].seen);
        g_assert_cmpstr (error ? error->message : NULL, ==, wanted);
        g_assert_cmpint (failure.is_at_end, ==, cases[i].failure.is_at_end);
        g_assert_cmpint (failure.depth, ==, cases[i].failure.depth);
      }
}

static void
test_numbers (void)
{
  static const struct
  {
    const char *text;
    guint decimals;
    gint64 number;
  } cases[] = {
    { "12", 3, 12000 },
    { "-1.2345", 3, -1235 },
    { "1700000000123456.789", 3, 1700000000123456789 },
    { "9223372036854775807", 0, G_MAXINT64 },
    { "1.5e-3", 6, 1500 },
    { "2E2", 0, 200 },
    { "9223372036854775808", 0, HL_UNKNOWN },
    { "1e99", 0, HL_UNKNOWN },
    { "", 0, HL_UNKNOWN },
    { "1x", 0, HL_UNKNOWN },
    { "nan", 0, HL_UNKNOWN },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      HlJsonValue value = { .text = cases[i].text, .length = strlen (cases[i].text) };
      gint64 number;

      if (!hl_json_get_fixed (&value, cases[i].decimals, &number))
        number = HL_UNKNOWN;
      g_assert_cmpint (number, ==, cases[i].number);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/json/reading", test_reading);
  g_test_add_func ("/json/numbers", test_numbers);
  return g_test_run ();
}
