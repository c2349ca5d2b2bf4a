/* Names and lines in binaries as they are shipped: packed, split, stripped and folded. A program in
 * such a form must read, at every address, as the same program does in its plain form. */

#include "analysis/query/hl-origin.h"
#include "support/hl-test.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/elf/hl-symbolizer.h"

#define N_DAMAGED_COPIES 40

/* Compiles two units, so that the second has offsets into what they share. */
#define COMPILE                                                                                    \
  "$CC -O2 $FLAGS -c $PROGRAMS/lambdas.cc && "                                                     \
  "$CC -O2 $FLAGS -Dmain=other -c $PROGRAMS/twins.c && "                                           \
  "$CC twins.o lambdas.o -lstdc++ -pthread -o program"

typedef struct
{
  const char *name;
  const char *compiler;
  const char *flags;   /* NULL to start from a copy of the plain program */
  const char *command; /* changes "program" */
  const char *tool;    /* a command that must work; nullable */
} Form;

#define SEPARATE "objcopy --only-keep-debug program program.debug && "
#define LINK " && objcopy -S --add-gnu-debuglink=program.debug program"
#define HAS_ZSTD "objcopy --help | grep -q zstd"
#define LLVM_DWP "llvm-dwp *.dwo -o program.dwp && rm *.dwo"

static const Form forms[] = {
  { .name = "zlib",
    .compiler = "gcc",
    .command = "objcopy --compress-debug-sections=zlib program" },
  { .name = "zdebug",
    .compiler = "gcc",
    .command = "objcopy --compress-debug-sections=zlib-gnu program" },
  { .name = "zstd",
    .compiler = "gcc",
    .command = "objcopy --compress-debug-sections=zstd program",
    .tool = HAS_ZSTD },
  { .name = "separate-zdebug",
    .compiler = "gcc",
    .command = SEPARATE "objcopy --compress-debug-sections=zlib-gnu program.debug" LINK },
  { .name = "dwz-zstd",
    .compiler = "gcc",
    .command = SEPARATE "cp program.debug twin && mkdir shared && "
                        "dwz -r -m shared/common program.debug twin && "
                        "objcopy --compress-debug-sections=zstd program.debug && "
                        "objcopy --compress-debug-sections=zstd shared/common" LINK,
    .tool = HAS_ZSTD " && dwz --version" },
  { .name = "dwo-4", .compiler = "gcc", .flags = "-gdwarf-4 -gsplit-dwarf", .command = "true" },
  { .name = "dwo-5-zstd",
    .compiler = "gcc",
    .flags = "-gdwarf-5 -gsplit-dwarf",
    .command = "objcopy --compress-debug-sections=zstd lambdas.dwo",
    .tool = HAS_ZSTD },
  { .name = "dwp-gcc-4",
    .compiler = "gcc",
    .flags = "-gdwarf-4 -gsplit-dwarf",
    .command = "dwp -e program && rm *.dwo",
    .tool = "dwp --version" },
  { .name = "dwp-clang-4",
    .compiler = "clang",
    .flags = "-gdwarf-4 -gsplit-dwarf -fsplit-dwarf-inlining",
    .command = LLVM_DWP,
    .tool = "llvm-dwp --version" },
  { .name = "dwp-clang-5",
    .compiler = "clang",
    .flags = "-gdwarf-5 -gsplit-dwarf",
    .command = LLVM_DWP,
    .tool = "llvm-dwp --version" },
};

static HlBinary *
open_binary (const char *name)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);
  g_autoptr (GError) error = NULL;
  HlBinary *binary = hl_binary_open (path, NULL, &error);

  g_assert_no_error (error);
  return binary;
}

static GElf_Shdr
get_section (HlBinary *binary, const char *name)
{
  GElf_Shdr header;

  g_assert_nonnull (gelf_getshdr (hl_binary_find_section (binary, name), &header));
  return header;
}

