/* Writes happen in order, whatever becomes of those who asked for them. */

#include "state/hl-test-waiting.h"
#include "state/hl-write-queue.h"

/* The input of each write is a letter, which it adds to the first string and its report to the
 * second. */
static GString *written;
static GString *reported;
static int may_write;

static gpointer
write_letter (gpointer letter, GCancellable *cancellable, GError **error)
{
  hl_test_wait_at_gate (&may_write);
  g_string_append (written, letter);
  return NULL;
}

static void
report_letter (gpointer owner, gpointer letter, gpointer result, const GError *error)
{
  g_string_append (reported, letter);
}

static const HlJobKind kind = { .work = write_letter, .done = report_letter, .free_input = g_free };

static void
reset (void)
{
  g_string_truncate (written, 0);
  g_string_truncate (reported, 0);
  g_atomic_int_set (&may_write, FALSE);
}

static void
test_order_and_owners (void)
{
  g_autoptr (GObject) stays = g_object_new (G_TYPE_OBJECT, NULL);
  GObject *goes = g_object_new (G_TYPE_OBJECT, NULL);

  reset ();
  hl_write_queue_add (stays, &kind, g_strdup ("a"));
  hl_write_queue_add (goes, &kind, g_strdup ("b"));
  hl_write_queue_add (NULL, &kind, g_strdup ("c"));
  hl_write_queue_add (stays, &kind, g_strdup ("d"));
  g_object_unref (goes);
  g_assert_false (hl_write_queue_is_empty ());

  g_atomic_int_set (&may_write, TRUE);
  hl_test_wait_for (hl_write_queue_is_empty ());
  g_assert_cmpstr (written->str, ==, "abcd");
  g_assert_cmpstr (reported->str, ==, "ad");
}

static void
test_waiting (void)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  reset ();
  hl_write_queue_add (NULL, &kind, g_strdup ("a"));
  g_cancellable_cancel (cancelled);
  hl_write_queue_wait (cancelled);
  g_assert_cmpstr (written->str, ==, "");

  g_atomic_int_set (&may_write, TRUE);
  hl_write_queue_wait (NULL);
  g_assert_cmpstr (written->str, ==, "a");
  hl_test_wait_for (hl_write_queue_is_empty ());
}

/* The export cannot end before the gate opens, so waiting for it would hang. */
static void
test_exports_delay_nothing (void)
{
  reset ();
  hl_write_queue_add_export (NULL, &kind, g_strdup ("a"));
  hl_write_queue_wait (NULL);
  g_assert_false (hl_write_queue_is_empty ());

  g_atomic_int_set (&may_write, TRUE);
  hl_test_wait_for (hl_write_queue_is_empty ());
  g_assert_cmpstr (written->str, ==, "a");
}

static void
allow_writing (gpointer unused)
{
  g_atomic_int_set (&may_write, TRUE);
}

/* The write can end only once the application's own main loop runs, which it does while held. */
static void
on_activate (GApplication *application)
{
  hl_write_queue_add (application, &kind, g_strdup ("a"));
  g_idle_add_once (allow_writing, NULL);
}

static void
test_application_outlasts_writes (void)
{
  g_autoptr (GApplication) application = g_application_new (NULL, G_APPLICATION_NON_UNIQUE);

  reset ();
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), NULL);
  g_application_run (application, 0, NULL);
  g_assert_cmpstr (reported->str, ==, "a");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  written = g_string_new (NULL);
  reported = g_string_new (NULL);
  g_test_add_func ("/write-queue/order-and-owners", test_order_and_owners);
  g_test_add_func ("/write-queue/waiting", test_waiting);
  g_test_add_func ("/write-queue/exports-delay-nothing", test_exports_delay_nothing);
  g_test_add_func ("/write-queue/application-outlasts-writes", test_application_outlasts_writes);
  return g_test_run ();
}
