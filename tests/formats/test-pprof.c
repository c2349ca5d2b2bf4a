/* The reader of pprof, on messages that are encoded here and on Go's own profiles. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"
#include "model/hl-merge.h"

static void
put_varint (GString *out, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (out, (char) (value | 0x80));
  g_string_append_c (out, (char) value);
}

static void
put_bytes (GString *out, guint field, const char *bytes, gsize length)
{
  put_varint (out, field << 3 | 2);
  put_varint (out, length);
  g_string_append_len (out, bytes, length);
}

/* Encodes text such as "2{1[3 4] 2:5} 6'name'": a message, packed numbers, a number, a string. */
static GString *
encode (const char *text)
{
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  GString *out = g_string_new (NULL);
  guint fields[4];

  for (char *p = (char *) text; *p;)
    if (*p == ' ')
      p++;
    else if (*p == '}' || *p == ']')
      {
        g_autoptr (GString) inner = out;

        out = g_ptr_array_steal_index (open, open->len - 1);
        put_bytes (out, fields[open->len], inner->str, inner->len);
        p++;
      }
    else
      {
        guint64 number = g_ascii_strtoll (p, &p, 0);

        if (*p == '{' || *p == '[')
          {
            fields[open->len] = number;
            g_ptr_array_add (open, out);
            out = g_string_new (NULL);
            p++;
          }
        else if (*p == '\'')
          {
            put_bytes (out, number, p + 1, strcspn (p + 1, "'"));
            p = strchr (p + 1, '\'') + 1;
          }
        else if (*p == ':')
          {
            put_varint (out, number << 3);
            p++;
          }
        else
          put_varint (out, number);
      }
  return out;
}

static HlProfile *
load (const char *text)
{
  g_autoptr (GString) bytes = encode (text);
  g_autoptr (GError) error = NULL;
  HlProfile *profile = hl_test_try_load (bytes->str, bytes->len, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (profile->format, ==, "pprof");
  return profile;
}

/* dot is inlined into main at location 70; location 2 is main itself. Ids are sparse. */
#define TYPES "1{1:1 2:2} 1{1:3 2:4} "
#define SAMPLES                                                                                    \
  "2{1[70 2] 2[3 30] 3{1:9 2:10} 3{1:11 2:12}} 2{1:2 2:1 2:10 3{1:9 2:12} 3{1:11 3:64}} "          \
  "2{1[2] 2[2 20] 3{1:11 2:12} 3{1:9 2:10}} 2{2[4 40]} "
#define TABLES                                                                                     \
  "4{1:70 4{1:1 2:4} 4{1:900 2:12}} 4{1:2 4{1:900 2:11}} 5{1:900 2:5 4:7 5:10} 5{1:1 3:6 4:8} "
#define STRINGS                                                                                    \
  "6'' 6'samples' 6'count' 6'wall' 6'microseconds' 6'main' 6'_Z3dotv' 6'm.c' 6'd.h' 6'user' "      \
  "6'ann' 6'job' 6'x' "
#define WHOLE TYPES SAMPLES TABLES STRINGS

static void
test_costs (void)
{
  g_autoptr (HlProfile) profile = load (WHOLE),
                        reordered = load (STRINGS TABLES "14:1 " SAMPLES TYPES);
  g_autoptr (HlCallGraph) wall = hl_test_analyse (profile, NULL);
  g_autoptr (HlCallGraph) counts = hl_test_analyse (reordered, NULL);
  g_autoptr (HlLines) lines =
      hl_lines_new (wall, hl_test_find_function (wall, "main"), HL_NONE, NULL);
  g_autofree char *functions = hl_test_describe (counts);

  g_assert_cmpint (wall->unit, ==, HL_UNIT_NANOSECONDS);
  hl_assert_costs (wall, "main", 30000, 60000, HL_UNKNOWN);
  g_assert_cmpstr (functions, ==, "(no stack)=4/4/-; dot()=3/3/-; main=3/6/-");
  g_assert_cmpuint (lines->n_lines, ==, 2);
  g_assert_cmpuint (lines->lines[1].line, ==, 12);
  g_assert_cmpint (lines->lines[1].total, ==, 30000);
  for (HlId i = 0; i < profile->n_locations; i++)
    g_assert_cmpint (profile->locations[i].is_inlined, ==, profile->locations[i].line == 4);
}

static void
test_odd_types (void)
{
  g_autoptr (HlProfile) profile =
      load ("1{1:1 2:2} 1{1:1 2:4} 2{1:2 2[-5 7]} 13:10 " TABLES STRINGS);
  g_autoptr (HlCallGraph) first = hl_test_analyse (profile, "samples");
  g_autoptr (HlCallGraph) second = hl_test_analyse (profile, "samples:2");

  g_assert_cmpint (first->total, ==, -5);
  g_assert_cmpint (second->total, ==, 7000);
  hl_test_check_note (profile, HL_NOTE_INFO, "ann");
}

/* A build id is split after two digits to make a path, so one of a single digit must be dropped. */
static void
test_short_build_id (void)
{
  g_autoptr (HlProfile) profile =
      load (TYPES "2{1[1] 2[1 1]} 3{1:1 5:13 6:14} 4{1:1 2:1 3:64} " STRINGS "6'/no/p' 6'a'");

  g_assert_cmpstr (profile->modules[0].path, ==, "/no/p");
  g_assert_null (profile->modules[0].build_id);
}

static gint64
sum_selected (HlProfile *profile, const char *selector)
{
  HlQuery query = { .metric = "samples", .threads = (char *[]){ (char *) selector, NULL } };
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, &query, NULL, NULL);

  return graph ? graph->total : -1;
}

