/* The table of fields, through which a configuration is copied, compared, stored and shown. */

#include "model/record/hl-run-config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "base/hl-words.h"

#define DEFAULT_RECORDER "sampler"

#define MEMBER(name) offsetof (HlRunConfig, name)
#define MACHINE_TRAITS                                                                             \
  (HL_FIELD_NAMES_MACHINE | HL_FIELD_DEFINES_MEASUREMENT | HL_FIELD_DEFINES_EXECUTION)

const HlConfigField hl_config_fields[] = {
  { .key = "build",
    .title = N_ ("Build command"),
    .offset = MEMBER (build),
    .traits = HL_FIELD_HOLDS_COMMAND },
  { .key = "flags",
    .title = N_ ("Extra compiler flags"),
    .offset = MEMBER (flags),
    .traits = HL_FIELD_HOLDS_COMMAND },
  { .key = "program", .title = N_ ("Program"), .offset = MEMBER (program) },
  { .key = "arguments",
    .title = N_ ("Arguments"),
    .offset = MEMBER (arguments),
    .traits = HL_FIELD_HOLDS_COMMAND | HL_FIELD_DEFINES_MEASUREMENT | HL_FIELD_DEFINES_EXECUTION },
  { .key = "folder",
    .title = N_ ("Folder"),
    .offset = MEMBER (folder),
    .traits = HL_FIELD_DEFINES_EXECUTION },
  { .key = "environment",
    .title = N_ ("Environment"),
    .offset = MEMBER (environment),
    .traits = HL_FIELD_DEFINES_EXECUTION },
  { .key = "input",
    .title = N_ ("Input file"),
    .offset = MEMBER (input),
    .traits = HL_FIELD_DEFINES_MEASUREMENT | HL_FIELD_DEFINES_EXECUTION },
  { .key = "launcher",
    .title = N_ ("Launcher"),
    .offset = MEMBER (launcher),
    .traits = HL_FIELD_HOLDS_COMMAND | HL_FIELD_DEFINES_EXECUTION },
  { .key = "host", .title = N_ ("Host"), .offset = MEMBER (host), .traits = MACHINE_TRAITS },
  { .key = "host-folder",
    .title = N_ ("Folder on the host"),
    .offset = MEMBER (host_folder),
    .traits = MACHINE_TRAITS },
  { .key = "slurm",
    .title = N_ ("Submit to Slurm"),
    .offset = MEMBER (slurm),
    .traits = MACHINE_TRAITS },
  { .key = "slurm-options",
    .title = N_ ("Options for sbatch"),
    .offset = MEMBER (slurm_options),
    .traits = HL_FIELD_NAMES_MACHINE | HL_FIELD_HOLDS_COMMAND },
  { .key = "attach-name",
    .title = N_ ("Attached process"),
    .offset = MEMBER (attach_name),
    .traits = HL_FIELD_NAMES_PROCESS | HL_FIELD_DEFINES_MEASUREMENT },
  { .key = "attach",
    .title = N_ ("Process number"),
    .offset = MEMBER (attach),
    .traits = HL_FIELD_NAMES_PROCESS },
  { .key = "attach-identity",
    .offset = MEMBER (attach_identity),
    .traits = HL_FIELD_NAMES_PROCESS },
  { .key = "load",
    .title = N_ ("Load command"),
    .offset = MEMBER (load),
    .traits = HL_FIELD_HOLDS_COMMAND | HL_FIELD_DEFINES_MEASUREMENT | HL_FIELD_DEFINES_EXECUTION },
  { .key = "recorder",
    .title = N_ ("Recorder"),
    .offset = MEMBER (recorder),
    .traits = HL_FIELD_DEFINES_MEASUREMENT | HL_FIELD_DEFINES_EXECUTION },
  { .key = "preset",
    .title = N_ ("Preset"),
    .offset = MEMBER (preset),
    .traits = HL_FIELD_DEFINES_MEASUREMENT | HL_FIELD_DEFINES_EXECUTION },
  { .key = "link-static", .title = N_ ("Link statically"), .offset = MEMBER (link_static) },
  { .key = "start-paused",
    .title = N_ ("Start paused"),
    .offset = MEMBER (start_paused),
    .traits = HL_FIELD_DEFINES_MEASUREMENT | HL_FIELD_DEFINES_EXECUTION },
  { .key = "stop-after",
    .title = N_ ("Stop after"),
    .offset = MEMBER (stop_after),
    .traits = HL_FIELD_DEFINES_EXECUTION },
  { .key = "repeats", .title = N_ ("Repeats asked for"), .offset = MEMBER (repeats) },
  { .key = "check-files",
    .title = N_ ("Files to check"),
    .offset = MEMBER (check_files),
    .traits = HL_FIELD_DEFINES_EXECUTION },
  { .key = "tolerance", .title = N_ ("Tolerance"), .offset = MEMBER (tolerance) },
  { .key = "ignore", .title = N_ ("Lines to ignore"), .offset = MEMBER (ignore) },
  { .key = "ignore-files", .title = N_ ("Files to ignore"), .offset = MEMBER (ignore_files) },
  { .key = "test",
    .title = N_ ("Test command"),
    .offset = MEMBER (test),
    .traits = HL_FIELD_HOLDS_COMMAND },
  { .key = "remarks", .title = N_ ("Compiler remarks"), .offset = MEMBER (remarks) },
  { .key = "project",
    .title = N_ ("Project"),
    .offset = MEMBER (project),
    .traits = HL_FIELD_IDENTIFIES },
  { .key = "name",
    .title = N_ ("Configuration"),
    .offset = MEMBER (name),
    .traits = HL_FIELD_IDENTIFIES },
  { .key = "id", .offset = MEMBER (id), .traits = HL_FIELD_IDENTIFIES },
  { .key = NULL },
};

