import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.zip.Deflater;

/** Known ROUNDS THREADS [kill]: as known.py. */
public class Known {
    static final double SLOWER = Double.parseDouble(System.getenv().getOrDefault("SLOWER", "1"));
    static final Map<String, Long> times = new ConcurrentHashMap<>(), results = new ConcurrentHashMap<>();
    static final byte[] TEXT = new byte[200000];

    static long parse() {
        long x = 1;
        for (int i = 0, end = (int) (1500000 * SLOWER); i < end; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static long size() {
        long x = 2;
        for (int i = 0; i < 500000; i++) x = x * 33 + (x >>> 5);
        return x;
    }

    static long order() {
        long x = 3;
        for (int i = 0; i < 1000000; i++) x = x * 37 + (x >>> 3);
        return x;
    }

    static long pack() {
        Deflater deflater = new Deflater(9);
        deflater.setInput(TEXT);
        deflater.finish();
        long length = deflater.deflate(new byte[TEXT.length]);
        deflater.end();
        return length;
    }

    static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }

    static void work(int rounds) {
        Map<String, LongSupplier> steps = Map.of("parse", Known::parse, "size", Known::size, "order", Known::order, "pack", Known::pack);
        for (int round = 0; round < rounds; round++)
            for (String name : steps.keySet()) {
                long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
                results.put(name, steps.get(name).getAsLong());
                times.merge(name, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began, Long::sum);
            }
    }

    public static void main(String[] words) throws Exception {
        for (int i = 0; i < TEXT.length; i++) TEXT[i] = (byte) (i * i % 251);
        int rounds = Integer.parseInt(words[0]);
        Thread other = new Thread(() -> work(words[1].equals("1") ? 0 : rounds));
        other.start();
        work(rounds);
        other.join();
        System.out.println(results.values().stream().reduce(0L, Long::sum) + " " + descend(5000));
        times.forEach((name, time) -> System.err.println("step " + name + " " + time / 1e9));
        if (words.length > 2) new ProcessBuilder("kill", "-KILL", "" + ProcessHandle.current().pid()).start().waitFor();
    }
}
