import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Starts an application, prints its id and waits for a signal. */
public class Linger {
  public static void main(String[] args) throws InterruptedException {
    System.out.println(new JavaSparkContext(new SparkConf().setAppName("linger")).sc().applicationId());
    Thread.sleep(120_000);
  }
}
