/* "hotline-cli prove" on whole projects, as an ordinary user. Which files a version had shows in
 * its output, and each proof ends after its first pairs, so nothing here depends on speed. */

#include "config.h"

#include "support/hl-test-tools.h"
#include "support/hl-test.h"

#define COMMIT "git add . && git -c user.name=a -c user.email=a@example.org commit -qm version"
#define TREE_STATE "find . -type f | sort | xargs cksum"
/* bubblewrap takes another way for root. */
#define AS_USER "unshare --map-user=1000 --map-group=1000"

typedef struct
{
  const char *name;
  gboolean is_sealed;
  const char *setting; /* a command that goes before all others */
  const char *option;
} Way;

static const Way sealed = { .name = "sealed", .is_sealed = TRUE, .setting = ":", .option = "" };
static const Way copied = { .name = "copied",
                            .setting = "PATH=$HOME/forbidden:$PATH",
                            .option = "--in-place" };

static gboolean
set_up (const Way *way)
{
  g_free (hl_test_run ("mkdir p forbidden temporary; printf '#!/bin/sh\\necho \"bwrap: setting up "
                       "uid map: Permission denied\" >&2; exit 1\\n' >forbidden/bwrap; "
                       "chmod +x forbidden/bwrap"));
  return (!way->is_sealed || hl_test_needs_seal ()) && hl_test_needs_program ("git")
         && hl_test_needs_program ("jq") && hl_test_needs_recorder ("sampler")
         && (geteuid () != 0 || hl_test_needs_command (AS_USER " true"));
}

/* Runs a script in the project, where "hotline" is the command line. "prove FILTER ARGUMENT…"
 * prints what jq makes of a proof, and fails if that has changed any file of the project. */
static char *
run_script (const Way *way, const char *script)
{
  return hl_test_run ("cd p; exec </dev/null; %s; export HOTLINE_PROOF_DIR=$HOME/temporary\n"
                      "hotline () { %s \"$HOTLINE_CLI\" \"$@\"; }\n"
                      "prove () { filter=$1; shift; " TREE_STATE " >~/before\n"
                      "  hotline prove --time 0.001 --format json %s \"$@\" | jq -c \"$filter\"\n"
                      "  " TREE_STATE " | diff ~/before - >&2; }\n"
                      "set -e\n%s",
                      way->setting, geteuid () == 0 ? AS_USER : "", way->option, script);
}

static void
check (const Way *way, const char *script, const char *wanted)
{
  g_autofree char *output = run_script (way, script);

  if (!g_pattern_match_simple (wanted, g_strchomp (output)))
    g_error ("Wanted %s\ngot %s", wanted, output);
  hl_test_check_output ("echo =$(ls temporary).", "=.");
}

/* The program finds its library by an absolute path, which both versions share. */
static void
test_shared_library (gconstpointer way)
{
  if (!set_up (way) || !hl_test_needs_program ("cmake"))
    return;
  check (way,
         "printf '%s\\n' 'cmake_minimum_required (VERSION 3.13)' 'project (p C)' "
         "'add_library (l SHARED l.c)' 'add_executable (p p.c)' 'target_link_libraries (p l)' "
         ">CMakeLists.txt\n"
         "echo 'int get (void) { return 1 * FACTOR; }' >l.c\n"
         "echo 'int get (void), printf (const char *, ...); "
         "int main (void) { printf (\"%d\", get ()); }' >p.c\n"
         "echo build >.gitignore; git init -q; " COMMIT "\n"
         "cmake -B build -DCMAKE_C_FLAGS='-g -DFACTOR=10' >/dev/null\n"
         "hotline record --build 'cmake --build build' -- build/p >/dev/null 2>&1\n"
         "sed -i s/1/2/ l.c; " COMMIT "; sed -i s/2/3/ l.c\n"
         "F='[.output_difference, .changed_files]'\n"
         "prove \"$F\" -- build/p\n"
         "prove \"$F\" --against HEAD --build 'cmake --build build' -- build/p\n"
         "prove \"$F\" --against HEAD~ --revision HEAD --build 'cmake --build build' -- build/p",
         "[\"Line 1 was “10”, and is now “30”.\",[\"l.c\"]]\n"
         "[\"Line 1 was “20”, and is now “30”.\",[\"l.c\"]]\n"
         "[\"Line 1 was “10”, and is now “20”.\",[\"l.c\"]]");
}

