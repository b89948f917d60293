import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Properties;

/** Loads each file as Spark does, and prints a line of key=value pairs for it, in hex. */
public class ReadBack {
  public static void main(String[] paths) throws Exception {
    for (String path : paths) {
      Properties properties = new Properties();
      try (Reader reader = new InputStreamReader(new FileInputStream(path), StandardCharsets.UTF_8)) {
        properties.load(reader);
      }
      properties.forEach((key, value) -> System.out.print(hex(key) + "=" + hex(value) + " "));
      System.out.println();
    }
  }

  private static String hex(Object text) {
    return HexFormat.of().formatHex(text.toString().getBytes(StandardCharsets.UTF_8));
  }
}
