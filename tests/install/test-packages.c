/* build-aux/install-packages, with stand-ins for apt, dpkg and sudo. */

#include "support/hl-test.h"

/* The file "conflicts" has a line for each package that would remove another, and "broken" for each
 * that cannot be installed. What is installed and removed goes to "done". */
static const char apt_get[] =
    "#!/bin/sh\n"
    "[ \"$1\" = install ] || exit 0\n"
    "shift\n"
    "for word; do\n"
    "  ! grep -qxe \"$word\" broken || exit 100\n"
    "  awk -v word=\"$word\" '$1 == word { print \"Remv\", $2, \"[1]\" }' conflicts\n"
    "  case $word in -*) ;; *) echo \"Inst $word\" ;; esac\n"
    "done >plan\n"
    "case \" $* \" in\n"
    "  *' --simulate '*) cat plan ;;\n"
    "  *' --no-remove '*) ! grep -q Remv plan && cat plan >>done ;;\n"
    "  *) echo Unguarded | cat - plan >>done ;;\n"
    "esac\n";

typedef struct
{
  const char *name;
  const char *missing, *conflicts, *broken; /* the files that the stand-ins read */
  const char *said;                         /* the script's standard error */
  const char *done;                         /* what apt was made to do */
} Case;

static const Case cases[] = {
  { .name = "plain",
    .missing = "jq\nzstd\n",
    .conflicts = "",
    .broken = "",
    .said = "",
    .done = "Inst jq\nInst zstd\n" },
  { .name = "conflict",
    .missing = "bubblewrap\njq\nclang\n",
    .conflicts = "bubblewrap gcc-arm\nbubblewrap g++-arm\n",
    .broken = "",
    .said = "Leaving out bubblewrap, as installing it would remove: gcc-arm g++-arm\n",
    .done = "Inst clang\nInst jq\n" },
  { .name = "only-conflict",
    .missing = "lld\n",
    .conflicts = "lld mold\n",
    .broken = "",
    .said = "Leaving out lld, as installing it would remove: mold\n",
    .done = "" },
  { .name = "broken",
    .missing = "jq\nzstd\n",
    .conflicts = "",
    .broken = "jq\n",
    .said = "Leaving out jq, which apt cannot install.\n",
    .done = "Inst zstd\n" },
};

static void
test_case (gconstpointer data)
{
  const Case *wanted = data;
  g_autofree char *said = NULL;
  g_autofree char *done = NULL;

  g_free (hl_test_write_file ("missing", wanted->missing));
  g_free (hl_test_write_file ("conflicts", wanted->conflicts));
  g_free (hl_test_write_file ("broken", wanted->broken));
  g_free (hl_test_write_file ("done", ""));
  g_free (hl_test_write_file ("apt-get", apt_get));
  g_free (hl_test_write_file ("apt-cache", "#!/bin/sh\necho '  Candidate: 1'\n"));
  g_free (hl_test_write_file ("sudo", "#!/bin/sh\nexec \"$@\"\n"));
  g_free (hl_test_write_file ("dpkg-query", "#!/bin/sh\nfor name; do :; done\n"
                                            "grep -qxF \"$name\" missing || echo installed\n"));
  said = hl_test_run ("chmod +x apt-get apt-cache dpkg-query sudo && PATH=$PWD:$PATH "
                      "\"$PROGRAMS/../../build-aux/install-packages\" build test 2>&1 >/dev/null");
  done = hl_test_run ("cat done");
  g_assert_cmpstr (said, ==, wanted->said);
  g_assert_cmpstr (done, ==, wanted->done);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/packages/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  return g_test_run ();
}
