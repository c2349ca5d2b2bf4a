/* The interface for a plugin that teaches Hotline a profile format.
 *
 * A plugin is a shared library that defines `hotline_plugin`. It links to nothing of Hotline's.
 * Its functions run on any thread, and on several at once for different files.
 */

#ifndef HOTLINE_PLUGIN_H
#define HOTLINE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

/* It changes with anything in this file. A plugin built for another number is not used. */
#define HOTLINE_PLUGIN_ABI 1

/* The caller of an outermost frame. */
#define HOTLINE_NO_STACK UINT32_MAX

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
