import org.apache.catalina.startup.Bootstrap;

/** Starts Tomcat with its own class loaders, as catalina.sh does, and stops it again. */
public class Tomcat {
    public static void main(String[] args) throws Exception {
        Bootstrap bootstrap = new Bootstrap();
        bootstrap.init();
        bootstrap.start();
        bootstrap.stop();
        System.exit(0);
    }
}
