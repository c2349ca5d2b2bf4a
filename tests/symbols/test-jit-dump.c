/* jitdump files that are built here, byte by byte. */

#include <sys/mman.h>
#include <unistd.h>

#include "support/hl-test.h"
#include "symbols/jit/hl-jit-sites.h"
#include "symbols/jit/hl-v8-names.h"

#define V8_MARK 0xDEADBEEF
#define ELF_HEADER_BYTES 64

typedef struct
{
  GByteArray *bytes;
  gboolean is_big_endian;
  guint n_written;
  int fd;
  HlJitDump *dump;
} File;

typedef struct
{
  guint offset, line, column;
  const char *file;
} Line;

#define LINES(...) (const Line[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const Line[]){ __VA_ARGS__ }))

static void
put (File *self, guint64 value, guint size)
{
  for (guint i = 0; i < size; i++)
    {
      guint8 byte = value >> 8 * (self->is_big_endian ? size - 1 - i : i);

      g_byte_array_append (self->bytes, &byte, 1);
    }
}

/* A "0" in the text stands for a NUL. */
static void
put_file_name (File *self, const char *text)
{
  for (; *text; text++)
    put (self, *text == '0' ? 0 : (guint8) *text, 1);
  put (self, 0, 1);
}

static File
open_file (guint32 padding, gboolean is_big_endian)
{
  File self = { .bytes = g_byte_array_new (),
                .is_big_endian = is_big_endian,
                .fd = memfd_create ("dump", MFD_CLOEXEC) };
  const guint32 header[] = { 0x4A695444, 1, 40, 62, padding, 7, 0, 0, 0, 0 };

  self.dump = hl_jit_dump_new (dup (self.fd));
  for (guint i = 0; i < G_N_ELEMENTS (header); i++)
    put (&self, header[i], 4);
  return self;
}

static void
close_file (File *self)
{
  g_byte_array_unref (self->bytes);
  hl_jit_dump_unref (self->dump);
  close (self->fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (File, close_file)

static void
flush_until (File *self, guint end)
{
  gssize length = end - self->n_written;

  g_assert_cmpint (write (self->fd, self->bytes->data + self->n_written, length), ==, length);
  self->n_written = end;
}

static void
begin_record (File *self, guint kind, gsize body_bytes, guint64 time_ns)
{
  put (self, kind, 4);
  put (self, 16 + body_bytes, 4);
  put (self, time_ns, 8);
}

static void
add_load (File *self, guint64 time_ns, guint64 address, guint size, const char *name)
{
  const guint64 words[] = { 0, address, address, size, 0 };

  begin_record (self, 0, sizeof words + strlen (name) + 1 + size, time_ns);
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    put (self, words[i], 8);
  g_byte_array_append (self->bytes, (const guint8 *) name, strlen (name) + 1);
  for (guint i = 0; i < size; i++)
    put (self, 0x90, 1);
}

static void
add_move (File *self, guint64 time_ns, guint64 from, guint64 to, guint size)
{
  const guint64 words[] = { 0, to, from, to, size, 0 };

  begin_record (self, 1, sizeof words, time_ns);
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    put (self, words[i], 8);
}

static void
add_lines (File *self, guint64 address, guint shift, const Line *lines, guint n)
{
  gsize size = 16;

  for (guint i = 0; i < n; i++)
    size += 16 + strlen (lines[i].file) + 1;
  begin_record (self, 2, size, 1);
  put (self, address, 8);
  put (self, n, 8);
  for (guint i = 0; i < n; i++)
    {
      put (self, address + shift + lines[i].offset, 8);
      put (self, lines[i].line, 4);
      put (self, lines[i].column, 4);
      put_file_name (self, lines[i].file);
    }
}

/* Lists frames as in "outer a.js:0; inner b.js:3". */
static char *
describe (HlBuilder *builder, HlJitFrames frames)
{
  const HlProfile *profile = hl_builder_peek (builder);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < frames.n_locations; i++)
    {
      const HlLocation *at = &profile->locations[frames.locations[i]];

      g_string_append_printf (text, "%s%s %s:%u", i > 0 ? "; " : "",
                              profile->functions[at->function].name,
                              at->file == HL_NONE ? "" : profile->files[at->file], at->line);
    }
  return g_string_free (text, FALSE);
}

static char *
look_up (File *self, guint64 address, guint64 time_ns)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  HlJitSites *sites = hl_jit_sites_new ();
  char *text;
  HlId site;

  hl_jit_sites_begin_sample (sites, self->dump, time_ns);
  site = hl_jit_sites_intern (sites, address, TRUE);
  /* What is written only after the sample must count too. */
  flush_until (self, self->bytes->len);
  hl_jit_sites_begin_export (sites, builder);
  text = describe (builder, hl_jit_sites_locate (sites, builder, site));
  hl_jit_sites_free (sites);
  return text;
}

#define check(self, address, time_ns, wanted)                                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *found_ = look_up (self, address, time_ns);                                    \
    g_assert_cmpstr (found_, ==, wanted);                                                          \
  }                                                                                                \
  G_STMT_END

