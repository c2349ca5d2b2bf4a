/* hotline-cli as a script sees it: its tables, exit statuses and handling of odd names and files.
 */

#include "support/hl-test.h"

#include "symbols/hl-source-finder.h"

static const char profile_text[] = "events: Ir\n"
                                   "fl=/elsewhere/src/a.c\nfn=main\n2 5\n"
                                   "cfn==work\ncalls=3 5\n3 60\n"
                                   "fn==work\n5 40\nfi=/elsewhere/include/b.h\n1 20\n";

static void
assert_output (const char *arguments, const char *wanted)
{
  g_autofree char *output = hl_test_run ("$HOTLINE_CLI %s 2>errors; echo status $?", arguments);

  g_assert_cmpstr (output, ==, wanted);
}

static void
test_tables (void)
{
  g_free (hl_test_write_file ("p", profile_text));
  assert_output ("report --format csv - <p",
                 "name,symbol,module,file,line,self,total,calls,estimated\n"
                 "'=work,'=work,,/elsewhere/src/a.c,5,60,60,3,false\n"
                 "main,main,,/elsewhere/src/a.c,2,5,65,,false\n"
                 "status 0\n");
  assert_output ("callers main --format csv p", "name,total,calls,estimated,relation\n"
                                                "'=work,60,3,false,callee\n"
                                                "status 0\n");
}

/* People grep the JSON, so each fact and each row has a line of its own. */
static void
test_json (void)
{
  g_free (hl_test_write_file ("p", "main;,: 2\nmain;say\"\\\t\033 1\n"));
  assert_output ("callers main --format json p",
                 "{\n"
                 "  \"function\": \"main\",\n"
                 "  \"callers\": [],\n"
                 "  \"callees\": [\n"
                 "    {\"name\": \",:\", \"total\": 2, \"calls\": null, \"estimated\": false, "
                 "\"relation\": \"callee\"},\n"
                 "    {\"name\": \"say\\\"\\\\\\t\\u001B\", \"total\": 1, \"calls\": null, "
                 "\"estimated\": false, \"relation\": \"callee\"}\n"
                 "  ]\n"
                 "}\n"
                 "status 0\n");
}

static void
test_annotate (void)
{
  g_free (hl_test_run ("mkdir src; printf 'one\\r\\ntwo\\r\\nthree\\r\\nfour\\r\\nfive' >src/a.c"));
  g_free (hl_test_write_file ("p", profile_text));
  assert_output ("annotate =work --format csv p", "self,total,line,text,file,estimated\n"
                                                  "40,40,5,five,/elsewhere/src/a.c,false\n"
                                                  "20,20,1,,/elsewhere/include/b.h,false\n"
                                                  "status 0\n");
  g_free (hl_test_run ("grep -q 'b.h is not here' errors && ! grep -q newer errors"));
  g_free (hl_test_run ("touch -d tomorrow src/a.c; $HOTLINE_CLI annotate main p >out 2>errors"
                       " && grep -q 'a.c is newer' errors && grep -q '92.3%%.* 3  three$' out"));
}

static void
test_exit_status (void)
{
  g_free (hl_test_write_file ("p", profile_text));
  assert_output ("report missing", "status 1\n");
  assert_output ("callers nobody p >/dev/null", "status 1\n");
  assert_output ("report p >/dev/full", "status 1\n");
  assert_output ("report", "status 2\n");
  assert_output ("report --metric Dr p", "status 2\n");
  assert_output ("report --format xml p", "status 2\n");
  assert_output ("rapport p", "status 2\n");
}

static void
test_standard_input (void)
{
  g_free (hl_test_write_file ("p", "a;b 2\n"));
  hl_test_check_output ("cat p | $HOTLINE_CLI report --format csv p -", "b,b,,,,4,4");
}

static void
test_names (void)
{
  g_free (hl_test_write_file ("p", "main;größe 2\n"));
  g_free (hl_test_write_file ("q", "main;other 2\n"));
  hl_test_check_output ("LC_ALL=C $HOTLINE_CLI report --focus größe p", "größe");
  assert_output ("diff --focus other p q >/dev/null", "status 0\n");
  assert_output ("diff --fail-above 5 --focus nobody p q", "status 1\n");
  hl_test_check_output ("$HOTLINE_CLI report --counter self=samples/samples --format csv p",
                        ",estimated,self:1\n");
}

/* An escape sequence in a name reaches a pipe as it is, and a terminal defused. */
static void
test_terminal (void)
{
  g_free (hl_test_write_file ("p", "main;a\033[2Jb 2\n"));
  hl_test_check_output ("$HOTLINE_CLI report --format csv p", "a\033[2Jb");
  if (hl_test_needs_program ("script"))
    hl_test_check_output ("script -qc '$HOTLINE_CLI report --format csv p' log </dev/null",
                          "a\ufffd[2Jb");
}

static void
test_record_output (void)
{
  assert_output ("record --output - -- true", "status 2\n");
  hl_test_check_output ("mkfifo pipe; $HOTLINE_CLI record --output pipe -- true 2>&1; test -p pipe",
                        "no plain file");
  g_free (hl_test_run ("touch run; ln -s run link; $HOTLINE_CLI record --output link -- true "
                       "&& test -L link -a -s run"));
}

static void
test_moved_source (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (profile_text, NULL);
  g_autofree char *located = g_build_filename (hl_test_get_folder (), "copy/src/a.c", NULL);
  g_autoptr (HlSource) header = NULL;

  g_free (
      hl_test_run ("mkdir -p copy/src copy/include; echo 1 | tee copy/src/a.c copy/include/b.h"));
  g_assert_null (hl_source_find (graph->profile, 1, NULL));
  g_assert_true (hl_source_learn ("/elsewhere/src/a.c", located, NULL));
  header = hl_source_find (graph->profile, 1, NULL);
  g_assert_true (g_str_has_suffix (header->path, "/copy/include/b.h"));
}

/* A profile may name a pipe or a device as its source, and reading those would never end. */
static void
test_special_source (void)
{
  g_free (hl_test_run ("mkfifo pipe.c"));
  g_free (hl_test_write_file ("p", "events: Ir\nfl=pipe.c\nfn=f\n1 5\nfi=/dev/zero\n1 5\n"));
  assert_output ("annotate f --format csv p", "self,total,line,text,file,estimated\n"
                                              "5,5,1,,pipe.c,false\n"
                                              "5,5,1,,/dev/zero,false\n"
                                              "status 0\n");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/cli/tables", test_tables);
  g_test_add_func ("/cli/json", test_json);
  g_test_add_func ("/cli/annotate", test_annotate);
  g_test_add_func ("/cli/exit-status", test_exit_status);
  g_test_add_func ("/cli/standard-input", test_standard_input);
  g_test_add_func ("/cli/names", test_names);
  g_test_add_func ("/cli/terminal", test_terminal);
  g_test_add_func ("/cli/record-output", test_record_output);
  g_test_add_func ("/cli/source/moved", test_moved_source);
  g_test_add_func ("/cli/source/special", test_special_source);
  return g_test_run ();
}
