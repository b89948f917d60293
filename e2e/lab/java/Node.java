import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node's size, and its label or null. */
record Node(int mb, int cores, String label) {
  /** Reads "COUNTxMB/VCORES[@label], ...". */
  static List<Node> parse(String groups) {
    List<Node> nodes = new ArrayList<>();
    for (String group : groups.split(",")) {
      Matcher m = Pattern.compile("(\\d+)x(\\d+)/(\\d+)(?:@(\\w+))?").matcher(group.strip());
      if (!m.matches()) throw new IllegalArgumentException("not COUNTxMB/VCORES[@label]: " + group);
      Node node = new Node(Integer.parseInt(m.group(2)), Integer.parseInt(m.group(3)), m.group(4));
      nodes.addAll(Collections.nCopies(Integer.parseInt(m.group(1)), node));
    }
    return nodes;
  }
}
