/* Tests address spaces, the unwinder and the table of stacks, without any recording. */

#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#include "support/hl-test.h"
#include "symbols/unwind/hl-stack-table.h"
#include "symbols/unwind/hl-unwinder.h"

/* Where a made-up process has its code and its stack. */
#define CODE 0x7000000000
#define STACK 0x7ff0000000

typedef struct
{
  HlImageSet *images;
  HlAddressSpace *space;
  HlUnwinder *unwinder;
  HlStackTable *table;
  HlRawStack stack;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->images = hl_image_set_new (&(HlImageSearch){ 0 });
  self->space = hl_address_space_new (self->images, getpid ());
  self->unwinder = hl_unwinder_new ();
  self->table = hl_stack_table_new (self->images);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  hl_stack_table_free (self->table);
  hl_unwinder_free (self->unwinder);
  hl_address_space_free (self->space);
  hl_image_set_free (self->images);
}

/* Unwinds `state`. The names of its functions, innermost first, must match the pattern. */
static void
check_unwinding (Fixture *self, const HlThreadState *state, HlStackEnd end, const char *pattern)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (GString) names = g_string_new (NULL);
  const HlProfile *profile = hl_builder_peek (builder);
  g_autofree HlId *stacks = NULL;
  HlId row;

  self->stack.depth = 0;
  hl_unwinder_unwind (self->unwinder, self->space, state, &self->stack);
  row = hl_stack_table_add (self->table, self->space, 0, &self->stack);
  stacks = hl_stack_table_export (self->table, builder, NULL);
  for (HlId s = stacks[row]; s != HL_NONE; s = profile->stack_parent[s])
    g_string_append_printf (names, "%s;",
                            profile->functions[hl_profile_get_stack_function (profile, s)].name);
  if (!g_pattern_match_simple (pattern, names->str))
    g_error ("%s is not %s", names->str, pattern);
  g_assert_cmpint (self->stack.end, ==, end);
}

static void
check_place (HlAddressSpace *space, guint64 address, const char *path, guint64 wanted)
{
  guint64 place = 0;
  const HlImage *image = hl_address_space_find (space, address, &place);

  g_assert_cmpstr (image ? image->path : NULL, ==, path);
  g_assert_cmphex (place, ==, wanted);
}

static void
test_mappings (Fixture *self, gconstpointer unused)
{
  g_autoptr (HlAddressSpace) child = hl_address_space_new (self->images, 2);

  hl_address_space_map (self->space, 0x1000, 0x4000, 0x2000, "/a b", NULL);
  hl_address_space_copy_from (child, self->space);
  hl_address_space_map (self->space, 0x2000, 0x1000, 0, "/c", NULL);

  check_place (self->space, 0xfff, NULL, 0);
  check_place (self->space, 0x1fff, "/a b", 0x2fff);
  check_place (self->space, 0x2000, "/c", 0);
  check_place (self->space, 0x3000, "/a b", 0x4000);
  check_place (self->space, 0x5000, NULL, 0);
  check_place (child, 0x2000, "/a b", 0x3000);

  hl_address_space_map (self->space, 0x1800, 0x2000, 0, "/d", NULL);
  check_place (self->space, 0x2000, "/d", 0x800);
  check_place (self->space, 0x3800, "/a b", 0x4800);
}

static guint64
find_label (const char *name)
{
  g_autofree char *line = hl_test_run ("nm frames | grep ' %s$'", name);

  return CODE + strtoull (line, NULL, 16);
}

/* Unwinds made-up stacks through programs/frames.S. Each call there is the last instruction of its
 * function, so it returns to the start of the next. */
