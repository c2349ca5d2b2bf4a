// Searches a collection for a second of processor time. Its arguments say in what kind of
// collection, and how it ends.

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;

public class Search {
  public static void main(String[] arguments) throws Exception {
    Collection<Integer> items = arguments[0].equals("list") ? new ArrayList<>() : new HashSet<>();
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    long end = clock.getCurrentThreadCpuTime() + 1_000_000_000;

    for (int i = 0; i < 5000; i++)
      items.add(2 * i);
    while (clock.getCurrentThreadCpuTime() < end)
      Counter.count(items);
    System.out.println("out " + System.getenv("JAVA_TOOL_OPTIONS"));
    System.err.println("err");
    finish(arguments[1]);
  }

  static void finish(String how) throws Exception {
    if (how.equals("exit"))
      System.exit(3);
    if (how.equals("throw"))
      throw new IllegalStateException();
    if (how.equals("halt"))
      Runtime.getRuntime().halt(4);
    if (how.equals("TERM")) {
      new ProcessBuilder("sh", "-c", "kill $PPID").start();
      Thread.sleep(600_000);
    }
  }
}

class Counter {
  static int hits;

  static void count(Collection<Integer> items) {
    for (int i = 0; i < 10000; i++)
      if (items.contains(i)) hits++; // SEARCH
  }
}
