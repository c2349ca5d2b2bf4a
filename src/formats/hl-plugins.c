/* Loads outside plugins, and gives them the functions of hotline-plugin.h. All of them together are
 * one row in the table of formats. docs/plugins.md is the manual. */

#include "config.h"

#include <glib/gi18n.h>
#include <gmodule.h>

#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/hotline-plugin.h"

typedef struct
{
  HotlineReader functions; /* first, so that a plugin's pointer to it is one to the Reader */
  HlLoadContext *context;
  const HotlinePlugin *plugin;
  GError *error;
} Reader;

/* Returns why the module is of no use, or NULL. */
static char *
find_fault (GModule *module, const HotlinePlugin **plugin)
{
  if (!module)
    return g_strdup (g_module_error ());
  if (!g_module_symbol (module, "hotline_plugin", (gpointer *) plugin) || !*plugin)
    return g_strdup (_ ("it does not define hotline_plugin"));
  if ((*plugin)->abi != HOTLINE_PLUGIN_ABI)
    /* Translators: two version numbers; "it" is a plugin */
    return g_strdup_printf (_ ("it was built for ABI %u, and this Hotline has %u"), (*plugin)->abi,
                            HOTLINE_PLUGIN_ABI);
  if (!(*plugin)->name || !(*plugin)->recognize || !(*plugin)->load)
    return g_strdup (_ ("it lacks a name or a function"));
  return NULL;
}

static void
add_plugin (GPtrArray *plugins, const char *path)
{
  GModule *module = g_module_open (path, G_MODULE_BIND_LOCAL);
  const HotlinePlugin *plugin = NULL;
  g_autofree char *fault = find_fault (module, &plugin);

  if (!fault)
    {
      g_module_make_resident (module);
      g_ptr_array_add (plugins, (gpointer) plugin);
    }
  else
    /* Translators: a file, and a reason such as "it lacks a name or a function" */
    g_message (_ ("The plugin %s is not used: %s"), path, fault);
  g_clear_pointer (&module, g_module_close);
}

static void
add_folder (GPtrArray *plugins, const char *folder)
{
  /* A relative folder would follow the working directory, which may be that of a profile. */
  g_autoptr (GDir) dir = g_path_is_absolute (folder) ? g_dir_open (folder, 0, NULL) : NULL;
  GSList *paths = NULL;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    if (g_str_has_suffix (name, ".so"))
      paths = g_slist_insert_sorted (paths, g_build_filename (folder, name, NULL),
                                     (GCompareFunc) strcmp);
  for (GSList *l = paths; l; l = l->next)
    add_plugin (plugins, l->data);
  g_slist_free_full (paths, g_free);
}

static gpointer
load_plugins (gpointer unused)
{
  g_autofree char *own = g_build_filename (g_get_user_data_dir (), "hotline", "plugins", NULL);
  GPtrArray *plugins = g_ptr_array_new ();

  add_folder (plugins, own);
  add_folder (plugins, HL_PLUGIN_DIR);
  return plugins;
}

static const HotlinePlugin *
find_plugin (const char *prefix, gsize length)
{
  static GOnce once = G_ONCE_INIT;
  const GPtrArray *plugins = g_once (&once, load_plugins, NULL);

  for (guint i = 0; i < plugins->len; i++)
    if (((const HotlinePlugin *) plugins->pdata[i])->recognize (prefix, length))
      return plugins->pdata[i];
  return NULL;
}

static void
fail (HotlineReader *reader, const char *cause)
{
  Reader *self = (Reader *) reader;
  HlInput *input = self->context->input;

  if (self->error)
    return;
  if (hl_input_get_line_number (input) > 0)
    hl_format_fail_at_line (&self->error, hl_input_get_line_number (input), "%s", cause);
  else
    hl_format_fail_at_byte (&self->error, hl_input_get_offset (input), "%s", cause);
}

static void
warn (HotlineReader *reader, const char *cause)
{
  const HlLoadContext *context = ((Reader *) reader)->context;

  if (hl_input_get_line_number (context->input) > 0)
    hl_format_skip_line (context->builder, hl_input_get_line_number (context->input), cause);
  else
    hl_builder_add_note (context->builder, HL_NOTE_PARTIAL, _ ("Part of the file is left out: %s."),
                         cause);
}

