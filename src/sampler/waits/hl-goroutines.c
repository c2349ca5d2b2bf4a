/* The runtime keeps such goroutines in a hash table, by the address of what they wait for. Each
 * bucket has a count and a tree, whose root here stands for all of them: two busy locks seldom
 * share one of 251 buckets. The few offsets that this needs are the same in all versions from 1.18.
 */

#include "sampler/waits/hl-goroutines.h"

#include "symbols/elf/hl-binary-private.h"

#define N_BUCKETS 251
#define MAX_BUCKET_BYTES 256
#define MAX_WAITS_IN_ROUND 16
/* A program with C code has threads that are blocked outside Go's binary. */
#define MAX_SEARCHES 16

/* runtime.semaRoot */
typedef struct
{
  guint64 lock, tree;
  guint32 n_waiting;
} Bucket;

/* The start of runtime.sudog */
typedef struct
{
  guint64 goroutine, next, previous, address;
} Waiter;

/* The start of runtime.g's member "sched", which is filled in while it does not run. */
#define SAVED_REGISTERS_OFFSET 56
typedef struct
{
  guint64 sp, pc;
} SavedRegisters;

/* Go blocks by system calls of its own, so the thread stands in the binary that has the table. */
static void
find_table (HlAccounts *accounts, HlTracee *thread)
{
  HlGoProcess *go = &thread->process->go;
  HlMappings *mappings = hl_process_code_get_mappings (thread->process->code);
  guint64 place, address, size = 0, bias;
  HlImage *image =
      mappings ? hl_address_space_find (hl_mappings_get_space (mappings, accounts->stacks->images),
                                        thread->blockage.pc, &place)
               : NULL;

  go->n_searches++;
  if (!image || !image->file || !image->code || !hl_binary_get_go_table (image->code))
    return;
  go->n_searches = MAX_SEARCHES;
  address = hl_binary_find_definition (image->code, "runtime.semtable", TRUE, &size);
  if (address == 0 || size / N_BUCKETS < sizeof (Bucket) || size / N_BUCKETS > MAX_BUCKET_BYTES
      || !hl_mappings_find_bias (mappings, image->file, &bias))
    return;
  go->table_address = address + bias;
  go->bucket_bytes = size / N_BUCKETS;
}

/* Leaves the goroutine's stack in the reader. Returns FALSE if it has gone on meanwhile. */
static gboolean
unwind_waiter (HlAccounts *accounts, HlTracee *thread, const Waiter *waiter)
{
  guint64 address = waiter->goroutine + SAVED_REGISTERS_OFFSET;
  SavedRegisters before = { 0 }, after = { 0 };

  hl_read_memory (thread->tid, address, &before, sizeof before);
  if (before.sp == 0)
    return FALSE;
  hl_stack_reader_copy_parked (accounts->stacks, thread, before.pc, before.sp);
  hl_read_memory (thread->tid, address, &after, sizeof after);
  if (after.sp != before.sp)
    return FALSE;
  hl_stack_reader_unwind (accounts->stacks, thread);
  return accounts->stacks->stack.end == HL_STACK_COMPLETE;
}

static void
report_waits (HlAccounts *accounts, HlTracee *thread, gint64 since_ns)
{
  HlGoProcess *go = &thread->process->go;
  g_autofree guint8 *table = g_malloc0_n (N_BUCKETS, go->bucket_bytes);
  guint n_waits = 0;

  hl_read_memory (thread->tid, go->table_address, table, N_BUCKETS * go->bucket_bytes);
  for (gsize i = 0; i < N_BUCKETS && n_waits < MAX_WAITS_IN_ROUND; i++)
    {
      /* The journal tells waits apart by their start. */
      HlThreadSpan span = { .kind = HL_SPAN_BLOCKED,
                            .start_ns = since_ns + n_waits,
                            .n_samples = 1 };
      Bucket bucket;
      Waiter waiter;

      memcpy (&bucket, table + i * go->bucket_bytes, sizeof bucket);
      if (bucket.tree == 0
          || hl_read_memory (thread->tid, bucket.tree, &waiter, sizeof waiter) < sizeof waiter
          || !unwind_waiter (accounts, thread, &waiter))
        continue;
      span.length_ns = span.shared_ns = go->looked_ns - since_ns;
      span.spent_ns = span.length_ns * CLAMP (bucket.n_waiting, 1, 1000000);
      span.call = (HlWaitCall){ .state = HL_STATE_CONDITION, .address = waiter.address };
      hl_journal_add_goroutines (accounts->journal, thread->process->pid, &span,
                                 &accounts->stacks->stack, accounts->stacks->mappings);
      n_waits++;
    }
}

void
hl_goroutines_look (HlAccounts *accounts, HlTracee *thread, guint round)
{
  HlGoProcess *go = &thread->process->go;
  gint64 since_ns;

  if (go->n_searches < MAX_SEARCHES && thread->blockage.number == SYS_futex)
    find_table (accounts, thread);
  if (go->table_address == 0 || go->round == round)
    return;
  since_ns = go->round + 1 == round ? go->looked_ns : thread->look.time_ns - accounts->interval_ns;
  go->round = round;
  go->looked_ns = thread->look.time_ns;
  report_waits (accounts, thread, since_ns);
}
