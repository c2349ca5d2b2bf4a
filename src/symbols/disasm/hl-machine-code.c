#include "symbols/disasm/hl-machine-code.h"

#include "model/hl-run.h"
#include "symbols/hl-demangle.h"

static const char *
intern (HlMachineCode *self, const char *text)
{
  g_autofree char *valid =
      text && !g_utf8_validate (text, -1, NULL) ? g_utf8_make_valid (text, -1) : NULL;

  return text ? g_string_chunk_insert_const (self->strings, valid ? valid : text) : NULL;
}

/* Takes `bytes`. */
static HlMachineCode *
decode (guint machine, guint64 start, GBytes *bytes, GError **error)
{
  g_autoptr (HlMachineCode) self = g_new0 (HlMachineCode, 1);

  self->machine = machine;
  self->start = start;
  self->end = start + g_bytes_get_size (bytes);
  self->symbol = "";
  self->bytes = bytes;
  self->notes = g_array_new (FALSE, TRUE, sizeof (HlInstructionNote));
  self->frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  self->strings = g_string_chunk_new (4096);
  if (!(self->instructions = hl_disassemble (machine, start, bytes, self->strings, error)))
    return NULL;
  g_array_set_size (self->notes, self->instructions->len);
  return g_steal_pointer (&self);
}

void
hl_machine_code_free (HlMachineCode *self)
{
  g_bytes_unref (self->bytes);
  g_clear_pointer (&self->instructions, g_array_unref);
  g_array_unref (self->notes);
  g_array_unref (self->frames);
  g_string_chunk_free (self->strings);
  g_free (self);
}

HlId
hl_machine_code_find (const HlMachineCode *self, guint64 address)
{
  if (address < self->start || address >= self->end)
    return HL_NONE;
  return hl_count_at_or_below (self->instructions->data, self->instructions->len,
                               sizeof (HlInstruction), address)
         - 1;
}

/* From a binary */

static const char *
name_target (HlMachineCode *self, HlBinary *binary, guint64 target)
{
  const HlSymbol *symbol = target && (target < self->start || target >= self->end)
                               ? hl_binary_find_symbol (binary, target)
                               : NULL;
  g_autofree char *name = NULL;

  /* The suffix is all that tells a function's cold part from the function. */
  if (symbol && !strstr (symbol->name, ".cold"))
    name = hl_demangle (symbol->name);
  return symbol ? intern (self, name ? name : symbol->name) : NULL;
}

HlMachineCode *
hl_machine_code_read (HlBinary *binary, guint64 address, GError **error)
{
  const HlSymbol *symbol = hl_binary_find_symbol (binary, address);
  gsize length = symbol ? symbol->end - symbol->start : 0;
  const guint8 *bytes = length > 0 && length <= HL_MAX_CODE_BYTES
                            ? hl_binary_get_bytes (binary, symbol->start, length)
                            : NULL;
  HlMachineCode *self = bytes ? decode (hl_binary_get_facts (binary)->machine, symbol->start,
                                        g_bytes_new (bytes, length), error)
                              : NULL;

  if (!self)
    return NULL;
  self->symbol = intern (self, symbol->name);
  for (guint i = 0; i < self->instructions->len; i++)
    {
      const HlInstruction *instruction = &g_array_index (self->instructions, HlInstruction, i);
      HlInstructionNote *note = &g_array_index (self->notes, HlInstructionNote, i);

      note->target_name = name_target (self, binary, instruction->target);
      note->first_frame = self->frames->len;
      hl_binary_describe (binary, instruction->address, self->frames);
      note->n_frames = self->frames->len - note->first_frame;
    }
  for (guint i = 0; i < self->frames->len; i++)
    {
      HlFrame *frame = &g_array_index (self->frames, HlFrame, i);

      *frame = (HlFrame){ intern (self, frame->symbol), .file = intern (self, frame->file),
                          .line = frame->line };
    }
  return self;
}

/* In a stored run. Notes name their strings by position, from 1; 0 is none. */

static guint32
number_string (GHashTable *numbers, GVariantBuilder *strings, const char *text)
{
  if (text && !g_hash_table_contains (numbers, text))
    {
      g_hash_table_insert (numbers, (gpointer) text,
                           GUINT_TO_POINTER (g_hash_table_size (numbers) + 1));
      g_variant_builder_add (strings, "s", text);
    }
  return GPOINTER_TO_UINT (g_hash_table_lookup (numbers, text));
}

