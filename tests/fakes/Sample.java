import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Makes garbage and two counters, prints what JMX says, and waits for its input to end. */
public class Sample {
  static byte[] garbage;

  public static void main(String[] arguments) throws Exception {
    boolean old = System.getProperty("java.version").startsWith("1.");
    Class<?> type = Class.forName(old ? "sun.misc.Perf" : "jdk.internal.perf.Perf");
    Object perf = type.getMethod("getPerf").invoke(null);
    Object orders = type.getMethod("createLong", String.class, int.class, int.class, long.class).invoke(perf, "shop.orders", 2, 4, 0L);
    ((ByteBuffer) orders).order(ByteOrder.nativeOrder()).putLong(0, 42);
    type.getMethod("createString", String.class, int.class, int.class, String.class).invoke(perf, "shop.region", 1, 5, "north");

    for (int i = 0; i < 3000; i++) garbage = new byte[50_000];
    System.gc();
    Thread.sleep(300);
    StringBuilder report = new StringBuilder();
    for (GarbageCollectorMXBean gc : ManagementFactory.getGarbageCollectorMXBeans()) {
      report.append("gc|").append(gc.getName()).append('|').append(gc.getCollectionCount()).append('\n');
    }
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      report.append("pool|").append(pool.getName()).append('|').append(pool.getUsage().getMax()).append('\n');
    }
    report.append("vm|heap|").append(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getMax());
    report.append("\nvm|start|").append(ManagementFactory.getRuntimeMXBean().getStartTime());
    report.append("\nvm|threads|").append(ManagementFactory.getThreadMXBean().getThreadCount());
    System.out.println(report.append("\nready"));
    System.in.read();
  }
}