/* The old run is the baseline whatever recorded it, and its settings and modules are its own. */
static void
test_settings_and_package (gconstpointer data)
{
  const Way *way = data;
  g_autofree char *wanted = g_strdup_printf (
      "[\"Line 1 was “a 1”, and is now “b 2”.\",[\"pkg/m.py\",\"settings\"],%s,true]",
      way->is_sealed ? "true" : "false");

  if (!set_up (way) || !hl_test_needs_recorder ("cprofile"))
    return;
  check (way,
         "mkdir pkg; touch pkg/__init__.py; echo 'N = 1' >pkg/m.py; printf a >settings\n"
         "echo 'from pkg.m import N; print (open (\"settings\").read (), N)' >pkg/__main__.py\n"
         "hotline record --with cprofile -- python3 -m pkg >/dev/null 2>&1\n"
         "echo 'N = 2 # new' >pkg/m.py; printf b >settings\n"
         "prove '[.output_difference, .changed_files, .sealed, (.functions | length > 0)]' "
         "--with sampler -- python3 -m pkg",
         wanted);
}

/* In a build folder, the way from the command line to the helpers also leads there from a helper.
 */
static void
test_installed (void)
{
  if (!set_up (&sealed))
    return;
  check (&sealed,
         "mkdir -p ~/usr/bin; helpers=~/usr/bin/" HL_HELPER_DIR_FROM_BIN "; mkdir -p $helpers\n"
         "find \"${HOTLINE_CLI%/*}/" HL_HELPER_DIR_FROM_BIN "/\" -maxdepth 1 -type f "
         "-exec cp -t $helpers {} +\n"
         "cp \"$HOTLINE_CLI\" ~/usr/bin; HOTLINE_CLI=~/usr/bin/hotline-cli\n"
         "echo 'sleep 0.1' >p.sh; git init -q; " COMMIT "; echo 'sleep 0.2' >p.sh\n"
         "prove '.functions | length > 0' --against HEAD -- sh p.sh",
         "true");
}

/* A cache that the old run has left would hide the new version's work, and its fault. */
static void
test_what_runs_leave_behind (gconstpointer way)
{
  if (!set_up (way))
    return;
  check (
      way,
      "echo 'test -f cache || { cat inbox >cache; rm inbox; }; cat cache; echo paid >>ledger' >s\n"
      "echo letter >inbox; hotline record -- sh s >/dev/null 2>&1\n"
      "echo '# comment' >>s\n"
      "prove '[.output_matches, .changed_files, .executions, .basis]' -- sh s\n"
      "sed -i 's/cat inbox/echo wrong/' s\n"
      "prove .output_matches -- sh s",
      "[true,[\"s\"],9,*Both started with cache, inbox, ledger as before the old run.\"]\nfalse");
}

/* A command that builds as it goes would be timed at its building, in the changed version alone. */
static void
test_command_that_builds (void)
{
  if (!set_up (&sealed) || !hl_test_needs_program ("make"))
    return;
  check (&sealed,
         "echo 'int main (void) { return 0; }' >p.c; printf 'run: p\\n\\t@./p\\n' >Makefile\n"
         "make -s; hotline record -- make -s >/dev/null 2>&1; echo '// new' >>p.c\n"
         "prove .executions -- make -s",
         "11");
}

/* The real run's output cannot be compared, but that of the turns can. */
static void
test_run_with_errors_mixed_in (void)
{
  if (!set_up (&sealed))
    return;
  check (&sealed,
         "echo 'echo 1; echo note >&2' >s; hotline record -- sh s >~/log 2>&1\n"
         "echo '# comment' >>s; prove .output_matches -- sh s\n"
         "echo 'echo 2' >>s; prove .output_matches -- sh s",
         "true\nfalse");
}

static void
test_varying_output (void)
{
  if (!set_up (&sealed))
    return;
  check (&sealed,
         "echo 'od -An -N8 -tx8 /dev/urandom; echo 1 >result' >s\n"
         "hotline record -- sh s >/dev/null 2>&1; echo '# comment' >>s\n"
         "prove '[.output_matches, .before > 0]' -- sh s\n"
         "echo 'echo 2 >result' >>s; prove .output_matches -- sh s",
         "[null,true]\nfalse");
}

static void
test_varying_lines (void)
{
  if (!set_up (&sealed))
    return;
  check (&sealed,
         "echo 'echo seed $(od -An -N8 -tx8 /dev/urandom); echo answer 42' >s\n"
         "git init -q; " COMMIT "; echo '# comment' >>s\n"
         "prove .output_matches --against HEAD -- sh s\n"
         "prove .output_matches --against HEAD --ignore '^seed' -- sh s\n"
         "sed -i s/42/43/ s; prove .output_difference --against HEAD -- sh s",
         "null\ntrue\n\"*“answer 42”, and is now “answer 43”.\"");
}

