/* A function with a source file gets no module, as a dump's name differs from run to run.
 *
 * V8's lines can be trusted only in optimised code. Its interpreted code has none, and those of its
 * baseline code have the offsets of bytecodes where addresses belong. */

#include "symbols/jit/hl-jit-symbolizer.h"

#include "symbols/elf/hl-symbol-table.h"
#include "symbols/jit/hl-v8-names.h"
#include "symbols/jit/hl-v8-positions.h"

#define V8_MODULE "[V8]"

typedef struct
{
  HlV8Kind kind;
  HlId function;
} V8Code;

struct _HlJitSymbolizer
{
  HlJitDump *dump;

  /* For V8: what is known of its code so far. */
  GArray *codes;            /* of V8Code */
  GArray *functions;        /* of HlV8Name; all tiers of a function are one */
  GHashTable *function_ids; /* by name and place */
  GHashTable *scripts;
  HlV8Positions *positions;
};

static void
clear_name (gpointer name)
{
  hl_v8_name_clear (name);
}

HlJitSymbolizer *
hl_jit_symbolizer_new (HlJitDump *dump)
{
  HlJitSymbolizer *self = g_new0 (HlJitSymbolizer, 1);

  self->dump = dump;
  self->codes = g_array_new (FALSE, FALSE, sizeof (V8Code));
  self->functions = g_array_new (FALSE, FALSE, sizeof (HlV8Name));
  g_array_set_clear_func (self->functions, clear_name);
  self->function_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->scripts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->positions = hl_v8_positions_new ();
  return self;
}

void
hl_jit_symbolizer_free (HlJitSymbolizer *self)
{
  g_array_unref (self->codes);
  g_array_unref (self->functions);
  g_hash_table_unref (self->function_ids);
  g_hash_table_unref (self->scripts);
  hl_v8_positions_free (self->positions);
  g_free (self);
}

/* Returns how many of a code's lines start at or before an address. */
static guint
count_lines_until (const HlJitContents *contents, const HlJitCode *code, guint64 address)
{
  if (code->n_lines == 0)
    return 0;
  return hl_count_at_or_below (&contents->lines[code->first_line], code->n_lines,
                               sizeof (HlJitLine), address - code->address);
}

static HlId
intern_file (HlBuilder *builder, const char *path)
{
  return path ? hl_builder_intern_file (builder, path, -1) : HL_NONE;
}

/* V8 */

/* Takes `name`. */
static HlId
intern_v8_function (HlJitSymbolizer *self, HlV8Name *name)
{
  g_autofree char *key = g_strdup_printf ("%u:%u:%s\n%s", name->line, name->column,
                                          name->file ? name->file : "", name->name);
  HlId id = self->functions->len;
  gpointer known;

  if (g_hash_table_lookup_extended (self->function_ids, key, NULL, &known))
    {
      hl_v8_name_clear (name);
      return GPOINTER_TO_UINT (known);
    }
  g_hash_table_insert (self->function_ids, g_steal_pointer (&key), GUINT_TO_POINTER (id));
  g_array_append_vals (self->functions, name, 1);
  return id;
}

static void
learn_v8_code (HlJitSymbolizer *self, const HlJitContents *contents, const HlJitCode *code)
{
  HlV8Name name = hl_v8_name_parse (contents->strings[code->name], self->scripts);
  V8Code learnt = { .kind = name.kind, .function = intern_v8_function (self, &name) };
  const HlJitLine *lines = code->n_lines > 0 ? &contents->lines[code->first_line] : NULL;

  g_array_append_val (self->codes, learnt);
  /* Optimised code starts with the position of the function itself, which its bytecode may lack. */
  if (lines && learnt.kind == HL_V8_OPTIMIZED && lines[0].line == name.line)
    hl_v8_positions_add (self->positions, learnt.function, lines[0].line, lines[0].column);
  if (!lines || learnt.kind != HL_V8_BASELINE)
    return;
  hl_v8_positions_add (self->positions, learnt.function, name.line, name.column);
  for (guint i = 0; i < code->n_lines; i++)
    hl_v8_positions_add (self->positions, learnt.function, lines[i].line, lines[i].column);
}

static HlId
locate_in_v8_function (HlJitSymbolizer *self,
                       HlBuilder *builder,
                       HlId id,
                       guint32 line,
                       gboolean is_inlined)
{
  const HlV8Name *name = &g_array_index (self->functions, HlV8Name, id);
  gboolean is_v8s = name->kind == HL_V8_BUILTIN || name->kind == HL_V8_PLUMBING;
  HlModule v8 = { .path = V8_MODULE, .state = HL_MODULE_FOUND };
  HlFunction function = {
    .name = name->name,
    .module = is_v8s ? hl_builder_intern_module (builder, &v8) : HL_NONE,
    .file = intern_file (builder, name->file),
    .line = name->file ? name->line : 0,
    .flags = is_v8s ? HL_FUNCTION_PLAIN : HL_FUNCTION_INTERPRETED,
  };
  /* A file may have many functions of one name, as methods and closures are. */
  guint64 distinction = (guint64) name->line << 32 | name->column;
  HlLocation location = {
    .function = hl_builder_intern_function (builder, &function, distinction),
    .file = function.file,
    .line = name->file ? line : 0,
    .is_inlined = is_inlined,
  };

  return hl_builder_intern_location (builder, &location);
}

