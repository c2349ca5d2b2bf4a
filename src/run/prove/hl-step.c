/* Hotline and its helper talk through files in a folder: the configuration goes in, and the step's
 * product or its failure comes out. */

#include "run/prove/hl-step.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/hl-error.h"
#include "model/record/hl-record-variant.h"
#include "run/build/hl-build.h"
#include "run/build/hl-libtool.h"
#include "run/hl-runner.h"

#define HELPER_NAME "hotline-step"
#define CONFIG_NAME "config"
#define FAILURE_NAME "failure"
#define BUILD_STEP "build"
#define RECORD_STEP "record"
#define PRODUCT_NAME "run.hotline"

/* Takes `value`, which may be floating. */
static gboolean
write_value (const char *folder, const char *name, GVariant *value, GError **error)
{
  g_autoptr (GVariant) owned = g_variant_take_ref (value);
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_set_contents_full (path, g_variant_get_data (owned),
                                   (gssize) g_variant_get_size (owned), 0, 0600, error);
}

/* Returns NULL if the file is missing. */
static GVariant *
read_value (const char *folder, const char *name, const char *type)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *bytes;
  gsize length;

  if (!g_file_get_contents (path, &bytes, &length, NULL))
    return NULL;
  return g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE (type), bytes, length, FALSE, g_free, bytes));
}

static GVariant *
encode_config (const HlStep *self)
{
  g_autoptr (HlRunFacts) facts = hl_run_facts_new ();

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    {
      g_autofree char *value =
          hl_checkout_relocate (self->checkout, hl_run_config_get (self->config, field->key));

      hl_run_config_set (facts->config, field->key, value);
    }
  facts->has_config = TRUE;
  return hl_run_facts_encode (facts);
}

/* Returns the folder that has the step's product. */
static char *
take_step (const HlStep *self, const char *name, GError **error)
{
  g_autofree char *helper = hl_host_find_helper (HELPER_NAME);
  g_autofree char *folder = hl_testbed_dup_new_path (self->testbed, self->testbed->exchange);
  g_autoptr (GVariant) failure = NULL;
  HlHostCommand command = self->base;
  HlHostExit ending;
  gboolean has_run;

  if (!helper)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("Hotline’s “%s” is missing"),
                   HELPER_NAME);
      return NULL;
    }
  g_mkdir (folder, 0700);
  if (!write_value (folder, CONFIG_NAME, encode_config (self), error))
    return NULL;
  command.argv = (const char *[]){ helper, name, folder, NULL };
  if (g_str_equal (name, BUILD_STEP))
    has_run = hl_checkout_change (self->checkout, &command, &ending, self->cancellable, error);
  else
    has_run = hl_checkout_execute (self->checkout, &command, &ending, NULL, NULL, self->cancellable,
                                   error);
  if (!has_run)
    return NULL;
  if (ending.repeat.status == 0)
    return g_steal_pointer (&folder);
  failure = read_value (folder, FAILURE_NAME, "ay");
  g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID,
                       failure ? g_variant_get_bytestring (failure) : _ ("It was cut short"));
  return NULL;
}

HlLaunch *
hl_step_build (const HlStep *self, GError **error)
{
  g_autofree char *folder = NULL;
  g_autoptr (GVariant) launch = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  folder = take_step (self, BUILD_STEP, error);
  if (!folder)
    return NULL;
  launch = read_value (folder, PRODUCT_NAME, HL_LAUNCH_TYPE);
  if (!launch)
    hl_error_set_from_errno (error, folder);
  return launch ? hl_launch_decode (launch) : NULL;
}

char *
hl_step_record (const HlStep *self, GError **error)
{
  g_autofree char *folder = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  folder = take_step (self, RECORD_STEP, error);
  return folder ? g_build_filename (folder, PRODUCT_NAME, NULL) : NULL;
}

static gboolean
serve_build (const HlRunConfig *config, const char *folder, HlRunResult *result)
{
  g_autoptr (HlRunSetup) setup = hl_run_setup_new (config, result);
  g_autoptr (HlLaunch) launch = NULL;
  g_autofree char *program = NULL;
  g_autofree char *unwrapped = NULL;
  g_auto (GStrv) arguments = NULL;
  g_auto (GStrv) environment = NULL;
  HlHostCommand base;

  if (!setup)
    return FALSE;
  base = (HlHostCommand){ .environment = (const char *const *) setup->environment,
                          .folder = setup->folder,
                          .terminal_fd = HL_HOST_OWN_STREAMS };
  program = hl_build_run_unrecorded (config, &base, result);
  if (!program)
    return FALSE;
  arguments = g_strdupv (setup->arguments);
  environment = g_strdupv (setup->environment);
  hl_build_redirect (config, hl_recorders[0], program, arguments, &environment);
  unwrapped = hl_libtool_unwrap (program, &environment);
  launch = hl_launch_new (setup, unwrapped, arguments, environment);
  return write_value (folder, PRODUCT_NAME, hl_launch_encode (launch), NULL);
}

/* A program that fails still leaves a run, whose status tells of that. */
static HlRunResult *
serve_record (const HlRunConfig *config, const char *folder)
{
  g_autofree char *output = g_build_filename (folder, PRODUCT_NAME, NULL);

  return hl_runner_run (&(HlRunRequest){ .config = config,
                                         .terminal_fd = HL_HOST_OWN_STREAMS,
                                         .output = output,
                                         .is_for_owner = TRUE },
                        NULL);
}

int
hl_step_serve (const char *name, const char *folder)
{
  g_autoptr (GVariant) encoded = read_value (folder, CONFIG_NAME, "a{sv}");
  g_autoptr (HlRunFacts) facts = encoded ? hl_run_facts_decode (encoded) : NULL;
  g_autofree char *current = g_get_current_dir ();
  g_autoptr (HlRunResult) result = NULL;
  gboolean is_done;

  if (!facts)
    return EXIT_FAILURE;
  hl_run_config_set (facts->config, "folder", current);
  if (g_str_equal (name, BUILD_STEP))
    {
      result = hl_run_result_new ();
      is_done = serve_build (facts->config, folder, result);
    }
  else
    {
      result = serve_record (facts->config, folder);
      is_done = result->path != NULL;
    }
  if (!is_done && result->failure)
    write_value (folder, FAILURE_NAME, g_variant_new_bytestring (result->failure->text), NULL);
  return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