/* The builder trusts its callers, so what a plugin passes is checked first. */
static gboolean
require (Reader *self, gboolean condition, const char *function)
{
  if (!condition && !self->error)
    g_set_error (&self->error, HL_ERROR, HL_ERROR_INVALID,
                 /* Translators: a plugin, and a function */
                 _ ("The plugin “%s” passed a wrong argument to %s()"), self->plugin->name,
                 function);
  return !self->error;
}

static char *
read_line (HotlineReader *reader)
{
  Reader *self = (Reader *) reader;
  gsize length;

  return self->error ? NULL : hl_input_read_line (self->context->input, &length);
}

static const void *
read_bytes (HotlineReader *reader, size_t length)
{
  Reader *self = (Reader *) reader;

  return self->error ? NULL : hl_input_read (self->context->input, length);
}

static uint32_t
add_metric (HotlineReader *reader, const char *name, HotlineUnit unit)
{
  static const HlUnit units[] = { [HOTLINE_UNIT_COUNT] = HL_UNIT_COUNT,
                                  [HOTLINE_UNIT_NANOSECONDS] = HL_UNIT_NANOSECONDS,
                                  [HOTLINE_UNIT_BYTES] = HL_UNIT_BYTES };
  Reader *self = (Reader *) reader;

  if (!require (self, name && (guint) unit < G_N_ELEMENTS (units), G_STRFUNC))
    return 0;
  return hl_builder_intern_metric (self->context->builder, name, NULL, units[unit]);
}

static uint32_t
add_stack (HotlineReader *reader, uint32_t caller, const HotlineFrame *frame)
{
  Reader *self = (Reader *) reader;
  HlBuilder *builder = self->context->builder;
  gboolean has_caller = caller < hl_builder_peek (builder)->n_stacks;
  HlFunction function = { .module = HL_NONE, .file = HL_NONE };
  HlLocation location;

  if (!require (self, frame->function && (has_caller || caller == HOTLINE_NO_STACK), G_STRFUNC))
    return HOTLINE_NO_STACK;
  function.name = frame->function;
  if (frame->module)
    function.module = hl_builder_intern_module (builder, &(HlModule){ .path = frame->module });
  if (frame->file)
    function.file = hl_builder_intern_file (builder, frame->file, -1);
  location = (HlLocation){
    .function = hl_names_intern_function (builder, function, 0),
    .file = function.file,
    .line = frame->line,
  };
  return hl_builder_intern_stack (builder, has_caller ? caller : HL_NONE,
                                  hl_builder_intern_location (builder, &location));
}

static void
add_cost (HotlineReader *reader, uint32_t stack, uint32_t metric, int64_t cost)
{
  Reader *self = (Reader *) reader;
  HlBuilder *builder = self->context->builder;
  const HlProfile *so_far = hl_builder_peek (builder);

  if (require (self, stack < so_far->n_stacks && metric < so_far->n_metrics, G_STRFUNC))
    hl_builder_add_sample_value (builder, hl_builder_intern_sample (builder, stack), metric, cost);
}

static HlScore
score (const char *prefix, gsize length)
{
  return find_plugin (prefix, length) ? HL_SCORE_CERTAIN : HL_SCORE_NO;
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  gsize length;
  const char *prefix = hl_input_peek (context->input, HL_FORMAT_PREFIX_BYTES, &length);
  Reader self = {
    .functions = {
        .read_line = read_line,
        .read_bytes = read_bytes,
        .add_metric = add_metric,
        .add_stack = add_stack,
        .add_cost = add_cost,
        .warn = warn,
        .fail = fail,
    },
    .context = context,
    .plugin = find_plugin (prefix, length),
  };

  if (!self.plugin)
    return hl_format_fail_at_byte (error, 0, _ ("No plugin reads it"));
  hl_builder_set_format (context->builder, self.plugin->name);
  self.plugin->load (&self.functions);
  if (hl_builder_peek (context->builder)->n_metrics == 0)
    fail (&self.functions, _ ("The plugin found no metric"));
  if (!self.error)
    return TRUE;
  g_propagate_error (error, self.error);
  return FALSE;
}

const HlFormat hl_plugins_format = {
  .name = "plugin",
  .score = score,
  .load = load,
};