/* Returns a profile with a location for each frame of each address of a program's code. */
static HlProfile *
locate_all (const char *name, GString *stacks)
{
  g_autoptr (HlBinary) binary = open_binary (name);
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlSymbolizer) symbolizer =
      hl_symbolizer_new (builder, binary, hl_binary_intern_module (binary, builder));
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (HlId));
  GElf_Shdr text = get_section (binary, ".text");
  const HlProfile *profile = hl_builder_peek (builder);
  /* Go and Rust bring much code of their own. */
  guint step = text.sh_size > 65536 ? 3 : 1;

  hl_builder_set_format (builder, "gmon");
  hl_builder_set_shape (builder, HL_SHAPE_ARCS);
  hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  for (guint64 address = text.sh_addr; address < text.sh_addr + text.sh_size; address += step)
    {
      g_array_set_size (locations, 0);
      hl_symbolizer_locate (symbolizer, address, locations);
      for (guint i = 0; stacks && i < locations->len; i++)
        {
          const HlLocation *at = &profile->locations[g_array_index (locations, HlId, i)];

          g_string_append_printf (stacks, "%s%s:%u", i > 0 ? " > " : "\n",
                                  profile->functions[at->function].name, at->line);
          if (at->file != HL_NONE)
            g_string_append_printf (stacks, "(%s)", strrchr (profile->files[at->file], '/') ?: "");
        }
    }
  hl_builder_add_sample_value (builder, hl_builder_intern_self_sample (builder, 0), 0, 1);
  return hl_builder_finish (builder, NULL);
}

/* Lists the frames of each address on a line, as in "main:3(/a.c) > inlined:9(/a.h)". */
static char *
list_stacks (const char *name)
{
  GString *stacks = g_string_new (NULL);
  g_autoptr (HlProfile) profile = locate_all (name, stacks);

  g_assert_nonnull (profile);
  return g_string_free (stacks, FALSE);
}

static void
check_same_stacks (const char *plain_name, const char *name, const char *wanted)
{
  g_autofree char *plain = list_stacks (plain_name);
  g_autofree char *other = list_stacks (name);
  g_auto (GStrv) plain_lines = g_strsplit (plain, "\n", -1);
  g_auto (GStrv) other_lines = g_strsplit (other, "\n", -1);

  g_assert_nonnull (strstr (plain, wanted));
  for (guint i = 0; plain_lines[i]; i++)
    g_assert_cmpstr (other_lines[i], ==, plain_lines[i]);
}

/* Changes random bytes at the start of a section of a file, and then looks the program up. */
static void
check_damage (const char *name, const char *section_name)
{
  g_autoptr (HlBinary) binary = open_binary (name);
  g_autofree char *path = g_strdup (binary->facts.path);
  GElf_Shdr section = get_section (binary, section_name);
  g_autofree char *contents = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  for (guint i = 0; i < N_DAMAGED_COPIES; i++)
    {
      g_autofree char *copy = g_memdup2 (contents, size);
      g_autoptr (HlProfile) profile = NULL;

      for (guint j = 0; j <= i % 4; j++)
        copy[section.sh_offset + g_test_rand_int_range (0, (int) MIN (section.sh_size, 256))] =
            (char) g_test_rand_int ();
      g_assert_true (g_file_set_contents_full (path, copy, (gssize) size, G_FILE_SET_CONTENTS_NONE,
                                               0600, NULL));
      profile = locate_all ("program", NULL);
      g_assert_nonnull (profile);
    }
}

static void
test_form (gconstpointer data)
{
  const Form *form = data;

  if (!hl_test_needs_program (form->compiler)
      || (form->tool && !hl_test_needs_command (form->tool)))
    return;
  g_free (hl_test_run ("CC=%s FLAGS=-g; " COMPILE " && cp program plain", form->compiler));
  if (form->flags)
    g_free (hl_test_run ("CC=%s FLAGS='%s'; " COMPILE, form->compiler, form->flags));
  g_free (hl_test_run ("%s", form->command));
  check_same_stacks ("plain", "program", "(/stl_algo.h) > ");

  if (g_str_has_prefix (form->name, "dwp"))
    check_damage ("program.dwp", ".debug_cu_index");
  if (g_str_equal (form->name, "zstd"))
    check_damage ("program", ".debug_abbrev");
}

