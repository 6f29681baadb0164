import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;

/** Takes COUNT of something and keeps it: Hog WHAT COUNT [wait]. */
public class Hog extends ClassLoader {
    static class Tiny000000 {}

    /** The class Tiny000000 under another number, so that one loader can have many. */
    Class<?> define(byte[] bytes, int number) throws Exception {
        String text = new String(bytes, "ISO-8859-1");
        text = text.replace("Tiny000000", "Tiny" + Integer.toString(1000000 + number).substring(1));
        return defineClass(null, text.getBytes("ISO-8859-1"), 0, bytes.length);
    }

    public static void main(String[] args) throws Exception {
        byte[] tiny = Hog.class.getResourceAsStream("Hog$Tiny000000.class").readAllBytes();
        ArrayList<Object> kept = new ArrayList<>();
        Hog shared = new Hog();
        if (args[0].equals("archive")) {
            // As `cp` over a file begins. The classes below are then read from the archive.
            FileChannel.open(Path.of(args[1]), StandardOpenOption.WRITE).truncate(0);
            System.out.println(java.util.logging.Logger.getLogger(String.format("%d", 1)));
        }
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            switch (args[0]) {
                case "loaders" -> kept.add(new Hog().define(tiny, 0));
                case "classes" -> kept.add(shared.define(tiny, i));
                case "heap" -> kept.add(new byte[1 << 16]);
                case "direct" -> kept.add(ByteBuffer.allocateDirect(1 << 20));
                default -> {
                    Thread thread = new Thread(java.util.concurrent.locks.LockSupport::park);
                    thread.setDaemon(true);
                    thread.start();
                }
            }
        }
        if (args.length > 2) {
            System.gc();
            System.out.println("waiting");
            System.in.read();
        }
        System.out.println(kept.size() + " kept");
    }
}