/* The count is kept outside the project, so that the first result is right and the third is not. */
static void
test_wrong_now_and_then (void)
{
  if (!set_up (&copied))
    return;
  check (&copied,
         "echo 'echo answer 42' >s; git init -q; " COMMIT "\n"
         "echo \"echo >>$HOME/count; echo answer \\$((42 + (\\$(wc -l <$HOME/count) == 3)))\" >s\n"
         "prove .output_matches --against HEAD -- sh s",
         "false");
}

/* The Makefile does not know that its object depends on the header. */
static void
test_untracked_header (gconstpointer way)
{
  if (!set_up (way) || !hl_test_needs_program ("make"))
    return;
  check (
      way,
      "echo '#define N 1' >n.h; printf 'p: p.o\\n' >Makefile; printf 'p\\n*.o' >.gitignore\n"
      "printf '#include \"n.h\"\\n#include <stdio.h>\\nint main () { printf (\"%%d\", N); }' >p.c\n"
      "git init -q; " COMMIT "; sed -i s/1/2/ n.h; make -s\n"
      "prove .output_difference --against HEAD --build make -- ./p",
      "\"Line 1 was “1”, and is now “2”.\"");
}

/* The old revision knows nothing of a new file, which its wildcard would take in. */
static void
test_untracked_source (gconstpointer way)
{
  if (!set_up (way))
    return;
  check (way,
         "echo 'int f (void) { return 0; }' >f.c; echo p >.gitignore\n"
         "echo 'int f (void); int main (void) { return f (); }' >p.c\n"
         "git init -q; " COMMIT "; mv f.c g.c; cc *.c -o p\n"
         "prove '.before > 0' --against HEAD --build 'git describe --always && cc *.c -o p' -- ./p",
         "true");
}

static void
test_source_that_nothing_builds (void)
{
  if (!set_up (&sealed))
    return;
  check (
      &sealed,
      "echo 'int main (void) { return 0; }' >p.c; cc p.c -o p; echo ./p >s; echo p >.gitignore\n"
      "git init -q; " COMMIT "; echo '// new' >>p.c\n"
      "prove 'select (.verdict == \"inconclusive\").reason // \"unbuilt\"' --against HEAD -- sh s",
      "\"unbuilt\"");
}

/* Both a link and a variable lead to the project, which a copy must not follow to today's files. */
static void
test_other_paths_to_project (gconstpointer way)
{
  if (!set_up (way))
    return;
  check (way,
         "echo 1 >a; echo 1 >b; echo 'echo $(cat \"$1\" \"$DATA/b\")' >s; git init -q; " COMMIT "\n"
         "echo 2 >a; echo 2 >b; ln -s p ~/link; export DATA=$PWD\n"
         "prove .output_difference --against HEAD -- sh s ~/link/a",
         "\"Line 1 was “1 1”, and is now “2 2”.\"");
}

/* The program rewrites its settings, but the change to them is the user's. */
static void
test_edit_of_written_file (void)
{
  if (!set_up (&sealed))
    return;
  check (&sealed,
         "echo 'n=$(cat settings); echo $n; echo $n >settings' >s; echo 1 >settings\n"
         "hotline record -- sh s >/dev/null 2>&1; sleep 0.1; echo 2 >settings\n"
         "prove '[.output_matches, .changed_files]' -- sh s",
         "[false,[\"settings\"]]");
}

/* The old version finds the answer in its cache, and so never works. */
static void
test_own_cache (void)
{
  if (!set_up (&sealed))
    return;
  check (
      &sealed,
      "echo 'c=${XDG_CACHE_HOME:-~/.cache}; mkdir -p $c; test -f $c/v1 || echo >$c/v1' >s; sh s\n"
      "git init -q; " COMMIT "; sed -i s/v1/v2/g s\n"
      "prove '[.verdict, .reason]' --against HEAD -- sh s",
      "[\"inconclusive\",\"unlike-repeats\"]");
}

static void
test_writes_beside_project (void)
{
  if (!set_up (&sealed))
    return;
  check (&sealed,
         "echo 'echo 1 >../result; echo done' >s; git init -q; " COMMIT "; sed -i s/1/2/ s\n"
         "prove .output_matches --against HEAD -- sh s; test ! -e ../result",
         "false");
}

