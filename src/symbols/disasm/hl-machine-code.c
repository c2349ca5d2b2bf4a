/* Disassembles a symbol and describes each instruction, from a binary or from a run's record. */

#include "symbols/disasm/hl-machine-code.h"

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
  const char *folded_name = symbol ? hl_binary_get_folded_name (binary, symbol) : NULL;
  g_autofree char *name = NULL;

  if (folded_name)
    return intern (self, folded_name);
  /* The suffix is all that tells a function's cold part from the function. */
  if (symbol && !strstr (symbol->name, ".cold"))
    name = hl_demangle (symbol->name);
  return symbol ? intern (self, name ? name : symbol->name) : NULL;
}

HlMachineCode *
hl_machine_code_read (HlBinary *binary, guint64 address, GError **error)
{
  g_return_val_if_fail (binary != NULL, NULL);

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

      *frame = (HlFrame){ .symbol = intern (self, frame->symbol),
                          .file = intern (self, frame->file),
                          .line = frame->line };
    }
  return self;
}

/* In a stored run. Notes name their strings by position, from 1; 0 is none. */

static guint32
number_string (GHashTable *numbers, GStrvBuilder *strings, const char *text)
{
  if (text && !g_hash_table_contains (numbers, text))
    {
      g_hash_table_insert (numbers, (gpointer) text,
                           GUINT_TO_POINTER (g_hash_table_size (numbers) + 1));
      g_strv_builder_add (strings, text);
    }
  return GPOINTER_TO_UINT (g_hash_table_lookup (numbers, text));
}

void
hl_machine_code_store (const HlMachineCode *self, const char *module, HlRecord *record)
{
  g_return_if_fail (self != NULL && module != NULL && record != NULL);

  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();
  GVariantBuilder rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (HL_STORED_NOTES_TYPE));
  g_auto (GStrv) names = NULL;
  g_autoptr (GVariant) notes = NULL;

  for (guint i = 0; i < self->notes->len; i++)
    {
      const HlInstructionNote *note = &g_array_index (self->notes, HlInstructionNote, i);
      GVariantBuilder frames = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(uuu)"));

      for (guint f = 0; f < note->n_frames; f++)
        {
          const HlFrame *frame = &g_array_index (self->frames, HlFrame, note->first_frame + f);

          g_variant_builder_add (&frames, "(uuu)", number_string (numbers, strings, frame->symbol),
                                 number_string (numbers, strings, frame->file), frame->line);
        }
      g_variant_builder_add (&rows, "(tua(uuu))",
                             g_array_index (self->instructions, HlInstruction, i).address,
                             number_string (numbers, strings, note->target_name), &frames);
    }
  names = g_strv_builder_end (strings);
  notes = g_variant_ref_sink (g_variant_builder_end (&rows));
  hl_record_add_code (record, &(HlStoredCode){ .module = (char *) module,
                                               .machine = self->machine,
                                               .start = self->start,
                                               .bytes = self->bytes,
                                               .symbol = (char *) self->symbol,
                                               .strings = names,
                                               .notes = notes });
}

static const char *
find_string (HlMachineCode *self, const char *const *strings, gsize n_strings, guint32 number)
{
  return number > 0 && number <= n_strings ? intern (self, strings[number - 1]) : NULL;
}

static void
restore_notes (HlMachineCode *self, const HlStoredCode *stored)
{
  const char *const *strings = (const char *const *) stored->strings;
  gsize n = g_strv_length (stored->strings);
  GVariantIter rows, *frames;
  guint64 address;
  guint32 target, symbol, file, line;

  self->symbol = intern (self, stored->symbol);
  g_variant_iter_init (&rows, stored->notes);
  while (g_variant_iter_loop (&rows, "(tua(uuu))", &address, &target, &frames))
    {
      HlInstructionNote note = { .target_name = find_string (self, strings, n, target),
                                 .first_frame = self->frames->len };
      HlId i = hl_machine_code_find (self, address);

      while (g_variant_iter_next (frames, "(uuu)", &symbol, &file, &line))
        {
          HlFrame frame = { .symbol = find_string (self, strings, n, symbol),
                            .file = find_string (self, strings, n, file),
                            .line = line };

          g_array_append_val (self->frames, frame);
          note.n_frames++;
        }
      if (i != HL_NONE)
        g_array_index (self->notes, HlInstructionNote, i) = note;
    }
}

static gboolean
holds_address (const HlStoredCode *stored, const char *module, guint64 address)
{
  guint64 length = g_bytes_get_size (stored->bytes);
  gboolean is_sound = length <= MIN (HL_MAX_CODE_BYTES, G_MAXUINT64 - stored->start);

  return is_sound && address >= stored->start && address - stored->start < length
         && g_str_equal (stored->module, module);
}

HlMachineCode *
hl_machine_code_restore (const HlRecord *record,
                         const char *module,
                         guint64 address,
                         GError **error)
{
  g_return_val_if_fail (module != NULL, NULL);

  for (guint i = 0; record && i < record->code->len; i++)
    {
      const HlStoredCode *stored = record->code->pdata[i];
      HlMachineCode *self;

      if (!holds_address (stored, module, address))
        continue;
      self = decode (stored->machine, stored->start, g_bytes_ref (stored->bytes), error);
      if (self && stored->notes)
        restore_notes (self, stored);
      return self;
    }
  return NULL;
}
