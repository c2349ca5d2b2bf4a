/* Checks the reader of Python's memory on a made-up interpreter, whole and damaged. */

#include "support/hl-test-python.h"

#include "sampler/python/hl-python-methods.h"
#include "support/hl-test.h"

static void
test_versions (void)
{
  g_autofree HlTestPython *python = g_new (HlTestPython, 1);

  for (guint minor = HL_OLDEST_PYTHON; minor <= HL_NEWEST_PYTHON; minor++)
    {
      g_autofree char *stack = NULL;

      hl_test_python_init (python, minor);
      stack = hl_test_python_read (python);
      g_assert_cmpstr (stack, ==, "inner a.py:12;native;<module a> a.py:3");
    }
}

static void
test_unknown_versions (void)
{
  guint64 table[HL_PYTHON_TABLE_BYTES / sizeof (guint64)] = { 0, 0x030e01f0 };
  HlPythonLayout layout;

  memcpy (table, "xdebugpy", sizeof table[0]);
  g_assert_true (hl_python_layout_init (&layout, 0x030e01f0, (const guint8 *) table));
  g_assert_false (hl_python_layout_init (&layout, 0x030d01f0, (const guint8 *) table));
  g_assert_false (hl_python_layout_init (&layout, 0x030e01f0, NULL));
  g_assert_false (hl_python_layout_init (&layout, 0x030812f0, NULL));
  g_assert_false (hl_python_layout_init (&layout, 0x030c00b1, NULL));
  table[1] = 0x030000f0 | (HL_NEWEST_PYTHON + 1) << 16;
  g_assert_false (hl_python_layout_init (&layout, table[1], (const guint8 *) table));
}

/* Most changes are to words that are in use, and make them point to other objects, so that lists
 * turn into loops. */
static void
damage (HlTestPython *python)
{
  guint64 *words = (guint64 *) python->bytes;
  guint n_words = sizeof python->bytes / sizeof *words;
  guint at = g_test_rand_int_range (0, (gint32) n_words);
  guint slot = g_test_rand_int_range (0, HL_TEST_PYTHON_BYTES / HL_TEST_PYTHON_SLOT_BYTES);

  while (words[at] == 0 && g_test_rand_int_range (0, 1000) > 0)
    at = (at + 1) % n_words;
  words[at] = g_test_rand_bit () ? HL_TEST_PYTHON_BASE + (guint64) slot * HL_TEST_PYTHON_SLOT_BYTES
                                 : (guint64) g_test_rand_int () << g_test_rand_int_range (0, 40);
}

static void
test_damage (void)
{
  g_autofree HlTestPython *python = g_new (HlTestPython, 1);
  guint n_changed = 0;

  for (guint trial = 0; trial < 1000; trial++)
    {
      g_autofree char *stack = NULL;

      hl_test_python_init (python, g_test_rand_int_range (HL_OLDEST_PYTHON, HL_NEWEST_PYTHON + 1));
      for (int n = g_test_rand_int_range (1, 4); n > 0; n--)
        damage (python);
      stack = hl_test_python_read (python);
      g_assert_true (g_utf8_validate (stack, -1, NULL));
      n_changed += !g_str_equal (stack, "inner a.py:12;native;<module a> a.py:3");
    }
  g_assert_cmpuint (n_changed, >, 500);
}

static gsize
copy_nothing (gpointer data, guint64 address, gpointer buffer, gsize size)
{
  return 0;
}

/* An empty list would be kept, and leave the built-in functions of all later processes unnamed. */
static void
test_methods_of_ended_process (void)
{
  g_autoptr (HlBinary) binary = hl_binary_open ("/proc/self/exe", NULL, NULL);

  g_assert_nonnull (binary);
  g_assert_null (hl_python_methods_find (binary, 0, copy_nothing, NULL));
}

static void
test_module_names (void)
{
  static const char *const cases[][2] = {
    { "/home/a/main.py", "<module main>" },
    { "/home/a/tool/__main__.py", "<module tool>" },
    { "bin/tool", "<module tool>" },
    { "/v/lib/python3.12/site-packages/numpy/linalg/__init__.py", "<module numpy.linalg>" },
    { "/usr/lib/python3/dist-packages/six.py", "<module six>" },
    { "/usr/lib64/python3.13t/json/decoder.py", "<module json.decoder>" },
    { "<frozen os.path>", "<module os.path>" },
    { "<string>", "<module>" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = hl_python_name_module (cases[i][0]);

      g_assert_cmpstr (name, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/python-memory/versions", test_versions);
  g_test_add_func ("/python-memory/unknown-versions", test_unknown_versions);
  g_test_add_func ("/python-memory/damage", test_damage);
  g_test_add_func ("/python-memory/methods-of-ended-process", test_methods_of_ended_process);
  g_test_add_func ("/python-memory/module-names", test_module_names);
  return g_test_run ();
}