static void
test_names_that_are_not_utf8 (gconstpointer way)
{
  if (!set_up (way))
    return;
  check (way,
         "n=$(printf 'caf\\351'); mkdir $n; cd $n; echo 'cat caf*; echo >out$1' >s; echo 1 >$n\n"
         "git init -q; " COMMIT "; echo 2 >$n\n"
         "prove .output_difference --against HEAD -- sh s $n",
         "\"Line 1 was “1”, and is now “2”.\"");
}

/* A process that one turn leaves would compete with the next. */
static void
test_process_left_behind (gconstpointer way)
{
  if (!set_up (way))
    return;
  check (
      way,
      "cp /bin/sleep ../idle; echo \"$HOME/idle 1000 >/dev/null 2>&1 &\" >s; git init -q; " COMMIT
      "\nprove '.before > 0' --against HEAD -- sh s\n"
      "while grep -qsa \"^$HOME/idl[e]\" /proc/[0-9]*/cmdline; do sleep 0.02; done",
      "true");
}

/* The program looks for the shell that started Hotline, which a seal hides. */
static void
test_program_that_needs_outside (void)
{
  if (!set_up (&sealed))
    return;
  check (&sealed,
         "F='[.verdict, .reason, .output_matches, .before]'; look=\"grep -qs hotline "
         "/proc/$$/cmdline\"\n"
         "echo \"$look && echo worked || echo skipped\" >quiet\n"
         "echo \"$look || { echo no server >&2; exit 7; }\" >loud\n"
         "hotline record -- sh quiet >/dev/null 2>&1; hotline record -- sh loud 2>/dev/null\n"
         "prove \"$F\" -- sh quiet; prove \"$F, .basis\" -- sh loud\n"
         "prove '[.sealed, .output_matches, .before > 0]' --in-place -- sh quiet",
         "[\"inconclusive\",\"unlike-sealed\",null,null]\n"
         "[\"inconclusive\",\"failed\",null,null]\n\"*exit status 7. It was sealed*(no server)\"\n"
         "[false,true,true]");
}

static void
test_nothing_runs_unsealed (void)
{
  const Way forbidden = { .setting = copied.setting, .option = "" };

  if (!set_up (&forbidden))
    return;
  check (&forbidden,
         "echo 'echo ran >>$HOME/log' >s; git init -q; " COMMIT "\n"
         "prove '[.verdict, .reason, .sealed, .executions, .basis]' --against HEAD -- sh s\n"
         "hotline prove --against HEAD --fail-above 5 -- sh s >/dev/null 2>&1 || echo $?\n"
         "echo 'echo \"bwrap: Unknown option --overlay-src\" >&2; exit 1' >~/forbidden/new\n"
         "sed -i -e '1r '$HOME/forbidden/new -e 2d ~/forbidden/bwrap\n"
         "prove .basis --against HEAD -- sh s; test ! -e ~/log",
         "[\"inconclusive\",\"no-seal\",false,0,*forbids the user namespaces*]\n3\n*too old*");
}

/* Counts are exact, so the verdict and the gate are sure. */
static void
test_gate (void)
{
  if (!set_up (&sealed) || !hl_test_needs_recorder ("callgrind"))
    return;
  check (&sealed,
         "echo 'int main (void) { for (volatile int i = 0; i < 100000; i++); }' >p.c\n"
         "git init -q; " COMMIT "; sed -i s/100000/200000/ p.c\n"
         "gate () { hotline prove --with callgrind --against HEAD \"$@\" 2>&1 && echo passed; }\n"
         "gate --fail-above 500 --format markdown -- p.c\n"
         "gate --fail-above 5 -- p.c || echo $?\n"
         "echo 'int main (void) { return 3; }' >p.c; gate --fail-above 500 -- p.c || echo $?",
         "**% more instructions: from*passed\n*Failed: the slowdown is above the limit\n1\n"
         "*Failed: the exit status differs\n1");
}

