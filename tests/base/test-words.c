/* Splitting what is typed into a field, and joining a command's words for one. */

#include "base/hl-words.h"
#include "support/hl-test.h"

static void
test_home (void)
{
  g_autofree char *path = g_strconcat (g_get_home_dir (), "/a b", NULL);
  g_autofree char *option = g_strconcat ("--in=", path, NULL);
  g_auto (GStrv) words =
      hl_words_split ("~/'a b' --in=~/a\\ b '~/' \"x\\\" ~/\" \\~/ a\\ ~/ a~/ ~ ~root/");
  const char *wanted[] = { path, option, "~/", "x\" ~/", "~/", "a ~/", "a~/", "~", "~root/", NULL };

  g_assert_cmpstrv (words, wanted);
}

static void
test_joined_words_split_again (void)
{
  static const char bytes[] = "~~//= '\"\\\n#a\xe9";
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < 2000; round++)
    {
      char first[6] = "", second[6] = "";
      const char *words[] = { first, second, NULL };
      g_autofree char *line = NULL;
      g_auto (GStrv) split = NULL;

      for (guint i = 0; i < sizeof first - 1; i++)
        {
          first[i] = bytes[g_rand_int_range (random, 0, sizeof bytes)];
          second[i] = bytes[g_rand_int_range (random, 0, sizeof bytes)];
        }
      line = hl_words_join (words);
      split = hl_words_split (line);
      g_assert_cmpstrv (split, words);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/words/home", test_home);
  g_test_add_func ("/words/joined-words-split-again", test_joined_words_split_again);
  return g_test_run ();
}