/* Each member has its row. */
G_STATIC_ASSERT (G_N_ELEMENTS (hl_config_fields) - 1 == sizeof (HlRunConfig) / sizeof (char *));

#define VALUE(config, field) G_STRUCT_MEMBER (char *, config, (field)->offset)

static const HlConfigField *
find_field (const char *key)
{
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (g_str_equal (field->key, key))
      return field;
  g_assert_not_reached ();
}

HlRunConfig *
hl_run_config_new (void)
{
  HlRunConfig *self = g_new0 (HlRunConfig, 1);

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    VALUE (self, field) = g_strdup ("");
  hl_run_config_set (self, "recorder", DEFAULT_RECORDER);
  return self;
}

HlRunConfig *
hl_run_config_copy (const HlRunConfig *self)
{
  HlRunConfig *copy;

  g_return_val_if_fail (self != NULL, NULL);

  copy = g_new0 (HlRunConfig, 1);
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    VALUE (copy, field) = g_strdup (VALUE (self, field));
  return copy;
}

void
hl_run_config_free (HlRunConfig *self)
{
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    g_free (VALUE (self, field));
  g_free (self);
}

const char *
hl_run_config_get (const HlRunConfig *self, const char *key)
{
  g_return_val_if_fail (self != NULL && key != NULL, "");

  return VALUE (self, find_field (key));
}

void
hl_run_config_set (HlRunConfig *self, const char *key, const char *value)
{
  const HlConfigField *field;
  char *copy;

  g_return_if_fail (self != NULL && key != NULL);

  field = find_field (key);
  /* The value may be the field's own, so it is copied before that is freed. */
  copy = g_strstrip (g_strdup (value ? value : ""));
  g_free (VALUE (self, field));
  VALUE (self, field) = copy;
}

gboolean
hl_run_config_agrees (const HlRunConfig *self, const HlRunConfig *other, HlConfigFieldTraits traits)
{
  g_return_val_if_fail (self != NULL && other != NULL, FALSE);

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if ((field->traits & traits) == traits
        && !g_str_equal (VALUE (self, field), VALUE (other, field)))
      return FALSE;
  return TRUE;
}

gboolean
hl_run_config_lacks_values (const HlRunConfig *self)
{
  g_auto (GStrv) variables = NULL;

  g_return_val_if_fail (self != NULL, FALSE);

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (strstr (VALUE (self, field), HL_LEFT_OUT))
      return TRUE;
  /* Of the environment, such a file keeps the names alone. */
  variables = hl_words_split (self->environment);
  for (guint i = 0; variables && variables[i]; i++)
    if (!strchr (variables[i], '='))
      return TRUE;
  return FALSE;
}

gboolean
hl_run_config_is_for_server (const HlRunConfig *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return *self->attach || *self->load;
}

gboolean
hl_run_config_is_remote (const HlRunConfig *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return *self->host || *self->slurm;
}

gboolean
hl_run_config_has_same_machine (const HlRunConfig *self, const HlRunConfig *other)
{
  return hl_run_config_agrees (self, other, MACHINE_TRAITS);
}

char *
hl_run_config_dup_machine (const HlRunConfig *self)
{
  g_autofree char *host = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  host = *self->host ? g_utf8_make_valid (self->host, -1) : NULL;
  if (!*self->slurm)
    return g_steal_pointer (&host);
  /* Translators: a host */
  return host ? g_strdup_printf (_ ("Slurm on %s"), host) : g_strdup ("Slurm");
}

char *
hl_run_config_dup_title (const HlRunConfig *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (*self->name)
    return g_utf8_make_valid (self->name, -1);
  if (*self->attach && *self->attach_name)
    return g_utf8_make_valid (self->attach_name, -1);
  if (*self->attach)
    return g_strdup_printf (_ ("Process %s"), self->attach);
  if (*self->program || *self->project)
    return g_filename_display_basename (*self->program ? self->program : self->project);
  return g_strdup (_ ("New Run"));
}