static void
test_bad_input (void)
{
  static const struct
  {
    const char *script;
    const char *said;
  } cases[] = {
    { "hotline prove -- p.c", "*no run to compare with*" },
    { "hotline prove --against nope -- p.c", "*has no revision “nope”*" },
    { "hotline prove --against HEAD~ -- p.c", "*HEAD~ cannot be built*p.c:1:*error*" },
    { "hotline prove --against HEAD~ -- ./p", "*nothing builds them*" },
    { "cd ../forbidden; hotline prove --against HEAD -- true", "*is in no git repository*" },
    { "cd; hotline prove --against HEAD -- true", "*is a home folder*" },
    { "hotline record -- ./p; rm ~/.local/share/hotline/*/*/runs/1/version; hotline prove -- ./p",
      "*The files of “Run 1” are not kept*" },
  };

  if (!set_up (&sealed))
    return;
  check (&sealed,
         "git init -q; echo p >.gitignore; echo 'broken;(' >p.c; " COMMIT "\n"
         "echo 'int main (void) { return 0; }' >p.c; " COMMIT "; gcc p.c -o p",
         "");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *script = g_strdup_printf ("{ %s; } 2>&1 || echo =$?", cases[i].script);
      g_autofree char *wanted = g_strconcat (cases[i].said, "=1", NULL);

      check (&sealed, script, wanted);
    }
}

static void
test_full_disk (void)
{
  if (!set_up (&sealed) || !hl_test_needs_command ("unshare -rm mount -t tmpfs none ."))
    return;
  check (&sealed,
         "echo 'head -c 9000000 /dev/zero >out; true' >s; git init -q; " COMMIT "\n"
         "unshare -rm sh -c 'mount -t tmpfs -o size=4m none ~/temporary; "
         "$HOTLINE_CLI prove --against HEAD -- sh s; echo =$?; ls ~/temporary' 2>&1; test ! -e out",
         "*The disk that holds */temporary is full\n=1");
}

/* The program never ends by itself. */
static void
test_kill (gconstpointer data)
{
  const Way *way = data;

  if (!set_up (way))
    return;
  g_free (run_script (way, "cp /bin/sleep ../idle; echo \"$HOME/idle 1000 & wait\" >s; "
                           "git init -q; " COMMIT));
  for (const char *const *name = (const char *[]){ "KILL", "TERM", NULL }; *name; name++)
    {
      g_autofree char *script = g_strdup_printf (
          "is_alive () { grep -qsa \"^$HOME/idl[e]\" /proc/[0-9]*/cmdline; }\n"
          "$HOTLINE_CLI prove %s --against HEAD -- sh s >/dev/null 2>&1 &\n"
          "until is_alive; do kill -0 $!; sleep 0.02; done; kill -%s $!; wait $! || echo $?\n"
          "while is_alive || [ -n \"$(ls ~/temporary)\" ]; do sleep 0.02; done\n"
          "git status --short",
          way->option, *name);

      check (way, script, g_str_equal (*name, "KILL") ? "137" : "1");
    }
}

static void
add_both_ways (const char *name, GTestDataFunc test)
{
  for (const Way *const *way = (const Way *[]){ &sealed, &copied, NULL }; *way; way++)
    {
      g_autofree char *path = g_strdup_printf ("/prove/%s/%s", name, (*way)->name);

      g_test_add_data_func (path, *way, test);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  add_both_ways ("shared-library", test_shared_library);
  add_both_ways ("settings-and-package", test_settings_and_package);
  add_both_ways ("what-runs-leave-behind", test_what_runs_leave_behind);
  add_both_ways ("untracked-header", test_untracked_header);
  add_both_ways ("untracked-source", test_untracked_source);
  add_both_ways ("other-paths-to-project", test_other_paths_to_project);
  add_both_ways ("names-that-are-not-utf8", test_names_that_are_not_utf8);
  add_both_ways ("process-left-behind", test_process_left_behind);
  add_both_ways ("kill", test_kill);
  g_test_add_func ("/prove/installed", test_installed);
  g_test_add_func ("/prove/command-that-builds", test_command_that_builds);
  g_test_add_func ("/prove/run-with-errors-mixed-in", test_run_with_errors_mixed_in);
  g_test_add_func ("/prove/varying-output", test_varying_output);
  g_test_add_func ("/prove/varying-lines", test_varying_lines);
  g_test_add_func ("/prove/wrong-now-and-then", test_wrong_now_and_then);
  g_test_add_func ("/prove/source-that-nothing-builds", test_source_that_nothing_builds);
  g_test_add_func ("/prove/edit-of-written-file", test_edit_of_written_file);
  g_test_add_func ("/prove/own-cache", test_own_cache);
  g_test_add_func ("/prove/writes-beside-project", test_writes_beside_project);
  g_test_add_func ("/prove/program-that-needs-outside", test_program_that_needs_outside);
  g_test_add_func ("/prove/nothing-runs-unsealed", test_nothing_runs_unsealed);
  g_test_add_func ("/prove/gate", test_gate);
  g_test_add_func ("/prove/bad-input", test_bad_input);
  g_test_add_func ("/prove/full-disk", test_full_disk);
  return g_test_run ();
}