static void
check_frames (Fixture *self, guint machine, const char *compiler)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "frames", NULL);
  gboolean is_arm = machine == EM_AARCH64;
  guint64 words[4] = { 0 };
  HlThreadState state = { .machine = machine,
                          .stack_address = STACK,
                          .stack = (const guint8 *) words,
                          .stack_size = sizeof words };

  g_free (hl_test_run (
      "%s -nostdlib -shared -Wl,-Bsymbolic,--eh-frame-hdr $PROGRAMS/frames.S -o frames", compiler));
  hl_address_space_map (self->space, CODE, 1 << 20, 0, path, NULL);
  state.pc = find_label ("leaf");
  hl_thread_state_set (&state, is_arm ? HL_AARCH64_SP : HL_X86_64_SP, STACK);
  if (is_arm)
    hl_thread_state_set (&state, HL_AARCH64_RA, find_label ("outermost"));
  else
    words[0] = find_label ("outermost");
  /* The return address on AArch64 is signed, as with pointer authentication. */
  words[3] = find_label ("past_all") | (is_arm ? 0x2aULL << 48 : 0);
  check_unwinding (self, &state, HL_STACK_NEEDS_REGISTERS, "leaf;framed;" HL_BROKEN_STACK ";");

  hl_thread_state_set (&state, is_arm ? HL_AARCH64_FP : HL_X86_64_FP, STACK + 16);
  check_unwinding (self, &state, HL_STACK_COMPLETE, "leaf;framed;outermost;");

  /* A frame that claims to be its own caller's must not make a loop. */
  words[2] = STACK + 16;
  words[3] = find_label ("outermost");
  check_unwinding (self, &state, HL_STACK_BROKEN, "leaf;framed;framed;" HL_BROKEN_STACK ";");

  state.stack_size -= 1;
  check_unwinding (self, &state, HL_STACK_BROKEN, "leaf;framed;" HL_BROKEN_STACK ";");
}

/* A second stack, below the first. */
#define OTHER_STACK 0x1000

static gboolean
read_other_stack (gpointer words, guint64 address, guint64 *value)
{
  return hl_read_stack_word (words, 4 * sizeof *value, address - OTHER_STACK, value);
}

/* Goes on from check_frames(). A handler has interrupted a leaf on another stack, that of a fiber.
 */
static void
check_signal_and_fiber (Fixture *self, guint machine)
{
  gboolean is_arm = machine == EM_AARCH64;
  guint64 words[80] = { 0 }, other_words[4] = { 0 };
  /* The offsets of the registers are those in the kernel's headers. */
  guint64 *saved = is_arm ? words + (128 + 176 + 8) / 8 : words + 1 + 40 / 8;
  HlThreadState state = { .machine = machine,
                          .pc = find_label ("leaf"),
                          .stack_address = STACK,
                          .stack = (const guint8 *) words,
                          .stack_size = sizeof words };

  hl_thread_state_set (&state, is_arm ? HL_AARCH64_SP : HL_X86_64_SP, STACK);
  if (is_arm)
    {
      hl_thread_state_set (&state, HL_AARCH64_RA, find_label ("sigreturn"));
      saved[HL_AARCH64_RA] = find_label ("outermost");
    }
  else
    {
      words[0] = find_label ("sigreturn");
      other_words[0] = find_label ("outermost");
    }
  saved[is_arm ? 29 : 10] = OTHER_STACK + 16;
  saved[is_arm ? 31 : 15] = OTHER_STACK;
  saved[is_arm ? 32 : 16] = find_label ("leaf");
  other_words[3] = find_label ("fiber_end");
  check_unwinding (self, &state, HL_STACK_BROKEN, "leaf;sigreturn;leaf;*" HL_BROKEN_STACK ";");

  state.read_beyond = read_other_stack;
  state.read_data = other_words;
  check_unwinding (self, &state, HL_STACK_COMPLETE, "leaf;sigreturn;leaf;framed;fiber_end;");
}

/* The frame record of the innermost function is not at the top of its frame. */
static void
check_aarch64_frame_pointer (Fixture *self)
{
  guint64 words[8] = {
    [0] = STACK + 32, [1] = find_label ("undescribed"), [5] = find_label ("past_all")
  };
  HlThreadState state = { .machine = EM_AARCH64,
                          .pc = find_label ("undescribed"),
                          .stack_address = STACK,
                          .stack = (const guint8 *) words,
                          .stack_size = sizeof words };

  hl_thread_state_set (&state, HL_AARCH64_SP, STACK);
  hl_thread_state_set (&state, HL_AARCH64_FP, STACK);
  check_unwinding (self, &state, HL_STACK_COMPLETE, "undescribed;spacious;outermost;");
}

