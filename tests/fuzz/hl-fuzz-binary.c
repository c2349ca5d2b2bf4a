/* Takes an ELF file through what a recording would: symbols, lines, unwinding and disassembly. */

#include "hl-fuzz.h"

#include <errno.h>
#include <unistd.h>

#include "sampler/python/hl-python-methods.h"
#include "symbols/disasm/hl-calls.h"
#include "symbols/elf/hl-module.h"
#include "symbols/elf/hl-symbolizer.h"
#include "symbols/unwind/hl-unwinder.h"

#define N_PLACES 48
#define STRIDE_BYTES 23
#define N_STACK_WORDS 32
#define MAP_START 0x10000000
#define STACK_START 0x70000000

/* Returns the offset of one of N_PLACES places to look up. They lie near the end of the code. */
static guint64
get_place (const HlBinary *binary, guint index)
{
  return (hl_binary_get_facts (binary)->text_end - index * STRIDE_BYTES) % MAP_START;
}

/* The stack holds addresses of the code and of itself, so that unwinding gets somewhere. */
static void
unwind (const HlBinary *binary, const char *path)
{
  g_autoptr (HlImageSet) images = hl_image_set_new (&(HlImageSearch){ 0 });
  g_autoptr (HlAddressSpace) space = hl_address_space_new (images, 1);
  g_autoptr (HlUnwinder) unwinder = hl_unwinder_new ();
  g_autofree HlRawStack *stack = g_new (HlRawStack, 1);
  guint64 words[N_STACK_WORDS];
  HlThreadState state = {
    .machine = hl_binary_get_facts (binary)->machine == EM_AARCH64 ? EM_AARCH64 : EM_X86_64,
    .stack_address = STACK_START,
    .stack = (const guint8 *) words,
    .stack_size = sizeof words,
  };

  hl_address_space_map (space, MAP_START, MAP_START, 0, path, NULL);
  for (guint i = 0; i < N_STACK_WORDS; i++)
    words[i] = i % 3 ? MAP_START + get_place (binary, i) : STACK_START + 8 * (i + 3);
  for (guint i = 0; i < HL_N_REGISTERS; i++)
    hl_thread_state_set (&state, i, STACK_START);
  for (guint i = 0; i < N_PLACES; i++)
    {
      state.pc = MAP_START + get_place (binary, i);
      stack->depth = 0;
      stack->kernel_depth = 0;
      hl_unwinder_unwind (unwinder, space, &state, stack);
    }
}

/* Looks at the file under a name by which it is also its own package of split DWARF. */
static void
describe_with_package (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *program = g_strconcat (g_get_home_dir (), "/fuzzed-", name, NULL);
  g_autofree char *package = g_strconcat (program, ".dwp", NULL);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  g_autoptr (HlBinary) binary = NULL;

  if ((symlink (path, program) != 0 && errno != EEXIST)
      || (symlink (path, package) != 0 && errno != EEXIST))
    g_error ("Cannot link to %s: %s", path, g_strerror (errno));
  binary = hl_binary_open (program, NULL, NULL);
  for (guint i = 0; binary && i < N_PLACES; i++)
    hl_binary_describe (binary, get_place (binary, i), frames);
}

/* As if the binary were loaded at its own addresses. */
static gsize
copy_from_binary (gpointer binary, guint64 address, gpointer buffer, gsize size)
{
  const guint8 *bytes = hl_binary_get_bytes (binary, address, size);

  if (bytes)
    memcpy (buffer, bytes, size);
  return bytes ? size : 0;
}

void
hl_fuzz_binary (const char *path, guint choice)
{
  g_autoptr (HlBinary) binary = hl_binary_open (path, NULL, NULL);
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlSymbolizer) symbolizer = NULL;
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (GArray) methods = NULL;

  if (!binary)
    return;
  hl_binary_uses_gprof (binary);
  methods = hl_python_methods_find (binary, 0, copy_from_binary, binary);
  if (methods)
    hl_python_methods_look_up (methods, get_place (binary, 1));
  hl_binary_find_producer (binary, get_place (binary, 1));
  hl_builder_set_format (builder, "gmon");
  hl_builder_set_shape (builder, HL_SHAPE_ARCS);
  hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  symbolizer = hl_symbolizer_new (builder, binary, hl_binary_intern_module (binary, builder));
  for (guint i = 0; i < N_PLACES; i++)
    {
      guint64 address = hl_binary_find_call (binary, get_place (binary, i), 16, 0);
      HlId location = hl_symbolizer_locate_flat (symbolizer, address);

      hl_builder_add_sample_value (builder, hl_builder_intern_self_sample (builder, location), 0,
                                   1);
    }
  describe_with_package (path);
  unwind (binary, path);
  /* Analysing the profile disassembles the code, and finds its loops. */
  profile = hl_builder_finish (builder, NULL);
  if (profile)
    hl_fuzz_profile (profile, choice);
}
