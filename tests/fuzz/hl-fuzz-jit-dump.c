/* Names addresses in all the code that a jitdump lists. */

#include "hl-fuzz.h"

#include <fcntl.h>

#include "symbols/jit/hl-jit-symbolizer.h"

#define N_PLACES 4

void
hl_fuzz_jit_dump (const char *path)
{
  g_autoptr (HlJitDump) dump = hl_jit_dump_new (open (path, O_RDONLY | O_CLOEXEC));
  g_autoptr (HlJitSymbolizer) symbolizer = hl_jit_symbolizer_new (dump);
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  HlJitContents contents;

  hl_jit_dump_finish (dump);
  contents = hl_jit_dump_get_contents (dump);
  for (guint i = 0; i < contents.n_codes * N_PLACES; i++)
    {
      const HlJitCode *code = &contents.codes[i / N_PLACES];
      guint64 address = code->address + (guint64) code->size * (i % N_PLACES) / N_PLACES;
      HlId found = hl_jit_dump_find (dump, address, i % 2 ? code->time_ns : HL_JIT_NO_TIME);

      if (found == HL_NONE)
        continue;
      g_assert_cmpuint (address - contents.codes[found].address, <, contents.codes[found].size);
      hl_jit_symbolizer_locate (symbolizer, builder, found, address);
    }
}