static void
test_damaged_regions (void)
{
  static const char *const sections[] = { ".debug_info", ".debug_line", ".debug_str" };

  if (!hl_test_needs_command ("echo 'int main () {}' | clang -fopenmp -x c -"))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      g_free (hl_test_run ("clang -O2 -g -fopenmp $PROGRAMS/parallel/outlined.c -o program"));
      check_damage ("program", sections[i]);
    }
}

static void
test_package_of_other_build (void)
{
  g_autofree char *stacks = NULL;

  if (!hl_test_needs_program ("dwp"))
    return;
  g_free (
      hl_test_run ("build () { gcc -O2 -gdwarf-4 -gsplit-dwarf $1 $PROGRAMS/twins.c -o program; }; "
                   "build -Dchurn=stale && dwp -e program && build && rm *.dwo"));
  stacks = list_stacks ("program");
  g_assert_nonnull (strstr (stacks, "(/twins.c)"));
  g_assert_null (strstr (stacks, "stale"));
}

static void
test_mini_debug_info (void)
{
  if (!hl_test_needs_program ("xz"))
    return;
  /* Exported functions are only in .dynsym, and the others only in the packed file. */
  g_free (hl_test_run ("gcc -O1 -rdynamic -DLINKAGE=static $PROGRAMS/twins.c -o plain && "
                       "objcopy --only-keep-debug plain mini && "
                       "objcopy -N main -N single -N _single -N __own_single -N old_name mini && "
                       "xz mini && objcopy -S --add-section .gnu_debugdata=mini.xz plain program"));
  check_same_stacks ("plain", "program", "\nright:");
  check_damage ("program", ".gnu_debugdata");
}

static void
test_without_sections (void)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  g_autoptr (HlBinary) binary = NULL;

  if (!hl_test_needs_program ("llvm-objcopy"))
    return;
  g_free (
      hl_test_run ("gcc -g $PROGRAMS/twins.c -o program && llvm-objcopy --strip-sections program"));
  binary = open_binary ("program");
  hl_binary_describe (binary, binary->facts.text_segment_end - 1, frames);
  g_assert_cmpuint (frames->len, ==, 1);
  g_assert_null (g_array_index (frames, HlFrame, 0).symbol);
}

/* Folded functions */

static void
test_folded (gconstpointer flags)
{
  g_autofree char *probe =
      g_strdup_printf ("echo 'int main () {}' | gcc %s -x c -", (const char *) flags);
  g_autofree char *stacks = NULL;

  if (!hl_test_needs_command (probe))
    return;
  g_free (hl_test_run ("gcc %s -ffunction-sections $PROGRAMS/twins.c -o program",
                       (const char *) flags));
  stacks = list_stacks ("program");
  g_assert_nonnull (strstr (stacks, "\nleft | right:"));
  g_assert_null (strstr (stacks, "\nleft:"));
  g_assert_null (strstr (stacks, "\nright:"));
  g_assert_null (strstr (stacks, "churn:"));
  g_assert_nonnull (strstr (stacks, "\nsingle:"));
}

static void
test_plain_aliases (void)
{
  g_autofree char *stacks = NULL;

  g_free (hl_test_run (
      "echo 'struct A { A (); ~A (); }; volatile int n; A::A () { n = 1; } A::~A () { n = 2; }"
      "      extern \"C\" { void seek () { n = 3; } void seek64 () __attribute__ ((alias "
      "(\"seek\"))); }' >a.cc && "
      "echo 'V1 { global: *; };' >versions && "
      "g++ -O2 -shared -fPIC -fuse-ld=bfd -Wl,--version-script=versions a.cc -o program"));
  stacks = list_stacks ("program");
  g_assert_nonnull (strstr (stacks, "\nA::A():"));
  g_assert_nonnull (strstr (stacks, "\nseek"));
  g_assert_null (strstr (stacks, " | "));
}

/* Closures */

