/* The manifest, and the host layer in a pretended sandbox with a stand-in for flatpak-spawn. */

#include "config.h"

#include "support/hl-test-runner.h"

#include <signal.h>

#include "base/hl-sandbox.h"
#include "run/server/hl-attachment.h"
#include "symbols/elf/hl-image.h"

#define TOP "\"$PROGRAMS\"/../.."
#define MANIFEST TOP "/flatpak/" HL_APP_ID ".json"

static void
check_manifest (const char *condition)
{
  g_free (hl_test_run ("jq --exit-status '%s' " MANIFEST, condition));
}

static void
test_manifest (void)
{
  check_manifest (".id == \"" HL_APP_ID "\" and .modules[-1].name == \"hotline\"");
  check_manifest ("(.\"finish-args\" | sort) == (.\"x-reasons\" | keys)");
  check_manifest (
      "[.modules[:-1][].sources[] | select(.type != \"shell\")] "
      "| all((.url | startswith(\"https://\")) and (.sha256 | test(\"^[0-9a-f]{64}$\")))");
}

/* A new dependency must be known to be in GNOME's runtime, or get a module. */
static void
test_modules (void)
{
  g_autofree char *missing = hl_test_run (
      "jq --raw-output '.modules[].name' " MANIFEST " >modules && "
      "grep -oP \"(dependency|find_library)\\('\\K[^']+\" " TOP "/meson.build | "
      "grep -vxE 'dl|m|liblzma|libzstd|(gio|gmodule|gtk|libadwaita|cairo|pango).*' | "
      "sed -E 's/^lib(elf|dw)$/elfutils/; s/^libgvc/graphviz/; s/^libxx/xx/; s/^iberty/lib&/; "
      "s/^vte.*/vte/' | tee needed | grep -vxFf modules; test -s needed");

  g_assert_cmpstr (missing, ==, "");
}

static void
make_sandbox (void)
{
  g_free (hl_test_run ("mkdir -p sandbox/run sandbox-bin host-bin && ln -s /usr runtime && "
                       "ln -s \"$PROGRAMS/flatpak-spawn\" sandbox-bin && "
                       "printf '[Instance]\\napp-path=%%s/app\\nruntime-path=%%s/runtime\\n' "
                       "\"$HOME\" \"$HOME\" >sandbox/.flatpak-info"));
}

/* The host is this machine. */
static void
make_sandbox_and_host (void)
{
  make_sandbox ();
  g_free (hl_test_run ("ln -s / sandbox/run/host"));
}

static void
test_paths (void)
{
  g_autofree char *wanted =
      g_build_filename (g_get_home_dir (), "sandbox/run/host/usr/bin/real", NULL);
  g_autofree char *link = g_build_filename (hl_test_get_folder (), "link", NULL);
  g_autofree char *app = g_build_filename (g_get_home_dir (), "app/lib/x", NULL);
  g_autofree char *found = NULL;
  g_autofree char *exported = NULL;

  make_sandbox ();
  g_free (
      hl_test_run ("ln -s /bin/tool link && mkdir -p sandbox/run/host && cd sandbox/run/host && "
                   "mkdir -p usr/bin etc && ln -s usr/bin bin && touch usr/bin/real && "
                   "ln -s /etc/choice usr/bin/tool && ln -s ../bin/real etc/choice && "
                   "ln -s loop etc/loop"));
  found = hl_sandbox_locate (link);
  exported = hl_sandbox_export ("/app/lib/x");
  g_assert_cmpstr (found, ==, wanted);
  g_assert_cmpstr (exported, ==, app);
  g_assert_false (hl_sandbox_test_file ("/etc/loop", G_FILE_TEST_EXISTS));
  g_assert_false (hl_sandbox_test_file ("/bin/sh", G_FILE_TEST_EXISTS));
}

