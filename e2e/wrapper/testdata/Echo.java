import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Prints its arguments, each ended by a NUL, and then its input, and fails with status 7. */
public class Echo {
  public static void main(String[] args) throws IOException {
    for (String arg : args) System.out.write((arg + "\0").getBytes(StandardCharsets.UTF_8));
    System.in.transferTo(System.out);
    System.out.flush();
    System.exit(7);
  }
}