static void
test_labels (void)
{
  g_autoptr (HlProfile) profile = load (WHOLE);
  g_autoptr (HlProfile) twice = hl_merge_profiles (
      (HlPart[]){ { .name = "a", .profile = profile }, { .name = "b", .profile = profile } }, 2,
      NULL);
  g_autofree char *selector = hl_dup_thread_selector (twice, 0, FALSE);

  g_assert_cmpuint (profile->n_threads, ==, 2);
  g_assert_cmpint (sum_selected (profile, "job=x, user=ann"), ==, 5);
  g_assert_cmpint (sum_selected (profile, "label:user=x"), ==, 1);
  g_assert_cmpint (sum_selected (profile, "label:user=ann, job=x"), ==, 5);
  g_assert_cmpint (sum_selected (profile, "label:user=x, job=x"), ==, -1);
  g_assert_cmpint (sum_selected (profile, "label:user=an"), ==, -1);
  g_assert_cmpint (sum_selected (twice, "label:job=x"), ==, 10);
  g_assert_cmpint (sum_selected (twice, selector), ==, 5);
}

static void
test_incomplete (void)
{
  g_autoptr (HlProfile) lacking = load (WHOLE "2{1[2 5] 2[1 1]} 2{1:2 2:1}");
  g_autoptr (HlProfile) empty = load (TYPES STRINGS);
  g_autoptr (GString) nameless = encode (TYPES SAMPLES TABLES), whole = encode (WHOLE);
  g_autoptr (HlProfile) cut = hl_test_try_load (whole->str, whole->len - 1, NULL);

  g_assert_cmpuint (lacking->n_samples, ==, 4);
  hl_test_check_note (lacking, HL_NOTE_PARTIAL, "2 of 6");
  hl_test_check_note (empty, HL_NOTE_INFO, "no samples");
  hl_test_check_note (cut, HL_NOTE_PARTIAL, "cut short");
  hl_test_check_refused (nameless->str, nameless->len, "before its names");
  hl_test_damage (whole->str, whole->len, NULL);
}

static HlCallGraph *
load_address (const char *path, const char *build_id, guint64 offset)
{
  g_autofree char *text =
      g_strdup_printf ("1{1:1 2:2} 2{1:1 2:7} 3{1:1 2:0x500000 3:0x600000 4:0x1000 5:3 6:4} "
                       "4{1:1 2:1 3:%" G_GUINT64_FORMAT "} 6'' 6'samples' 6'count' 6'%s' 6'%s'",
                       0x500000 - 0x1000 + offset, path, build_id);
  g_autoptr (HlProfile) profile = load (text);

  return hl_test_analyse (profile, NULL);
}

static void
test_addresses (void)
{
  g_autofree char *source = hl_test_write_file ("p.c", "\nint main (void) { return 0; }\n");
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "p", NULL);
  g_autofree char *listing =
      hl_test_run ("gcc -g -Wl,--build-id=0xabcd1234 p.c -o p && objdump -dF p"
                   " | sed -n 's/.* <main> (File Offset: \\(.*\\)):$/\\1/p'");
  guint64 offset = g_ascii_strtoull (listing, NULL, 16);
  g_autoptr (HlCallGraph) found = load_address (path, "ABCD1234", offset);
  g_autoptr (HlCallGraph) other = load_address (path, "abcd0000", offset);
  g_autoptr (HlCallGraph) missing = load_address ("/no/such/program", "", 0x1010);

  hl_assert_costs (found, "main", 7, 7, HL_UNKNOWN);
  g_assert_cmpuint (found->profile->locations[0].line, ==, 2);
  g_assert_cmpstr (found->profile->files[0], ==, source);
  g_assert_true (g_str_has_prefix (other->profile->functions[0].name, "0x"));
  hl_test_check_note (other->profile, HL_NOTE_MISSING, "another build");
  hl_assert_costs (missing, "0x500010", 7, 7, HL_UNKNOWN);
  hl_test_check_note (missing->profile, HL_NOTE_MISSING, "/no/such/program");
}