static void
test_build_ids (void)
{
  g_autoptr (HlImageSet) set = hl_image_set_new (&(HlImageSearch){ 0 });
  HlImage *right = hl_image_set_intern (set, "/usr/bin/env", "0123456789abcdef", 1);
  HlImage *wrong = hl_image_set_intern (set, "/usr/bin/env", "fedcba9876543210", 1);

  make_sandbox ();
  g_free (hl_test_run ("mkdir -p sandbox/run/host/usr/bin && gcc \"$PROGRAMS/calls.c\" "
                       "-Wl,--build-id=0x0123456789abcdef -o sandbox/run/host/usr/bin/env"));
  hl_image_open (right);
  hl_image_open (wrong);
  g_assert_nonnull (right->code);
  g_assert_null (wrong->code);
  g_assert_true (wrong->is_mismatched);
}

static void
test_environment (void)
{
  g_autofree char *said = NULL;
  g_autofree char *tool = NULL;
  gboolean has_succeeded;

  make_sandbox_and_host ();
  g_free (hl_test_run ("printf '#!/bin/sh\\necho $PLACE $PWD \"$1\"' >host-bin/tool && "
                       "chmod +x host-bin/tool"));
  said = hl_host_ask ("/usr", (const char *[]){ "tool", "a  \xff", NULL }, &has_succeeded, NULL);
  tool = hl_host_find_program ("tool");
  g_assert_cmpstr (said, ==, "host /usr a  \xff\n");
  g_assert_true (g_str_has_suffix (tool, "/host-bin/tool"));
  g_assert_null (hl_host_find_program ("flatpak-spawn"));
}

static gboolean
run (const char *const *argv, HlHostExit *outcome, GError **error)
{
  return hl_host_run (
      &(HlHostCommand){ argv, NULL, hl_test_get_folder (), NULL, HL_HOST_NO_STREAMS }, outcome,
      NULL, error);
}

static void
test_figures (void)
{
  const char *script = "echo $$ >pid; for i in $(seq 300000); do :; done; kill -TERM $$";
  g_autofree char *pid = NULL;
  HlHostExit outcome;

  make_sandbox_and_host ();
  g_assert_true (run ((const char *[]){ "sh", "-c", script, NULL }, &outcome, NULL));
  pid = hl_test_run ("cat pid");
  g_assert_cmpint (outcome.pid, ==, g_ascii_strtoll (pid, NULL, 10));
  g_assert_cmpint (outcome.repeat.status, ==, -SIGTERM);
  g_assert_cmpint (outcome.repeat.user_ns + outcome.repeat.system_ns, >, 0);
  g_assert_true (run ((const char *[]){ "sh", "-c", "exit 143", NULL }, &outcome, NULL));
  g_assert_cmpint (outcome.repeat.status, ==, 143);
  g_assert_true (run ((const char *[]){ "sh", "-c", "kill -KILL 0", NULL }, &outcome, NULL));
  g_assert_cmpint (outcome.repeat.status, ==, -SIGKILL);
}

static void
test_refusals (void)
{
  g_autoptr (GError) missing = NULL;
  g_autoptr (GError) forbidden = NULL;
  HlHostExit outcome;

  make_sandbox_and_host ();
  g_assert_false (run ((const char *[]){ "no-such-program", NULL }, &outcome, &missing));
  g_assert_error (missing, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_free (hl_test_write_file ("forbidden", ""));
  g_assert_false (run ((const char *[]){ "true", NULL }, &outcome, &forbidden));
  g_assert_error (forbidden, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);
}

static void
test_recorder (gconstpointer name)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder (name))
    return;
  make_sandbox_and_host ();
  g_free (hl_test_write_file ("x.c", "#include <stdlib.h>\n"
                                     "#include <string.h>\n"
                                     "#include <time.h>\n"
                                     "__attribute__ ((noipa)) int work (char *place) {\n"
                                     "  while (clock () < CLOCKS_PER_SEC / 4)\n"
                                     "    for (volatile int i = 0; i < 1000000; i++);\n"
                                     "  return strcmp (strdup (place), \"host\");\n"
                                     "}\n"
                                     "int main (void) { return work (getenv (\"PLACE\")); }\n"));
  result = hl_test_record ("recorder", name, "program", "x.c");
  if (result->failure)
    g_error ("%s\n%s", result->failure->text, hl_test_run ("cat terminal"));
  graph = hl_test_analyse (result->profile, NULL);
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "work")].total, >, 0);
  g_free (hl_test_run ("grep -q \"$HOME/runtime/lib.* --library-path $HOME/app/lib:\" "
                       ".cache/hotline/starters/hotline-proxy"));
}

