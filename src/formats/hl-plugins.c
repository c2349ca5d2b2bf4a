/* Loads outside plugins, and gives them the functions of hotline-plugin.h. All of them together are
 * one row in the table of formats. docs/plugins.md is the manual. */

#include "config.h"

#include <glib/gi18n.h>
#include <gmodule.h>

#include "base/hl-installation.h"
#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/hotline-plugin.h"
#include "symbols/hl-source-finder.h"

#define COPY_BYTES (1 << 20)

G_STATIC_ASSERT (HOTLINE_UNKNOWN == HL_UNKNOWN);

typedef struct
{
  HotlineReader functions; /* first, so that a plugin's pointer to it is one to the Reader */
  HlLoadContext *context;
  const HotlinePlugin *plugin;
  GError *error;
  const char *path; /* what get_path() gave; NULL before */
  GFile *copy;      /* the temporary file at that path; nullable */
  gboolean has_callers;
  HlId source_file; /* whose text is held; or HL_NONE */
  GStrv source;     /* NULL if it was not found */
  guint n_source_lines;
} Reader;

/* Returns why the module is of no use, or NULL. */
static char *
find_fault (GModule *module, const HotlinePlugin **plugin)
{
  if (!module)
    return g_strdup (g_module_error ());
  if (!g_module_symbol (module, "hotline_plugin", (gpointer *) plugin) || !*plugin)
    return g_strdup (_ ("it does not define hotline_plugin"));
  if ((*plugin)->abi < 1 || (*plugin)->abi > HOTLINE_PLUGIN_ABI)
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
  g_autofree char *installed = hl_installation_dup_path (HL_PLUGIN_DIR_FROM_BIN);
  GPtrArray *plugins = g_ptr_array_new ();

  add_folder (plugins, own);
  add_folder (plugins, installed);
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
  if (self->path)
    {
      g_autofree char *valid = g_utf8_make_valid (cause, -1);

      g_set_error_literal (&self->error, HL_ERROR, HL_ERROR_INVALID, valid);
    }
  else if (hl_input_get_line_number (input) > 0)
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
  self->has_callers |= has_caller;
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

static gboolean
copy_input (Reader *self)
{
  HlInput *input = self->context->input;
  g_autoptr (GFileIOStream) stream = NULL;
  const char *bytes;
  gsize length;

  self->copy = g_file_new_tmp ("hotline-XXXXXX", &stream, &self->error);
  while (self->copy && (bytes = hl_input_peek (input, COPY_BYTES, &length)) && length > 0)
    {
      if (!g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (stream)), bytes,
                                      length, NULL, self->context->cancellable, &self->error))
        return FALSE;
      hl_input_skip (input, length);
    }
  return self->copy != NULL;
}

static const char *
get_path (HotlineReader *reader)
{
  Reader *self = (Reader *) reader;
  const HlLoadContext *context = self->context;

  if (!require (self, self->path || hl_input_get_offset (context->input) == 0, G_STRFUNC))
    return NULL;
  if (!self->path && context->path && !hl_input_is_converted (context->input))
    self->path = context->path;
  else if (!self->path && copy_input (self))
    self->path = g_file_peek_path (self->copy);
  return self->path;
}

static int
is_cancelled (HotlineReader *reader)
{
  return g_cancellable_is_cancelled (((Reader *) reader)->context->cancellable);
}

static void
note (HotlineReader *reader, const char *text)
{
  Reader *self = (Reader *) reader;

  if (require (self, text != NULL, G_STRFUNC))
    hl_builder_add_note (self->context->builder, HL_NOTE_INFO, "%s", text);
}

static const char *
get_source_line (HotlineReader *reader, uint32_t stack)
{
  Reader *self = (Reader *) reader;
  const HlProfile *so_far = hl_builder_peek (self->context->builder);
  const HlLocation *at;

  if (!require (self, stack < so_far->n_stacks, G_STRFUNC))
    return NULL;
  at = &so_far->locations[so_far->stack_location[stack]];
  if (at->file == HL_NONE || at->line == 0)
    return NULL;
  if (at->file != self->source_file)
    {
      g_autoptr (HlSource) source = hl_source_find (so_far, at->file, self->context->folder);

      g_strfreev (self->source);
      self->source_file = at->file;
      self->source = source ? hl_source_dup_lines (source) : NULL;
      self->n_source_lines = self->source ? g_strv_length (self->source) : 0;
    }
  return at->line <= self->n_source_lines ? self->source[at->line - 1] : NULL;
}

static void
add_call_count (HotlineReader *reader, uint32_t stack, int64_t count)
{
  Reader *self = (Reader *) reader;
  HlBuilder *builder = self->context->builder;
  const HlProfile *so_far = hl_builder_peek (builder);

  if (require (self, stack < so_far->n_stacks && count >= 0, G_STRFUNC))
    hl_builder_add_function_calls (builder, hl_profile_get_stack_function (so_far, stack), count);
}

static void
add_calls (HotlineReader *reader,
           uint32_t site,
           uint32_t callee,
           int64_t count,
           uint32_t metric,
           int64_t cost)
{
  Reader *self = (Reader *) reader;
  HlBuilder *builder = self->context->builder;
  const HlProfile *so_far = hl_builder_peek (builder);
  HlId arc;

  if (!require (self,
                MAX (site, callee) < so_far->n_stacks && metric < so_far->n_metrics
                    && (count >= 0 || count == HL_UNKNOWN),
                G_STRFUNC))
    return;
  hl_builder_set_shape (builder, HL_SHAPE_ARCS);
  arc = hl_builder_intern_arc (builder, so_far->stack_location[site],
                               hl_profile_get_stack_function (so_far, callee), count);
  hl_builder_add_arc_value (builder, arc, metric, cost);
}

static void
add_total (HotlineReader *reader, uint32_t stack, uint32_t metric, int64_t total)
{
  Reader *self = (Reader *) reader;
  HlBuilder *builder = self->context->builder;
  const HlProfile *so_far = hl_builder_peek (builder);

  if (!require (self, stack < so_far->n_stacks && metric < so_far->n_metrics, G_STRFUNC))
    return;
  hl_builder_set_shape (builder, HL_SHAPE_ARCS);
  hl_builder_add_function_total (builder, hl_profile_get_stack_function (so_far, stack), metric,
                                 total);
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
        .get_path = get_path,
        .is_cancelled = is_cancelled,
        .note = note,
        .get_source_line = get_source_line,
        .add_call_count = add_call_count,
        .add_calls = add_calls,
        .add_total = add_total,
    },
    .context = context,
    .plugin = find_plugin (prefix, length),
    .source_file = HL_NONE,
  };

  if (!self.plugin)
    return hl_format_fail_at_byte (error, 0, _ ("No plugin reads it"));
  hl_builder_set_format (context->builder, self.plugin->name);
  self.plugin->load (&self.functions);
  g_strfreev (self.source);
  if (self.copy)
    g_file_delete (self.copy, NULL, NULL);
  require (&self, !self.has_callers || hl_builder_peek (context->builder)->shape == HL_SHAPE_STACKS,
           "add_stack");
  if (hl_builder_peek (context->builder)->n_metrics == 0)
    fail (&self.functions, _ ("The plugin found no metric"));
  g_clear_object (&self.copy);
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
