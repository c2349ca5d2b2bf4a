/* Reads what perf says about a recording, which it calls features. They follow the data in a file,
 * and precede it in a pipe. */

#include <glib/gi18n.h>

#include "formats/perf/hl-perf-data-private.h"

#define BUILD_ID_FIELD_BYTES 24
#define MISC_BUILD_ID_HAS_SIZE 0x8000
/* The short options of "perf record" that take a value. */
#define VALUE_LETTERS "cCDeFGjkmoprtuISz"

enum
{
  FEATURE_BUILD_ID = 2,
  FEATURE_OS_RELEASE = 4,
  FEATURE_ARCH = 6,
  FEATURE_COMMAND_LINE = 11,
  FEATURE_EVENT_NAMES = 12,
  FEATURE_FOLDER = 24,
};

static HlCursor
take_string (HlCursor *data)
{
  return hl_perf_take_part (data, hl_cursor_read (data, 4));
}

static char *
read_string (HlCursor *data)
{
  HlCursor string = take_string (data);

  return hl_perf_read_text (&string);
}

void
hl_perf_read_build_id (HlPerfReader *self, guint16 misc, HlCursor body)
{
  g_autofree char *path = NULL;
  g_autofree char *id = NULL;
  const guint8 *bytes;
  guint length;

  hl_cursor_take (&body, 1, 4); /* the pid */
  bytes = hl_cursor_take (&body, 1, BUILD_ID_FIELD_BYTES);
  path = hl_perf_read_text (&body);

  if (!bytes || HL_PERF_MODE (misc) >= HL_PERF_MODE_HYPERVISOR)
    return;
  length = misc & MISC_BUILD_ID_HAS_SIZE ? bytes[HL_PERF_MAX_BUILD_ID_BYTES]
                                         : HL_PERF_MAX_BUILD_ID_BYTES;
  id = hl_build_id_to_string (bytes, MIN (length, HL_PERF_MAX_BUILD_ID_BYTES));
  if (id[strspn (id, "0")] == '\0')
    return;

  /* perf names the kernel by its vmlinux if it finds one. */
  if (HL_PERF_MODE (misc) == HL_PERF_MODE_KERNEL && strstr (path, "vmlinux"))
    hl_image_set_note_build_id (self->images, hl_image_set_get_kernel (self->images)->path, id);
  else
    hl_image_set_note_build_id (self->images, path, id);
}

static void
read_build_ids (HlPerfReader *self, HlCursor data)
{
  while (hl_cursor_take (&data, 1, 4))
    {
      guint16 misc = hl_cursor_read (&data, 2);
      guint64 size = hl_cursor_read (&data, 2);

      hl_perf_read_build_id (self, misc,
                             hl_perf_take_part (&data, size - HL_PERF_RECORD_HEADER_BYTES));
    }
}

static void
read_event_names (HlPerfReader *self, HlCursor data)
{
  guint32 n_events = hl_cursor_read (&data, 4);
  guint32 attributes_size = hl_cursor_read (&data, 4);

  for (guint i = 0; i < n_events && hl_cursor_take (&data, attributes_size, 1); i++)
    {
      guint32 n_ids = hl_cursor_read (&data, 4);
      HlCursor name = take_string (&data);
      HlCursor ids = hl_perf_take_part (&data, n_ids * 8ULL);
      guint event = hl_perf_find_event (self, hl_cursor_read (&ids, 8));

      hl_perf_name_event (self, event == HL_NONE ? i : event, name);
    }
}

/* Whether this option of "perf record" has its value in the next argument. */
static gboolean
takes_next (const char *option)
{
  static const char *const names[] = {
    "affinity",
    "branch-filter",
    "call-graph",
    "cgroup",
    "clang-opt",
    "clang-path",
    "clockid",
    "control",
    "count",
    "cpu",
    "delay",
    "event",
    "filter",
    "freq",
    "max-size",
    "mmap-flush",
    "mmap-pages",
    "num-thread-synthesize",
    "output",
    "pid",
    "proc-map-timeout",
    "realtime",
    "switch-max-files",
    "switch-output-event",
    "synth",
    "tid",
    "uid",
    "vmlinux",
    NULL,
  };
  const char *letter = strpbrk (option, VALUE_LETTERS);

  if (option[1] == '-')
    return g_strv_contains (names, option + 2);
  /* -I, -S and -z have a value only if it is attached. */
  return letter && letter[1] == '\0' && !strchr ("ISz", *letter);
}

static gboolean
switches_events_off (const char *option)
{
  const char *letter = strpbrk (option, VALUE_LETTERS);

  /* perf takes any unique start of a long option. */
  if (option[1] == '-')
    return g_str_has_prefix (option, "--con") || g_str_has_prefix (option, "--del");
  return letter && *letter == 'D';
}

static void
append_argument (GString *command, const char *argument)
{
  g_autofree char *quoted = argument[0] == '\0' || strpbrk (argument, " \t\n\"'\\$`&|;<>()*?[]#~")
                                ? g_shell_quote (argument)
                                : g_strdup (argument);

  g_string_append_printf (command, "%s%s", command->len > 0 ? " " : "", quoted);
}

/* Takes the profiled command from perf's own, and sees whether perf's options allow pauses. */
static void
read_command_line (HlPerfReader *self, HlCursor data)
{
  g_autoptr (GString) command = g_string_new (NULL);
  gboolean is_in_options = FALSE, is_value = FALSE, is_in_command = FALSE;

  self->may_have_pauses = FALSE;
  for (guint32 n = hl_cursor_read (&data, 4); n > 0 && hl_cursor_get_left (&data) > 0; n--)
    {
      g_autofree char *argument = read_string (&data);

      if (is_in_command || (is_in_options && !is_value && argument[0] != '-'))
        {
          append_argument (command, argument);
          is_in_command = TRUE;
        }
      else if (!is_in_options)
        is_in_options = g_str_equal (argument, "record");
      else
        {
          is_in_command = g_str_equal (argument, "--");
          self->may_have_pauses |= !is_value && switches_events_off (argument);
          is_value = !is_value && takes_next (argument);
        }
    }
  if (command->len > 0 && command->len <= HL_MAX_NAME_BYTES)
    hl_builder_set_command (self->builder, command->str);
}

/* Returns EM_NUM for a processor whose stacks Hotline cannot unwind. */
static guint
parse_machine (const char *name)
{
  if (g_str_equal (name, "x86_64"))
    return EM_X86_64;
  if (g_str_equal (name, "aarch64") || g_str_equal (name, "arm64"))
    return EM_AARCH64;
  return EM_NUM;
}

void
hl_perf_read_feature (HlPerfReader *self, guint64 feature, HlCursor data)
{
  g_autofree char *text = NULL;

  switch (feature)
    {
    case FEATURE_BUILD_ID:
      read_build_ids (self, data);
      break;
    case FEATURE_OS_RELEASE:
      text = read_string (&data);
      hl_image_set_note_release (self->images, text);
      break;
    case FEATURE_ARCH:
      text = read_string (&data);
      self->machine = parse_machine (text);
      break;
    case FEATURE_COMMAND_LINE:
      read_command_line (self, data);
      break;
    case FEATURE_EVENT_NAMES:
      read_event_names (self, data);
      break;
    case FEATURE_FOLDER:
      hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                           _ ("With --threads, perf keeps the samples in other files. Join them "
                              "with “perf inject -i FOLDER -o FILE”."));
      break;
    default:
      break;
    }
}