static void
test_stop (gconstpointer build)
{
  g_autoptr (HlRunResult) result = NULL;

  make_sandbox_and_host ();
  result = hl_test_record ("recorder", "gprof", "program", "./x", "build", build);
  g_assert_nonnull (strstr (result->failure->text, "stopped"));
  g_free (hl_test_run ("for i in $(seq 100); do grep -qs '^State:.[^Z]' /proc/$(cat stop)/status "
                       "|| exit 0; sleep 0.1; done; exit 1"));
}

/* The sandbox sees no process of the host, so each look at one goes through a helper. */
static void
test_processes (void)
{
  g_autoptr (HlRunConfig) config = hl_run_config_new ();
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_autoptr (GPtrArray) processes = NULL;
  g_autoptr (GError) error = NULL;

  make_sandbox_and_host ();
  processes = hl_process_list_own (NULL, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < processes->len; i++)
    if (((HlProcess *) processes->pdata[i])->pid == getpid ())
      hl_attachment_set (config, processes->pdata[i]);
  g_assert_cmpstr (config->attach_name, ==, "test-flatpak");
  g_assert_true (hl_attachment_check (config, result));

  g_free (hl_test_write_file ("forbidden", ""));
  g_assert_null (hl_process_list_own (NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_FAILED);
}

static void
test_load (void)
{
  g_autoptr (HlRunResult) result = NULL;

  make_sandbox_and_host ();
  g_free (hl_test_run ("cp \"$PROGRAMS/server.c\" . && cc -o server server.c"));
  result = hl_test_record_or_skip ("gprof", "program", "server.c", "load",
                                   "./server client && test $PLACE = host");
  if (!result)
    return;
  g_assert_null (result->failure);
  hl_test_check_output ("cat ended", "politely");
}

int
main (int argc, char **argv)
{
  g_autofree char *root = NULL;
  g_autofree char *path = NULL;

  hl_test_init (&argc, &argv);
  root = g_build_filename (g_get_home_dir (), "sandbox", NULL);
  path = g_strdup_printf ("%s-bin:/usr/bin:/bin", root);
  g_setenv ("HOTLINE_SANDBOX_ROOT", root, TRUE);
  g_setenv ("PATH", path, TRUE);
  g_setenv ("PLACE", "sandbox", TRUE);

  g_test_add_func ("/flatpak/manifest", test_manifest);
  g_test_add_func ("/flatpak/modules", test_modules);
  g_test_add_func ("/flatpak/paths", test_paths);
  g_test_add_func ("/flatpak/build-ids", test_build_ids);
  g_test_add_func ("/flatpak/environment", test_environment);
  g_test_add_func ("/flatpak/figures", test_figures);
  g_test_add_func ("/flatpak/refusals", test_refusals);
  g_test_add_func ("/flatpak/processes", test_processes);
  g_test_add_func ("/flatpak/load", test_load);
  g_test_add_data_func ("/flatpak/record/gprof", "gprof", test_recorder);
  g_test_add_data_func ("/flatpak/record/heaptrack", "heaptrack", test_recorder);
  g_test_add_data_func ("/flatpak/record/sampler", "sampler", test_recorder);
  g_test_add_data_func ("/flatpak/stop/left-behind", "sleep 500 & echo $! >stop; wait", test_stop);
  g_test_add_data_func ("/flatpak/stop/stubborn",
                        "trap '' INT TERM; sleep 500 & echo $! >stop; wait", test_stop);
  return g_test_run ();
}
