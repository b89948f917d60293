import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import sun.misc.Unsafe;

/** Holds MEGABYTES in one task, on the heap or outside it. Usage: Hold heap|native MEGABYTES */
public class Hold {
  public static void main(String[] args) {
    boolean onHeap = args[0].equals("heap");
    try (JavaSparkContext spark = new JavaSparkContext()) {
      spark.parallelize(List.of(Integer.parseInt(args[1])), 1).foreach(megabytes -> hold(onHeap, megabytes));
    }
  }

  static void hold(boolean onHeap, int megabytes) throws Exception {
    if (onHeap) {
      List<byte[]> held = new ArrayList<>();
      while (held.size() < megabytes * 16) {
        held.add(new byte[1 << 16]);
      }
      return;
    }
    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Unsafe unsafe = (Unsafe) field.get(null);
    long bytes = (long) megabytes << 20;
    unsafe.setMemory(unsafe.allocateMemory(bytes), bytes, (byte) 1);
    Thread.sleep(4000); // until the NodeManager has looked
  }
}