static HlJitFrames
locate_in_v8 (HlJitSymbolizer *self,
              HlBuilder *builder,
              const HlJitContents *contents,
              HlId id,
              guint64 address)
{
  const HlJitCode *code = &contents->codes[id];
  HlJitFrames frames = { .n_locations = 1 };
  HlId owner = HL_NONE;
  guint32 line = 0;
  V8Code outer;
  guint n_lines;

  /* The baseline code of a function may come after that of a caller into which it was inlined. */
  while (self->codes->len < contents->n_codes)
    learn_v8_code (self, contents, &contents->codes[self->codes->len]);
  outer = g_array_index (self->codes, V8Code, id);
  n_lines = outer.kind == HL_V8_OPTIMIZED ? count_lines_until (contents, code, address) : 0;
  if (n_lines > 0)
    {
      const HlJitLine *lines = &contents->lines[code->first_line];

      owner = hl_v8_positions_find_owner (self->positions, outer.function, lines, code->n_lines,
                                          n_lines - 1);
      line = lines[n_lines - 1].line;
    }

  frames.is_plumbing = outer.kind == HL_V8_PLUMBING;
  frames.locations[0] = locate_in_v8_function (self, builder, outer.function,
                                               owner == outer.function ? line : 0, FALSE);
  if (owner != outer.function && owner != HL_NONE)
    frames.locations[frames.n_locations++] =
        locate_in_v8_function (self, builder, owner, line, TRUE);
  return frames;
}

/* Other compilers */

/* Julia makes "julia_NAME_NUMBER" for each set of argument types, or "japi1_…" and "japi3_…". A
 * call whose types are not known goes through a "jfptr_…". Returns NULL for any other name. */
static char *
clean_julia_name (const char *symbol, gboolean *is_plumbing)
{
  static const char *const prefixes[] = { "julia", "japi1", "japi3", "jfptr", NULL };
  const char *first = strchr (symbol, '_'), *last = strrchr (symbol, '_');
  g_autofree char *prefix = first ? g_strndup (symbol, first - symbol) : NULL;

  if (!first || last <= first + 1 || !g_ascii_isdigit (last[1])
      || !g_strv_contains (prefixes, prefix))
    return NULL;
  *is_plumbing = g_str_equal (prefix, "jfptr");
  return g_strndup (first + 1, last - first - 1);
}

static HlId
intern_file_of (HlBuilder *builder, const HlJitContents *contents, const HlJitLine *line)
{
  return intern_file (builder, line->file != HL_NONE ? contents->strings[line->file] : NULL);
}

/* A line of code that was inlined stays in the outer function, but in its own file. */
static HlJitFrames
locate_in_other (HlBuilder *builder, const HlJitContents *contents, HlId id, guint64 address)
{
  const HlJitCode *code = &contents->codes[id];
  const char *symbol = contents->strings[code->name];
  guint n_lines = count_lines_until (contents, code, address);
  HlJitFrames frames = { .n_locations = 1 };
  g_autofree char *name = clean_julia_name (symbol, &frames.is_plumbing);
  HlFunction function = { .name = name ? name : symbol, .module = HL_NONE, .file = HL_NONE };
  HlLocation location = { .file = HL_NONE };

  if (code->n_lines > 0)
    {
      function.file = intern_file_of (builder, contents, &contents->lines[code->first_line]);
      function.line = contents->lines[code->first_line].line;
    }
  if (n_lines > 0)
    {
      const HlJitLine *line = &contents->lines[code->first_line + n_lines - 1];

      location.file = intern_file_of (builder, contents, line);
      location.line = location.file != HL_NONE ? line->line : 0;
    }
  location.function = hl_builder_intern_function (builder, &function, 0);
  frames.locations[0] = hl_builder_intern_location (builder, &location);
  return frames;
}

HlJitFrames
hl_jit_symbolizer_locate (HlJitSymbolizer *self, HlBuilder *builder, HlId code, guint64 address)
{
  HlJitContents contents = hl_jit_dump_get_contents (self->dump);

  g_assert (code < contents.n_codes);

  return contents.is_from_v8 ? locate_in_v8 (self, builder, &contents, code, address)
                             : locate_in_other (builder, &contents, code, address);
}