/* Returns the only function whose name fits a pattern, and which starts on the line of a mark. It
 * must be the user's. */
static HlId
check_function (const HlProfile *profile, const char *pattern, const char *source, const char *mark)
{
  g_autofree guint8 *origins = hl_origins_new (profile, NULL);
  guint32 line = hl_test_find_line (source, mark);
  HlId found = HL_NONE;

  for (HlId f = 0; f < profile->n_functions; f++)
    if (g_pattern_match_simple (pattern, profile->functions[f].name)
        && profile->functions[f].line == line && profile->functions[f].file != HL_NONE
        && g_str_has_suffix (profile->files[profile->functions[f].file], source))
      {
        g_assert_cmpuint (found, ==, HL_NONE);
        found = f;
      }
  g_assert_cmpuint (found, !=, HL_NONE);
  g_assert_cmpint (origins[found], ==, HL_ORIGIN_USER);
  return found;
}

static void
test_gcc_lambdas (gconstpointer flags)
{
  g_autoptr (HlProfile) profile = NULL;

  g_free (hl_test_run ("g++ %s -pthread $PROGRAMS/lambdas.cc -o program", (const char *) flags));
  profile = locate_all ("program", NULL);
  check_function (profile, "main::{lambda#1}::operator()", "lambdas.cc", "FIRST");
  check_function (profile, "main::{lambda#2}::operator()", "lambdas.cc", "SECOND");
  check_function (profile, "main::{lambda#2}::{lambda#1}::operator()", "lambdas.cc", "INNER");
  check_function (profile, "space::apply<int>::{lambda#1}::operator()<int>", "lambdas.cc",
                  "GENERIC");
}

static void
test_clang_lambdas (void)
{
  static const char *const marks[] = { "FIRST", "SECOND", "INNER", "GENERIC" };
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_program ("clang++"))
    return;
  g_free (hl_test_run ("clang++ -O2 -g -pthread $PROGRAMS/lambdas.cc -o program"));
  profile = locate_all ("program", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    check_function (profile, "*::operator()*", "lambdas.cc", marks[i]);
}

/* Such a build gives a lambda neither a class nor a first line. */
static void
test_lambdas_with_lines_only (void)
{
  g_autoptr (HlProfile) profile = NULL;
  guint32 lines[] = { hl_test_find_line ("lambdas.cc", "FIRST"),
                      hl_test_find_line ("lambdas.cc", "INNER") };
  HlId owners[] = { HL_NONE, HL_NONE };

  g_free (hl_test_run ("g++ -O2 -g1 -pthread $PROGRAMS/lambdas.cc -o program"));
  profile = locate_all ("program", NULL);
  for (HlId i = 0; i < profile->n_locations; i++)
    {
      const HlLocation *at = &profile->locations[i];

      for (guint j = 0; j < G_N_ELEMENTS (lines); j++)
        if (at->line == lines[j]
            && g_str_equal (profile->functions[at->function].name, "operator()"))
          owners[j] = at->function;
    }
  g_assert_cmpuint (owners[0], !=, owners[1]);
  for (guint j = 0; j < G_N_ELEMENTS (lines); j++)
    {
      g_assert_cmpuint (owners[j], !=, HL_NONE);
      g_assert_true (
          g_str_has_suffix (profile->files[profile->functions[owners[j]].file], "lambdas.cc"));
    }
}

static void
test_rust_closures (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_command ("echo 'fn main() {}' | rustc -g -Csplit-debuginfo=packed -"))
    return;
  g_free (hl_test_run ("rustc -O -g -Csplit-debuginfo=packed $PROGRAMS/closures.rs -o program && "
                       "rm -f *.dwo"));
  profile = locate_all ("program", NULL);
  check_function (profile, "closures::main::{closure#0}", "closures.rs", "FIRST");
  check_function (profile, "closures::main::{closure#0}::{closure#0}", "closures.rs", "FIRST");
  check_function (profile, "closures::main::{closure#1}", "closures.rs", "SECOND");
}

/* Go */