static void
test_lines (gconstpointer shift)
{
  g_auto (File) file = open_file (0, FALSE);

  add_lines (&file, 0x1000, GPOINTER_TO_UINT (shift),
             LINES ({ 0, 3, 0, "a.jl" }, { 80, 9, 0, "int.jl" }, { 10, 4, 0, "a.jl" },
                    { 20, 5, 0, "\xff" }));
  add_load (&file, 10, 0x1000, 100, "julia_my_sum_12");
  add_lines (&file, 0x5000, 0, LINES ({ 0, 1, 0, "of other code" }));
  add_load (&file, 10, 0x2000, 100, "plain");
  add_move (&file, 20, 0x1000, 0x3000, 100);
  add_load (&file, 30, 0x1000, 50, "later");

  check (&file, 0x1009, 10, "my_sum a.jl:3");
  check (&file, 0x100a, 10, "my_sum a.jl:4");
  check (&file, 0x1014, 29, "my_sum a.jl:5");
  check (&file, 0x1014, 30, "later :0");
  check (&file, 0x1000, 9, "");
  check (&file, 0x1000 + 100, 10, "");
  check (&file, 0x2000, 10, "plain :0");
  check (&file, 0x3000 + 99, 20, "my_sum int.jl:9");
  check (&file, 0x2000, HL_JIT_NO_TIME, "plain :0");
  check (&file, 0x1000, HL_JIT_NO_TIME, "");
}

/* As V8 does, it gives inlined code the outer function's file, or what was left in freed memory. */
static void
add_v8_code (File *self)
{
  add_lines (self, 0x1000, ELF_HEADER_BYTES,
             LINES ({ 0, 2, 5, "x0y00z/m.js" }, { 2, 3, 7, "/m.js" }, { 4, 6, 1, "/m.js" }));
  add_load (self, 1, 0x1000, 100, "JS:^outer /m.js:1:15");
  add_lines (self, 0x2000, ELF_HEADER_BYTES,
             LINES ({ 0, 2, 5, "x0y00z/m.js" }, { 10, 3, 7, "/m.js" }, { 20, 2, 5, "/m.js" },
                    { 30, 77, 7, "/m.js" }, { 40, 5, 9, "0/m.js" }, { 50, 6, 1, "\xff" },
                    { 60, 7, 2, "/m.js" }));
  add_load (self, 2, 0x2000, 100, "JS:*outer /m.js:1:15");
  add_lines (self, 0x3000, ELF_HEADER_BYTES,
             LINES ({ 0, 5, 9, "/l.js" }, { 2, 6, 1, "/l.js" }, { 4, 7, 2, "/l.js" }));
  add_load (self, 3, 0x3000, 100, "JS:^inner /l.js:4:1");
}

static void
test_v8_inlining (void)
{
  g_auto (File) file = open_file (V8_MARK, FALSE);

  add_v8_code (&file);
  check (&file, 0x1002, 5, "outer /m.js:0");
  check (&file, 0x2000 + 9, 5, "outer /m.js:2");
  check (&file, 0x2000 + 10, 5, "outer /m.js:3");
  check (&file, 0x2000 + 30, 5, "outer /m.js:0");
  check (&file, 0x2000 + 40, 5, "outer /m.js:0; inner /l.js:5");
  /* Both functions have code at this line and column. */
  check (&file, 0x2000 + 50, 5, "outer /m.js:0; inner /l.js:6");
}

static void
test_v8_names (void)
{
  static const struct
  {
    const char *text, *wanted;
    HlV8Kind kind;
  } cases[] = {
    { "Eval:~ /my dir/a.js:1:1", "(top level)|/my dir/a.js|1", HL_V8_INTERPRETED },
    { "JS:^GET /users /my dir/a.js:3:9", "GET /users|/my dir/a.js|3", HL_V8_BASELINE },
    { "LazyCompile:*get v /b.js:5", "get v|/b.js|5", HL_V8_OPTIMIZED },
    { "JS:o+'open node:fs:7:2", "open|node:fs|7", HL_V8_OPTIMIZED },
    { "JS:open file:///a%20b.mjs?v=1:7:2", "open|/a b.mjs|7", HL_V8_INTERPRETED },
    { "JS:~ :1:12", "(anonymous)||1", HL_V8_INTERPRETED },
    { "JS:add-0-turbofan", "add-0-turbofan||0", HL_V8_INTERPRETED },
    { "Builtin:ArrayIndexOfSmi", "Array.prototype.indexOf||0", HL_V8_BUILTIN },
    { "Builtin:StringPrototypeSplit", "String.prototype.split||0", HL_V8_BUILTIN },
    { "Builtin:MathMax", "Math.max||0", HL_V8_BUILTIN },
    { "RegExp:a+", "RegExp /a+/||0", HL_V8_BUILTIN },
    { "RegExp.> src: 'a+' flags: 'g'", "RegExp /a+/||0", HL_V8_BUILTIN },
    { "Builtin:HasInPrototypeChain", "Builtin:HasInPrototypeChain||0", HL_V8_PLUMBING },
    { "BytecodeHandler:Add", "BytecodeHandler:Add||0", HL_V8_PLUMBING },
  };
  g_autoptr (GHashTable) scripts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      HlV8Name name = hl_v8_name_parse (cases[i].text, scripts);
      g_autofree char *found =
          g_strdup_printf ("%s|%s|%u", name.name, name.file ? name.file : "", name.line);

      g_assert_cmpstr (found, ==, cases[i].wanted);
      g_assert_cmpint (name.kind, ==, cases[i].kind);
      hl_v8_name_clear (&name);
    }
}

