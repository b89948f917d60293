import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Prints what the job got, as its executors' own processes tell it. */
public class Report {
  public static void main(String[] args) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("report"))) {
      System.out.println(of(spark));
    }
  }

  public static String of(JavaSparkContext spark) {
    var shapes = new TreeSet<>(spark.parallelize(Collections.nCopies(8, 0), 8).map(task -> shape()).collect());
    int executors = spark.sc().statusTracker().getExecutorInfos().length - 1;
    return "got " + executors + " of " + shapes + ", " + spark.getConf().get("spark.sql.shuffle.partitions", "unset") + " partitions";
  }

  private static String shape() {
    List<String> words = List.of(System.getProperty("sun.java.command").split(" "));
    String heap = ManagementFactory.getRuntimeMXBean().getInputArguments().stream().filter(flag -> flag.startsWith("-Xmx")).findFirst().get();
    return words.get(words.indexOf("--cores") + 1) + " cores " + heap;
  }
}