/* Checks that pprof's table and Hotline's report have the same rows. `ours` and `theirs` are
 * further options for each. */
static void
compare_with_pprof (const char *file, const char *metric, const char *ours, const char *theirs)
{
  g_autofree char *counts = hl_test_run (
      "go tool pprof -top -nodefraction=0 -symbolize=none -sample_index=%s %s %s"
      " | awk '$2 ~ /%%$/ && $3 ~ /%%$/ && $1 != \"flat\" && $4 + 0 > 0"
      " { sub(/[a-zA-Z]+$/, \"\", $1); sub(/[a-zA-Z]+$/, \"\", $4); print $1, $4, $6 }'"
      " | sort >theirs && \"$HOTLINE_CLI\" report --format json --metric %s %s %s | python3 -c '"
      "import json, sys\n"
      "for f in json.load(sys.stdin)[\"functions\"]:\n"
      "    if f[\"total\"]: print(f[\"self\"], f[\"total\"], f[\"name\"])"
      "' | sort >ours && diff theirs ours >&2 && wc -l <ours",
      metric, theirs, file, metric, ours, file);

  g_assert_cmpuint (g_ascii_strtoull (counts, NULL, 10), >=, 2);
}

/* Locations 1 to 5 are main, alloc, grow, alloc_kept and work; in 6, alloc is inlined into work. */
#define PRUNED                                                                                     \
  "1{1:1 2:2} 2{1[3 2 1] 2:1} 2{1[3 4 1] 2:2} 2{1[3 6 1] 2:4} 2{1[2 5 2] 2:8} 2{1[5 1] 2:16} "     \
  "4{1:1 4{1:1}} 4{1:2 4{1:2}} 4{1:3 4{1:3}} 4{1:4 4{1:4}} 4{1:5 4{1:5}} 4{1:6 4{1:2} 4{1:5}} "    \
  "5{1:1 2:3} 5{1:2 2:4} 5{1:3 2:5} 5{1:4 2:6} 5{1:5 2:7} 6'' 6'samples' 6'count' 6'main' "        \
  "6'alloc' 6'grow' 6'alloc_kept' 6'work' 6'alloc.*|ork' 6'.*kept' 6'*(' 7:8 "

static void
test_dropped_frames (void)
{
  g_autoptr (HlProfile) profile = load (PRUNED "8:9");
  g_autoptr (HlProfile) invalid = load (PRUNED "8:10");
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, NULL);
  g_autoptr (GString) bytes = encode (PRUNED "8:9");
  g_autofree char *functions = hl_test_describe (graph);
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "pruned", NULL);
  g_autofree char *go = g_find_program_in_path ("go");

  g_assert_cmpstr (functions, ==,
                   "alloc=0/8/-; alloc_kept=0/2/-; grow=2/2/-; main=1/23/-; work=28/28/-");
  hl_test_check_note (invalid, HL_NOTE_INFO, "not valid");
  hl_test_damage (bytes->str, bytes->len, NULL);
  g_assert_true (g_file_set_contents (path, bytes->str, bytes->len, NULL));
  if (go)
    compare_with_pprof ("pruned", "samples", "", "");
}

static void
test_go (void)
{
  if (!hl_test_needs_program ("go"))
    return;
  g_free (hl_test_run ("CGO_ENABLED=0 go run \"$PROGRAMS/labelled.go\""));
  compare_with_pprof ("cpu.pprof", "cpu", "", "-unit=ns");
  compare_with_pprof ("cpu.pprof", "samples", "--label job=long", "-tagfocus=job=long");
  compare_with_pprof ("heap.pprof", "inuse_space", "", "-unit=B");
  compare_with_pprof ("heap.pprof", "alloc_objects", "", "");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/pprof/costs", test_costs);
  g_test_add_func ("/pprof/odd-types", test_odd_types);
  g_test_add_func ("/pprof/labels", test_labels);
  g_test_add_func ("/pprof/incomplete", test_incomplete);
  g_test_add_func ("/pprof/addresses", test_addresses);
  g_test_add_func ("/pprof/go", test_go);
  g_test_add_func ("/pprof/short-build-id", test_short_build_id);
  g_test_add_func ("/pprof/dropped-frames", test_dropped_frames);
  return g_test_run ();
}