void
hl_machine_code_store (const HlMachineCode *self,
                       const char *module,
                       GVariantBuilder *code,
                       GVariantBuilder *notes)
{
  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
  GVariantBuilder strings = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("as"));
  GVariantBuilder rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(tua(uuu))"));

  for (guint i = 0; i < self->notes->len; i++)
    {
      const HlInstructionNote *note = &g_array_index (self->notes, HlInstructionNote, i);
      GVariantBuilder frames = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(uuu)"));

      for (guint f = 0; f < note->n_frames; f++)
        {
          const HlFrame *frame = &g_array_index (self->frames, HlFrame, note->first_frame + f);

          g_variant_builder_add (&frames, "(uuu)", number_string (numbers, &strings, frame->symbol),
                                 number_string (numbers, &strings, frame->file), frame->line);
        }
      g_variant_builder_add (&rows, "(tua(uuu))",
                             g_array_index (self->instructions, HlInstruction, i).address,
                             number_string (numbers, &strings, note->target_name), &frames);
    }
  g_variant_builder_add (code, "(sut@ay)", module, self->machine, self->start,
                         g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, self->bytes, TRUE));
  g_variant_builder_add (notes, HL_CODE_NOTES_TYPE, module, self->start, self->symbol, &strings,
                         &rows);
}

static const char *
find_string (HlMachineCode *self, const char *const *strings, gsize n_strings, guint32 number)
{
  return number > 0 && number <= n_strings ? intern (self, strings[number - 1]) : NULL;
}

static void
restore_rows (HlMachineCode *self, GVariant *texts, GVariantIter *rows)
{
  gsize n;
  g_autofree const char **strings = g_variant_get_strv (texts, &n);
  GVariantIter *frames;
  guint64 address;
  guint32 target, symbol, file, line;

  while (g_variant_iter_loop (rows, "(tua(uuu))", &address, &target, &frames))
    {
      HlInstructionNote note = { find_string (self, strings, n, target), self->frames->len };
      HlId i = hl_machine_code_find (self, address);

      for (; g_variant_iter_next (frames, "(uuu)", &symbol, &file, &line); note.n_frames++)
        {
          HlFrame frame = { find_string (self, strings, n, symbol),
                            .file = find_string (self, strings, n, file), .line = line };

          g_array_append_val (self->frames, frame);
        }
      if (i != HL_NONE)
        g_array_index (self->notes, HlInstructionNote, i) = note;
    }
}

static void
restore_notes (HlMachineCode *self, GVariant *run_data, const char *module)
{
  g_autoptr (GVariant) list = hl_run_find_list (run_data, "code-notes", "a" HL_CODE_NOTES_TYPE);

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) texts = NULL;
      g_autoptr (GVariantIter) rows = NULL;
      const char *path, *symbol;
      guint64 start;

      g_variant_get_child (list, i, "(&st&s@asa(tua(uuu)))", &path, &start, &symbol, &texts, &rows);
      if (start == self->start && g_str_equal (path, module))
        {
          self->symbol = intern (self, symbol);
          restore_rows (self, texts, rows);
          return;
        }
    }
}

HlMachineCode *
hl_machine_code_restore (GVariant *run_data, const char *module, guint64 address, GError **error)
{
  g_autoptr (GVariant) list = hl_run_find_list (run_data, "code", "a" HL_CODE_TYPE);

  for (gsize i = 0; list && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) bytes = NULL;
      HlMachineCode *self;
      const char *path;
      guint32 machine;
      guint64 start, length;

      g_variant_get_child (list, i, "(&sut@ay)", &path, &machine, &start, &bytes);
      length = g_variant_get_size (bytes);
      if (address < start || address - start >= length
          || length > MIN (HL_MAX_CODE_BYTES, G_MAXUINT64 - start) || !g_str_equal (path, module))
        continue;
      if ((self = decode (machine, start, g_variant_get_data_as_bytes (bytes), error)))
        restore_notes (self, run_data, module);
      return self;
    }
  return NULL;
}
