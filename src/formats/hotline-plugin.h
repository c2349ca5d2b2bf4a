/* The interface for a plugin that teaches Hotline a profile format.
 *
 * A plugin is a shared library that defines `hotline_plugin`. It links to nothing of Hotline's.
 * Its functions run on any thread, and on several at once for different files.
 */

#ifndef HOTLINE_PLUGIN_H
#define HOTLINE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

/* It grows whenever this file does. A plugin built for a lower number still works; one built for a
 * higher number is not used. */
#define HOTLINE_PLUGIN_ABI 2

/* The caller of an outermost frame. */
#define HOTLINE_NO_STACK UINT32_MAX
/* A count that the file does not hold. */
#define HOTLINE_UNKNOWN INT64_MIN

typedef enum
{
  HOTLINE_UNIT_COUNT,
  HOTLINE_UNIT_NANOSECONDS,
  HOTLINE_UNIT_BYTES,
} HotlineUnit;

typedef struct
{
  const char *function;
  const char *module; /* or NULL */
  const char *file;   /* or NULL */
  uint32_t line;      /* or 0 */
} HotlineFrame;

/* One file being read, and the profile being made of it. Hotline copies every string. */
typedef struct HotlineReader HotlineReader;
struct HotlineReader
{
  /* The file comes unpacked. These return NULL at its end, and when the user cancels. What they
   * return is valid until the next read. A line has no line end, and may be changed in place. */
  char *(*read_line) (HotlineReader *self);
  const void *(*read_bytes) (HotlineReader *self, size_t length);

  /* These return the same number for the same arguments. The first metric is the default. */
  uint32_t (*add_metric) (HotlineReader *self, const char *name, HotlineUnit unit);
  uint32_t (*add_stack) (HotlineReader *self, uint32_t caller, const HotlineFrame *frame);
  /* Adds to what the innermost frame of a stack cost by itself. */
  void (*add_cost) (HotlineReader *self, uint32_t stack, uint32_t metric, int64_t cost);

  /* Each takes a clause, as in "it has no cost". After a warning the profile is shown as partial;
   * after a failure the file is refused. Hotline adds the place. */
  void (*warn) (HotlineReader *self, const char *cause);
  void (*fail) (HotlineReader *self, const char *cause);

  /* The rest came with ABI 2. */

  /* In place of reading, for a library that wants a file: the path of a regular file that holds the
   * unpacked bytes until `load` returns, or NULL after a failure. Causes then get no place. */
  const char *(*get_path) (HotlineReader *self);
  int (*is_cancelled) (HotlineReader *self);
  /* Whole sentences that are worth knowing about the profile. */
  void (*note) (HotlineReader *self, const char *text);

  /* The text of the line of a stack's innermost frame, or NULL if the source is not here. It is
   * valid until the next such call. Ask for the lines of one file together. */
  const char *(*get_source_line) (HotlineReader *self, uint32_t stack);
  /* Adds to how often the function of a stack's innermost frame was called. */
  void (*add_call_count) (HotlineReader *self, uint32_t stack, int64_t count);

  /* For a format that has callers and callees, but no whole stacks. Each stack of such a profile
   * has one frame. `cost` includes all that the calls led to; `count` may be HOTLINE_UNKNOWN. */
  void (*add_calls) (HotlineReader *self,
                     uint32_t site,
                     uint32_t callee,
                     int64_t count,
                     uint32_t metric,
                     int64_t cost);
  /* Adds to what a function of such a profile cost with its calls, recursion counted once.
   * Without this, it is summed from the calls; with HOTLINE_UNKNOWN, it stays blank. */
  void (*add_total) (HotlineReader *self, uint32_t stack, uint32_t metric, int64_t total);
};

typedef struct
{
  uint32_t abi;     /* HOTLINE_PLUGIN_ABI */
  const char *name; /* of the format */
  /* Whether the start of a file, which a NUL follows, has the format's own signature. */
  int (*recognize) (const char *prefix, size_t length);
  void (*load) (HotlineReader *reader);
} HotlinePlugin;

/* C++ does not mangle the name of a global variable, so this serves both languages. */
extern __attribute__ ((visibility ("default"))) const HotlinePlugin hotline_plugin;

#endif
