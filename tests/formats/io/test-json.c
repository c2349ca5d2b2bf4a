/* The streaming of JSON along routes, and the exact reading of its numbers. */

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
  { .from = NODE, .key = "id", .to = ID },
  { .from = NODE, .key = "children", .to = CHILDREN },
  { .from = CHILDREN, .key = NULL, .to = NODE },
  { .from = NODE, .key = NULL, .to = NODE },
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
    { .text = "{\"x\": {\"id\": [1]}, \"children\": [{\"id\": 2}, {\"id\": \"\\u00e9\"}], \"id\": "
              "3} {}",
      .seen = "(0:(0:2)(1:é)3)(1:)" },
    { .text = "[{\"id\": 1},\n",
      .seen = "(0:(0:1)",
      .error = "The JSON is cut short",
      .byte = 12,
      .failure = { .is_at_end = TRUE, .depth = 1 } },
    { .text = "[{\"id\": 1},]\n",
      .seen = "(0:(0:1)",
      .error = "This is not valid JSON",
      .byte = 11,
      .failure = { .is_at_end = TRUE, .depth = 1 } },
    { .text = "[{\"x\": [\"a",
      .seen = "(0:(0:",
      .error = "The JSON is cut short",
      .byte = 10,
      .failure = { .is_at_end = TRUE, .depth = 3 } },
    { .text = "[{} {}]",
      .seen = "(0:(0:)",
      .error = "This is not valid JSON",
      .byte = 4,
      .failure = { .is_at_end = FALSE, .depth = 1 } },
    { .text = "{\"id\": \"bad\"}", .seen = "(0:bad", .error = "It is bad", .byte = 11 },
  };

  /* Blanks come before each text, as many as make a block end at each of its bytes in turn. */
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
    { .text = "12", .decimals = 3, .number = 12000 },
    { .text = "-1.2345", .decimals = 3, .number = -1235 },
    { .text = "1700000000123456.789", .decimals = 3, .number = 1700000000123456789 },
    { .text = "9223372036854775807", .decimals = 0, .number = G_MAXINT64 },
    { .text = "1.5e-3", .decimals = 6, .number = 1500 },
    { .text = "2E2", .decimals = 0, .number = 200 },
    { .text = "9223372036854775808", .decimals = 0, .number = HL_UNKNOWN },
    { .text = "1e99", .decimals = 0, .number = HL_UNKNOWN },
    { .text = "", .decimals = 0, .number = HL_UNKNOWN },
    { .text = "1x", .decimals = 0, .number = HL_UNKNOWN },
    { .text = "nan", .decimals = 0, .number = HL_UNKNOWN },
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