static gboolean
build_stripped_go (const char *flags, const char *linker_flags)
{
  g_autofree char *build =
      g_strdup_printf ("go build %s -ldflags='-s -w %s' -o program", flags, linker_flags);
  g_autofree char *probe =
      g_strdup_printf ("echo 'package main; func main() {}' >m.go && %s m.go", build);

  if (!hl_test_needs_command (probe))
    return FALSE;
  g_free (hl_test_run ("cp $PROGRAMS/inlined.go . && %s inlined.go", build));
  return TRUE;
}

static void
check_go_lines (void)
{
  g_autofree char *stacks = list_stacks ("program");
  g_autofree char *wanted = g_strdup_printf (
      "\nmain.cold:%u(/inlined.go) > main.cold.func1:%u(/inlined.go) > main.mix:%u(/inlined.go)\n",
      hl_test_find_line ("inlined.go", "CALL"), hl_test_find_line ("inlined.go", "CLOSURE"),
      hl_test_find_line ("inlined.go", "HOT"));

  g_assert_nonnull (strstr (stacks, wanted));
}

static void
test_go_external (void)
{
  /* lld leaves the table's pointers for the loader to fill in. */
  if (build_stripped_go ("-buildmode=pie", "-linkmode=external -extldflags=-fuse-ld=lld"))
    check_go_lines ();
}

static void
test_go_recorded (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "run.hotline", NULL);
  g_autoptr (HlCallGraph) graph = NULL;
  HlId mix;

  if (!hl_test_needs_recorder ("sampler") || !build_stripped_go ("-trimpath", ""))
    return;
  check_go_lines ();
  g_free (hl_test_run ("$HOTLINE_CLI record -o run.hotline -- ./program 2>&1"));
  graph = hl_test_load_file (path, NULL, NULL);
  mix = hl_test_find_function (graph, "main.mix");
  g_assert_cmpint (graph->origins[mix], ==, HL_ORIGIN_USER);
  g_assert_cmpint (graph->origins[hl_test_find_function (graph, "runtime.main")], ==,
                   HL_ORIGIN_LIBRARY);
  /* Frame pointers alone would skip the caller of a function that has no frame. */
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "main.main")].total, >,
                   graph->costs[mix].self / 2);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      g_autofree char *path = g_strconcat ("/shipped/dwarf/", forms[i].name, NULL);

      g_test_add_data_func (path, &forms[i], test_form);
    }
  g_test_add_func ("/shipped/dwarf/other-build", test_package_of_other_build);
  g_test_add_func ("/shipped/dwarf/damaged-regions", test_damaged_regions);
  g_test_add_func ("/shipped/without-sections", test_without_sections);
  g_test_add_func ("/shipped/mini-debug-info", test_mini_debug_info);
  g_test_add_data_func ("/shipped/folded/lld", "-O1 -g -fuse-ld=lld -Wl,--icf=all", test_folded);
  g_test_add_data_func ("/shipped/folded/gold", "-O1 -fuse-ld=gold -Wl,--icf=all", test_folded);
  g_test_add_data_func ("/shipped/folded/gcc", "-O2 -g -DLINKAGE=static", test_folded);
  g_test_add_func ("/shipped/folded/plain-aliases", test_plain_aliases);
  g_test_add_data_func ("/shipped/lambdas/gcc", "-O2 -g", test_gcc_lambdas);
  g_test_add_data_func ("/shipped/lambdas/gcc-unoptimised", "-O0 -g", test_gcc_lambdas);
  g_test_add_data_func ("/shipped/lambdas/gcc-lto", "-O2 -g -flto", test_gcc_lambdas);
  g_test_add_func ("/shipped/lambdas/lines-only", test_lambdas_with_lines_only);
  g_test_add_func ("/shipped/lambdas/clang", test_clang_lambdas);
  g_test_add_func ("/shipped/lambdas/rust", test_rust_closures);
  g_test_add_func ("/shipped/go/external", test_go_external);
  g_test_add_func ("/shipped/go/recorded", test_go_recorded);
  return g_test_run ();
}