static void
test_aarch64 (Fixture *self, gconstpointer unused)
{
  if (!hl_test_needs_program ("clang") || !hl_test_needs_program ("ld.lld"))
    return;
  check_frames (self, EM_AARCH64,
                "clang --target=aarch64-linux-gnu -fuse-ld=lld -Wl,-z,separate-loadable-segments");
  check_signal_and_fiber (self, EM_AARCH64);
  check_aarch64_frame_pointer (self);
}

#ifdef __x86_64__
static void
test_x86_64 (Fixture *self, gconstpointer unused)
{
  check_frames (self, EM_X86_64, "gcc");
  check_signal_and_fiber (self, EM_X86_64);
}

static HlThreadState captured;
static guint8 captured_stack[1 << 16];

/* Keeps the registers and stack of this signal handler. The stack is read through the kernel, as a
 * sampler would; a sanitizer objects to copying whole frames. */
static void
capture (int signal_number)
{
  int memory = open ("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  ucontext_t context;
  const greg_t *registers = context.uc_mcontext.gregs;

  getcontext (&context);
  captured = (HlThreadState){ .machine = EM_X86_64,
                              .pc = registers[REG_RIP],
                              .stack_address = registers[REG_RSP],
                              .stack = captured_stack };
  hl_thread_state_set (&captured, HL_X86_64_SP, registers[REG_RSP]);
  hl_thread_state_set (&captured, HL_X86_64_FP, registers[REG_RBP]);
  captured.stack_size = pread (memory, captured_stack, sizeof captured_stack, registers[REG_RSP]);
  close (memory);
}

static int
compare_and_signal (const void *a, const void *b)
{
  raise (SIGUSR1);
  /* With this left to do, the call above is no tail call, and the function stays on the stack. */
  return 1;
}

static int
map_object (struct dl_phdr_info *object, size_t size, void *space)
{
  for (const ElfW (Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum; at++)
    if (at->p_type == PT_LOAD)
      hl_address_space_map (space, object->dlpi_addr + at->p_vaddr, at->p_filesz, at->p_offset,
                            object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe", NULL);
  return 0;
}

static void
test_own_process (Fixture *self, gconstpointer unused)
{
  int numbers[] = { 2, 1 };

  sigaction (SIGUSR1, &(struct sigaction){ .sa_handler = capture }, NULL);
  qsort (numbers, G_N_ELEMENTS (numbers), sizeof (int), compare_and_signal);
  dl_iterate_phdr (map_object, self->space);
  check_unwinding (self, &captured, HL_STACK_COMPLETE,
                   "capture;*;compare_and_signal;*;test_own_process;*;main;*;_start;");
}
#endif

static void
test_growing_jit_map (void)
{
  g_autofree char *path = hl_test_write_file ("map", "1000 10 first one\n2000 10 sec");
  HlSymbolList *list = hl_symbol_list_new_for_jit (path);

  hl_symbol_list_update (list);
  g_assert_cmpstr (hl_symbol_list_find (list, 0x100f), ==, "first one");
  g_assert_null (hl_symbol_list_find (list, 0x1010));
  g_assert_null (hl_symbol_list_find (list, 0x2000));

  g_free (hl_test_run ("printf 'ond\\n0x1000 0x8 again\\n' >>map"));
  hl_symbol_list_update (list);
  g_assert_cmpstr (hl_symbol_list_find (list, 0x2000), ==, "second");
  g_assert_cmpstr (hl_symbol_list_find (list, 0x1000), ==, "again");
  hl_symbol_list_free (list);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add ("/unwind/mappings", Fixture, NULL, set_up, test_mappings, tear_down);
  g_test_add ("/unwind/aarch64", Fixture, NULL, set_up, test_aarch64, tear_down);
#ifdef __x86_64__
  g_test_add ("/unwind/x86-64", Fixture, NULL, set_up, test_x86_64, tear_down);
  g_test_add ("/unwind/own-process", Fixture, NULL, set_up, test_own_process, tear_down);
#endif
  g_test_add_func ("/unwind/growing-jit-map", test_growing_jit_map);
  return g_test_run ();
}
