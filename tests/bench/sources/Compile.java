// Has javac compile this file again and again, for as many seconds as its argument says.

import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

public class Compile {
  public static void main(String[] arguments) throws Exception {
    long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000;

    while (System.nanoTime() < end)
      ToolProvider.getSystemJavaCompiler().run(null, null, null, "-d", "src", "src/Compile.java");
    Files.delete(Path.of("src/Compile.class"));
  }
}
