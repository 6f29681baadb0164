/** Prints each package of the JDK with its module and the loader of that. */
public class Packages {
    public static void main(String[] args) {
        for (Module module : ModuleLayer.boot().modules()) {
            ClassLoader loader = module.getClassLoader();
            for (String name : module.getPackages())
                System.out.println(name + " " + module.getName() + " " + (loader == null ? "boot" : loader.getName()));
        }
    }
}
