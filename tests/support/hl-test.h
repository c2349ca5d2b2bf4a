/* What the tests share. Each helper fails the test, rather than return an error. */

#pragma once

#include "analysis/graph/hl-call-graph.h"
#include "formats/hl-loader.h"
#include "support/hl-test-tools.h"

G_BEGIN_DECLS

/* As g_test_init(), with a temporary home folder, and a fixed seed unless --seed gives one. */
void hl_test_init (int *argc, char ***argv);

/* Loads a profile, or returns the error. A negative length means that the text ends in NUL. */
HlProfile *hl_test_try_load (const char *data, gssize length, GError **error);

/* Each returns a call graph whose invariants it has checked. `metric` and `executable` may be NULL.
 */
HlCallGraph *hl_test_analyse (HlProfile *profile, const char *metric);
HlCallGraph *hl_test_load_text (const char *text, const char *metric);
HlCallGraph *hl_test_load_file (const char *path, const char *executable, const char *metric);

/* The only listed function with this name. */
HlId hl_test_find_function (const HlCallGraph *graph, const char *name);

#define hl_assert_costs(graph, name, wanted_self, wanted_total, wanted_calls)                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    const HlFunctionCost *found_ = &(graph)->costs[hl_test_find_function (graph, name)];           \
    g_assert_cmpint (found_->self, ==, wanted_self);                                               \
    g_assert_cmpint (found_->total, ==, wanted_total);                                             \
    g_assert_cmpint (found_->calls, ==, wanted_calls);                                             \
  }                                                                                                \
  G_STMT_END

/* Checks that self costs sum to the total, that nothing exceeds it, and that children fit within
 * their parents. */
void hl_test_check_invariants (HlCallGraph *graph);

/* Cuts and mutates a valid file at random, many times: each result must either be refused with a
 * message, or load and keep the invariants. `options` may be NULL. */
void hl_test_damage (const char *data, gssize length, const HlLoadOptions *options);

/* Loads JSON written with ' for ", and also damages it. */
HlCallGraph *hl_test_load_json (const char *text, const char *metric);

/* Lists the functions by name, as in "main=1/10/-; work=9/≈9/3": self, total and calls. */
char *hl_test_describe (const HlCallGraph *graph);

/* Checks that some note of this kind holds the text. */
void hl_test_check_note (const HlProfile *profile, HlNoteKind kind, const char *text);

/* A profile written as text, and what it must read as. */
typedef struct
{
  const char *name;
  const char *text;
  const char *functions; /* as hl_test_describe() lists them */
  const char *metric;    /* nullable */
  const char *damage;    /* part of the note that marks it as partial; NULL if it is whole */
} HlTestCase;

/* Adds a test for each case. It also reads the text in untidy forms, and damaged. */
void hl_test_add_cases (const char *format, const HlTestCase *cases, guint n_cases);

/* Checks that the text is refused, with a message that holds `cause`. */
void hl_test_check_refused (const char *data, gssize length, const char *cause);

/* The number of the line of a file in tests/programs that holds `mark`. */
guint32 hl_test_find_line (const char *program, const char *mark);

/* Returns the home folder, and has it emptied when the test case ends. */
const char *hl_test_get_folder (void);
/* Writes a file in that folder, and returns its path. */
char *hl_test_write_file (const char *name, const char *contents);
/* Runs a shell command in that folder, and returns its output. It must succeed. $PROGRAMS names
 * tests/programs, and $HOTLINE_CLI the built hotline-cli. */
char *hl_test_run (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* As hl_test_run(), for a command whose output must hold a text. */
void hl_test_check_output (const char *command, const char *wanted);

G_END_DECLS
