/* Runs programs as the window does, in the test's folder. */

#pragma once

#include "run/hl-runner.h"
#include "support/hl-test.h"

G_BEGIN_DECLS

/* Makes a configuration for the test's folder, with no standard input. The fields come in pairs of
 * key and value, up to a NULL. */
HlRunConfig *hl_test_configure (const char *const *fields);

/* Runs and records a program. Its output goes to the file "terminal". The run is stopped once the
 * file "stop" has something in it. A failure is left in the result, for the test to judge. */
HlRunResult *hl_test_record_config (const HlRunConfig *config);
/* hl_test_configure() and hl_test_record_config() in one call. */
HlRunResult *hl_test_record_fields (const char *const *fields);
#define hl_test_record(...) hl_test_record_fields ((const char *[]){ __VA_ARGS__, NULL })

/* As hl_test_record(), for a recording that has to succeed. The test fails, with the runner's
 * reason and the program's output, unless there is a profile. Only where hl_test_needs_recorder()
 * finds that the recorder's tool does not work is the test skipped, and NULL returned. */
HlRunResult *hl_test_record_or_skip_fields (const char *recorder, const char *const *fields);
#define hl_test_record_or_skip(recorder, ...)                                                      \
  hl_test_record_or_skip_fields (recorder, (const char *[]){ __VA_ARGS__, NULL })

/* Whether the text is anywhere in the bytes that a record is stored as, before they are packed. */
gboolean hl_test_record_holds (const HlRecord *record, const char *text);

G_END_DECLS