/* Code comes and moves at random, and the file is read while it is written. Each look-up must find
 * what a search of all events does. */
static void
test_random_history (gconstpointer is_big_endian)
{
  enum
  {
    N_EVENTS = 400,
    SPACE_BYTES = 20000,
  };
  g_auto (File) file = open_file (0, GPOINTER_TO_INT (is_big_endian));
  struct
  {
    guint address, size, name;
  } events[N_EVENTS]; /* each at the time of its index plus 1 */

  for (guint i = 0; i < N_EVENTS; i++)
    {
      events[i].address = g_test_rand_int_range (0, SPACE_BYTES);
      if (i > 0 && g_test_rand_int_range (0, 4) == 0)
        {
          events[i].size = events[i - 1].size;
          events[i].name = events[i - 1].name;
          add_move (&file, i + 1, events[i - 1].address, events[i].address, events[i].size);
        }
      else
        {
          g_autofree char *name = g_strdup_printf ("%u", i);

          events[i].size = g_test_rand_int_range (1, 3000);
          events[i].name = i;
          add_load (&file, i + 1, events[i].address, events[i].size, name);
        }
      flush_until (&file, g_test_rand_int_range ((int) file.n_written, (int) file.bytes->len));
      hl_jit_dump_update (file.dump);
    }
  flush_until (&file, file.bytes->len);
  hl_jit_dump_finish (file.dump);

  for (guint i = 0; i < 5000; i++)
    {
      HlJitContents contents = hl_jit_dump_get_contents (file.dump);
      guint address = g_test_rand_int_range (0, SPACE_BYTES);
      guint n = g_test_rand_int_range (1, N_EVENTS + 1);
      HlId code = hl_jit_dump_find (file.dump, address, n);

      while (n > 0 && address - events[n - 1].address >= events[n - 1].size)
        n--;
      g_assert_cmpint (code == HL_NONE, ==, n == 0);
      if (n > 0)
        g_assert_cmpuint (g_ascii_strtoull (contents.strings[contents.codes[code].name], NULL, 10),
                          ==, events[n - 1].name);
    }
}

/* Whatever becomes of the later bytes, the first function keeps its name. */
static void
test_damage (void)
{
  for (guint i = 0; i < 2000; i++)
    {
      g_auto (File) file = open_file (i % 2 ? V8_MARK : 0, FALSE);
      guint n_intact;

      add_load (&file, 1, 0x9000, 10, "intact");
      n_intact = file.bytes->len;
      add_v8_code (&file);
      add_move (&file, 4, 0x2000, 0x4000, 100);
      for (guint j = 0; j < 4; j++)
        file.bytes->data[g_test_rand_int_range ((int) n_intact, (int) file.bytes->len)] =
            g_test_rand_bit () ? 0xff : g_test_rand_int ();
      if (g_test_rand_bit ())
        g_byte_array_set_size (file.bytes,
                               g_test_rand_int_range ((int) n_intact, (int) file.bytes->len));
      for (guint address = 0x1028; address < 0x5000; address += 0x1000)
        g_free (look_up (&file, address, 5));
      check (&file, 0x9000, 1, "intact :0");
    }
}

static void
test_notes_damage (void)
{
  g_auto (File) file = open_file (0, FALSE);
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  HlJitSites *sites = hl_jit_sites_new ();

  put (&file, 0, 8);
  put (&file, 0, 8);
  flush_until (&file, file.bytes->len);
  hl_jit_sites_begin_sample (sites, file.dump, 1);
  hl_jit_sites_begin_export (sites, builder);
  hl_test_check_note (hl_builder_peek (builder), HL_NOTE_MISSING, "damaged");
  hl_jit_sites_free (sites);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/jit-dump/lines/plain", GUINT_TO_POINTER (0), test_lines);
  g_test_add_data_func ("/jit-dump/lines/shifted", GUINT_TO_POINTER (ELF_HEADER_BYTES), test_lines);
  g_test_add_func ("/jit-dump/v8/inlining", test_v8_inlining);
  g_test_add_func ("/jit-dump/v8/names", test_v8_names);
  g_test_add_data_func ("/jit-dump/history/little-endian", GINT_TO_POINTER (FALSE),
                        test_random_history);
  g_test_add_data_func ("/jit-dump/history/big-endian", GINT_TO_POINTER (TRUE),
                        test_random_history);
  g_test_add_func ("/jit-dump/damage/random", test_damage);
  g_test_add_func ("/jit-dump/damage/note", test_notes_damage);
  return g_test_run ();
}
